"""Reads a language model's reply, which is untrusted text."""

import re
from collections.abc import Callable
from contextlib import suppress

from unbury.core.text.language import named
from unbury.core.text.stop_words import listed_stop_words
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.errors import InputError

_NAME_WORDS, _NAME_CHARS, _DESCRIPTION_CHARS, _REPLY_CHARS = 8, 60, 300, 2000
WORD = re.compile(r"[^\W_]+")
_DECORATION = " \t*`\"'“”„«»「」"
# "Topic: …" on a line of its own, also in Markdown, or a member of a JSON object.
_FIELD = r"""(?im)(?:^|[{{,](?=\s*"))[\s*#"-]*{}[*" ]*[:：][* ]*(?:"(.*?)"(?=\s*[,}}])|(.+))"""
_MARKUP = re.compile(r"[<>{}\[\]\\`|]|://|www\.|^[=+@-]")
# A sentence, a list of keywords, a refusal or a placeholder.
_NO_NAME = re.compile(
    r"""[!?:;"@！？：。]|\w{4}\. |(,.*){3}|^(I|I['’]\w+|sorry|sure|as an|here is)\b(?!/)"""
    r"|^(n/a|none|null|unknown|untitled|name|topic)[\s\d]*$",
    re.IGNORECASE,
)


def read_reply(reply: object) -> tuple[str | None, str | None]:
    """Returns its name and its description, or None for each that is missing or malformed."""
    text = reply.rpartition("</think>")[2].strip() if isinstance(reply, str) else ""
    if not text or len(text) > _REPLY_CHARS:
        return None, None
    name, description = _field("(?:topic|name)", text), _field("description", text)
    lines = [line for line in text.splitlines() if line.strip()]
    if not name and len(lines) <= 2:
        name, description = _plain(lines[0]), description or _plain("".join(lines[1:]))
    name = name.rstrip(".。" + _DECORATION)
    is_name = len(name.split()) <= _NAME_WORDS and not _NO_NAME.search(name)
    sentence = re.split(r"(?<=\w{4}[.!?]) |(?<=。)", description)[0]
    return (
        name if is_name and _is_prose(name, _NAME_CHARS) else None,
        sentence if _is_prose(sentence, _DESCRIPTION_CHARS) else None,
    )


def _field(key: str, text: str) -> str:
    found = re.search(_FIELD.format(key), text)
    return _plain(found[1] or found[2] or "") if found else ""


def _plain(text: str) -> str:
    return " ".join(text.split()).strip(_DECORATION)


def _is_prose(text: str, most: int) -> bool:
    is_printable = text.replace("\u200c", "").isprintable()  # Persian needs the non-joiner
    has_letters = any(map(str.isalpha, text))
    return len(text) <= most and is_printable and has_letters and not _MARKUP.search(text)


def private_word_test(model: Model, sample: Sample) -> Callable[[str], bool]:
    """Returns a test for a word that only one document has. A word that none has is no secret."""
    bags, reader = sample.bags, sample.reader
    known = model.encoder.columns  # two documents had these when the set was learnt
    # One stray German text must not forbid "und" in every German name.
    grammar = {*listed_stop_words(reader.space.language)}
    with suppress(InputError):
        grammar.update(listed_stop_words(named(model.namer_language or "")))
    df = dict(zip(bags.stems, bags.without_copies().df.tolist(), strict=True))
    # The reader skips numbers, addresses and handles, so words are also counted as written.
    only_source: dict[str, int | None] = {}
    for source, text in zip(bags.source.tolist(), reader.texts(sample.hits), strict=True):
        for word in set(WORD.findall(text.casefold())):
            if only_source.setdefault(word, source) != source:
                only_source[word] = None

    def is_shared(word: str) -> bool:
        stems = reader.bags([word]).stems
        return bool(stems) and all(stem in known or df.get(stem, 0) > 1 for stem in stems)

    def has_private_word(text: str) -> bool:
        text = WORD.sub(lambda word: "" if word[0].lower() in grammar else word[0], text)
        if any(df.get(stem) == 1 and stem not in known for stem in reader.bags([text]).stems):
            return True
        rare = [w for w in WORD.findall(text) if only_source.get(w.casefold()) is not None]
        return not all(map(is_shared, rare))

    return has_private_word
