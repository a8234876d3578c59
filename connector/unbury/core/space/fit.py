"""Learns a space from a collection."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from numbers import Integral

import numpy as np
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import commonest, tally
from unbury.core.counting import count_pairs
from unbury.core.hits.documents import checked_hits, read_paths, sources_of, stream_of
from unbury.core.hits.fields import Hit, choose_fields
from unbury.core.space.lsi import collection_svd, features, with_mean_apart
from unbury.core.space.model import QuantisedMatrix, Space
from unbury.core.space.themes import learn_themes
from unbury.core.text.identify import main_language
from unbury.core.text.language import named
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare
from unbury.core.threads import one_thread
from unbury.core.tuning import TUNING, Tuning
from unbury.errors import InputError
from unbury.limits import FIT_SAMPLE, MAX_DIMENSIONS
from unbury.settings import is_number

_MAX_TERMS = 30_000
_BATCH = 1000  # documents read at a time
_BATCH_CHARS = 2_000_000  # characters analysed at a time


def fit(
    documents: Iterable[Hit],
    *,
    language: str | None = None,
    fields: Sequence[str] | None = None,
    dimensions: int = 256,
) -> Space:
    """Learn an LSI space from documents, or from a seeded sample if there are many.

    A small collection gives fewer dimensions than were asked for.
    """
    if not is_number(dimensions, 1, MAX_DIMENSIONS, Integral):
        raise InputError(f"dimensions must be from 1 to {MAX_DIMENSIONS}, not {dimensions!r}.")
    if not isinstance(language, str | None):
        raise InputError(f"language must be a language's name, not {language!r}.")
    language = language and named(language)
    texts = list(
        dict.fromkeys(_texts(sample_of_documents(documents), fields))
    )  # copies weigh as one
    return learn_space(texts, language or main_language(texts), dimensions, TUNING)


def learn_space(texts: list[str], language: str, dimensions: int, tuning: Tuning) -> Space:
    counts, stems, forms = _count(texts, language, tuning)

    df = np.bincount(counts.indices, minlength=len(stems)).astype(np.int32)
    # A stem can be one document's spelling, so it takes a form that two of them hold.
    has_form = np.bincount(np.fromiter(forms.values(), np.intp), minlength=len(stems)) > 0
    kept = commonest(df * has_form, 2, _MAX_TERMS)
    rows = {old: new for new, old in enumerate(kept.tolist())}
    with one_thread():
        matrix = features(counts[:, kept], df[kept], tuning)
        basis, values = collection_svd(matrix, dimensions)
        basis = with_mean_apart(basis, matrix)
        themes = learn_themes(matrix, matrix @ basis[:, :-1], tuning)
    return Space(
        language=language,
        documents=len(texts),
        terms=[stems[old] for old in rows],
        forms={form: rows[old] for form, old in forms.items() if old in rows},
        df=df[kept],
        singular_values=values.astype(np.float32),
        basis=QuantisedMatrix.of(basis),
        themes=QuantisedMatrix.of(themes),
    )


def sample_of_documents(documents: Iterable[Hit]) -> list[Hit]:
    stream, draw = stream_of(documents, "Documents"), random.Random(0).random
    sample = list(islice(stream, FIT_SAMPLE))
    for seen, document in enumerate(stream, FIT_SAMPLE + 1):
        if (slot := int(draw() * seen)) < FIT_SAMPLE:
            sample[slot] = document
    return checked_hits(sample)


def _texts(documents: list[Hit], fields: Sequence[str] | None) -> Iterator[str]:
    sources = sources_of(documents)
    paths = choose_fields(sources, fields)
    for start in range(0, len(sources), _BATCH):
        yield from read_paths(sources[start : start + _BATCH], paths).texts


def _count(
    texts: list[str], language: str, tuning: Tuning
) -> tuple[csr_array, list[str], dict[str, int]]:
    """The documents-by-stems counts, the stems, and the forms that two or more documents hold."""
    stems: dict[str, int] = {}
    forms: dict[str, int] = {}
    df: Counter[str] = Counter()
    parts = []
    batch = np.cumsum([len(text) for text in texts]) // _BATCH_CHARS
    bounds = [0, *(np.diff(batch).nonzero()[0] + 1).tolist(), len(texts)]
    for start, stop in pairwise(bounds):
        terms = analyse(texts[start:stop], bare(language), tuning)
        rows = np.array(
            [stems.setdefault(stem, len(stems)) for stem in terms.stems_from(0)], np.intp
        )
        hit, form = terms.tokens.hit[terms.content], terms.forms.of_token[terms.content]
        rows, size = rows.take(terms.forms.term), stop - start
        parts.append(count_pairs(hit, rows.take(form), (size, len(stems))))
        held, times = tally(count_pairs(hit, form, (size, len(rows))).indices)
        words = map(terms.forms.words.__getitem__, held.tolist())
        for word, row, more in zip(words, rows[held].tolist(), times.tolist(), strict=True):
            forms[word] = row
            df[word] += more
    for part in parts:
        part.resize(part.shape[0], len(stems))
    shared = {form: row for form, row in forms.items() if df[form] >= 2}
    return vstack(parts, format="csr"), list(stems), shared
