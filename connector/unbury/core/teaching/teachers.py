"""Chooses what teaches a space, and gets its vectors for a sample of the texts."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from unbury.core.arrays import Floats, Ints
from unbury.core.hits.embeddings import checked_rows
from unbury.core.reading import TextReader
from unbury.core.text.markup import BREAK
from unbury.core.text.tokens import Tokens
from unbury.errors import InputError, UnburyError, needs_extra

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_LANGUAGE = "english"  # the only one that it knows
AUTO, NONE = "auto", "none"

Embed = Callable[[list[str]], ArrayLike]
ModelChoice = str | PathLike[str] | Embed | None

_DEFAULT_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_LIBRARIES = "onnxruntime", "tokenizers", "huggingface_hub"
_SAMPLE_WORDS = 400_000  # in all; the time that a model takes grows with these
_TEXT_WORDS, _TEXT_CHARS = 100, 2000  # of each text
_GAP = 3  # characters between two words; a longer gap held markup


@dataclass(frozen=True)
class Teacher:
    name: str
    embed: Embed

    @classmethod
    def chosen(
        cls, model: ModelChoice, is_default_language: bool, warn: Callable[[str], object]
    ) -> Self | None:
        """A model that the user named must load. Without the default one, there is no teacher."""
        if callable(model):
            return cls(getattr(model, "__name__", type(model).__name__), model)
        if model == AUTO:
            model = os.environ.get("UNBURY_MODEL") or AUTO
        if model is None or model == NONE:
            return None
        if model != AUTO:
            return cls(os.fspath(model), load(os.fspath(model)))
        if not is_default_language or not all(map(find_spec, _LIBRARIES)):
            return None
        try:
            return cls(DEFAULT_MODEL, load(DEFAULT_MODEL))
        except UnburyError as error:
            warn(f"{error} The space is fitted without it.")
            return None

    def vectors(self, texts: Sequence[str], reader: TextReader) -> tuple[Ints, Floats]:
        """Embeds a seeded sample of the texts. Returns their numbers and their vectors."""
        order = np.random.default_rng(0).permutation(len(texts))
        numbers, openings, words = [], [], 0
        batches = reader.read_batches(texts[n][:_TEXT_CHARS] for n in order)
        found = (opening for terms in batches for opening in _openings(terms.tokens))
        for number, (opening, length) in zip(order, found, strict=True):
            if length:
                numbers.append(number)
                openings.append(opening)
            if (words := words + length) >= _SAMPLE_WORDS:
                break
        if not openings:
            return np.zeros(0, np.intp), np.zeros((0, 1), np.float32)
        return np.array(numbers), checked_rows(self.embed(openings), len(openings), "text")


def check_model(model: object) -> None:
    if not (model is None or callable(model) or (isinstance(model, str | PathLike) and model)):
        raise InputError(f"model must be a name, a folder, a function or None, not {model!r}.")


@lru_cache(maxsize=1)
def load(name: str) -> Embed:
    """Loads a folder, or a model on Hugging Face, whose name may end in @revision."""
    with needs_extra("model"):
        from unbury.core.teaching.sentence_model import SentenceModel
    try:
        if name == DEFAULT_MODEL:
            return SentenceModel(name, _DEFAULT_REVISION, plain=True)
        if "@" in name and not Path(name).is_dir():
            repository, _, revision = name.partition("@")
            return SentenceModel(repository, revision)
        return SentenceModel(name)
    except Exception as error:  # tokenizers and onnxruntime raise nothing narrower
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise UnburyError(f"The model {name} could not be loaded: {cause}.") from error


def _openings(tokens: Tokens) -> Iterator[tuple[str, int]]:
    """Yields the start of each text without its markup, and the number of words in that."""
    follows = np.append(tokens.start, len(tokens.text))[1:]
    spans = np.column_stack([tokens.start, tokens.end, follows]).tolist()
    pieces = [
        tokens.text[start:stop] if stop - end <= _GAP else tokens.text[start:end] + " "
        for start, end, stop in spans
    ]
    for first, stop in zip(tokens.bounds[:-1].tolist(), tokens.bounds[1:].tolist(), strict=True):
        words = pieces[first:stop][:_TEXT_WORDS]
        text = "".join(words).replace(BREAK, ". ").encode(errors="replace").decode()
        yield " ".join(text.split()), len(words)
