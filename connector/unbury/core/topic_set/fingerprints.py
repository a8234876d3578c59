"""Hashes each document's ID and text, so that a topic set can tell which it has seen before."""

import re
from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from unbury.core.hits.documents import ids_of, indices_of, read_pages
from unbury.core.hits.fields import Hit
from unbury.core.text.markup import BREAK

Fingerprints = NDArray[np.uint32]


def without_repeats(hits: Sequence[Hit], paths: Sequence[str]) -> tuple[list[Hit], Fingerprints]:
    """Drops the documents that were given twice, and adds the fingerprints of the rest."""
    texts = (text for page in read_pages(hits, paths) for text in page.texts)
    kept: dict[tuple[str, str | None, int], Hit] = {}
    for hit, id_, index, text in zip(hits, ids_of(hits), indices_of(hits), texts, strict=True):
        kept.setdefault((id_, index, _fingerprint(hit, text)), hit)
    return list(kept.values()), np.array([fingerprint for *_, fingerprint in kept], np.uint32)


def upgraded(seen: Fingerprints, hits: Sequence[Hit], paths: Sequence[str]) -> Fingerprints:
    """Replaces these documents' fingerprints of format 1, which were of mail as it was then cut."""
    texts = (text for page in read_pages(hits, paths) for text in page.texts)
    place, seen = {key: at for at, key in enumerate(seen.tolist())}, seen.copy()
    for hit, text in zip(hits, texts, strict=True):
        if (new := _fingerprint(hit, text)) not in place:
            old = next((key for key in _of_cut_mail(hit, text, len(paths)) if key in place), None)
            if old is not None:
                seen[place[old]] = new
    return seen


def _of_cut_mail(hit: Hit, text: str, fields: int) -> Iterator[int]:
    """Format 1 kept a body's lines up to some point, less quotations and perhaps a greeting."""
    start = text.find(BREAK) + 1 if fields > 1 else 0
    head, body = text[:start], text[start:]
    lines = [line.strip() for line in re.split(f"[\n{BREAK}]", body)]
    lines = [line for line in lines if line and not line.startswith(">")]
    joint = BREAK if BREAK in body else "\n"
    for kept in lines, lines[1:]:
        key = _fingerprint(hit, head)
        for number, line in enumerate(kept):
            yield (key := crc32((joint + line if number else line).encode(errors="replace"), key))


def _fingerprint(hit: Hit, text: str) -> int:
    return crc32(f"{hit.get('_id', hit.get('id'))} {text}".encode(errors="replace"))
