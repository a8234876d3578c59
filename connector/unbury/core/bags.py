"""Counts the stems of a collection's documents, and finds the words that may be stored."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np
from scipy.sparse import csr_array, vstack

from unbury.core.arrays import Flags, Ints, df_of, indicator
from unbury.core.loops import count_terms
from unbury.core.text.duplicates import content_keys, sources, wording_keys
from unbury.core.text.synonyms import Synonym, apply_synonyms
from unbury.core.text.terms import Terms

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Bags:
    counts: csr_array  # documents by stems
    stems: list[str]
    # These two are filled only for documents that are to be learnt from.
    source: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # see `sources`
    forms: dict[str, int] = field(default_factory=dict)  # words that two sources have -> column

    @classmethod
    def of(cls, batches: Iterable[Terms], to_learn: bool, synonyms: Sequence[Synonym] = ()) -> Self:
        stems: dict[str, int] = {}
        forms: dict[tuple[str, int], int] = {}  # a word and its stem's column -> its own column
        by_stem, by_form, wording = [], [], [np.zeros(0, np.uint64)]
        for terms in batches:
            bounds, content = terms.tokens.bounds, terms.content
            of_term = _numbered(terms.stems_from(0), stems)
            of_token = of_term.take(terms.term)
            apply_synonyms(synonyms, terms, of_token, lambda target: _numbered(target, stems))
            by_stem.append(count_terms(bounds, of_token, content, len(stems)))
            if to_learn:
                at = np.flatnonzero(content)
                used, form = np.unique(terms.forms.of_token[at], return_inverse=True)
                words = terms.spellings(used)
                column = np.zeros(len(used), np.intp)
                column[form] = of_token[at]
                of_form = _numbered([*zip(words, column.tolist(), strict=True)], forms)
                spelt = at.searchsorted(bounds), of_form[form], content[at]
                by_form.append(count_terms(*spelt, len(forms)))
                wording.append(wording_keys(terms))
        counts = _stacked(by_stem, len(stems))
        if not to_learn:
            return cls(counts, [*stems])
        counts.sort_indices()
        source = sources(content_keys(counts, df_of(counts)), np.concatenate(wording))
        df = df_of(indicator(source, len(source)) @ _stacked(by_form, len(forms)))
        shared = {word: column for (word, column), n in zip(forms, df, strict=True) if n >= 2}
        return cls(counts, [*stems], source, shared)

    def take(self, documents: Ints | slice) -> Self:
        source = self.source[documents] if len(self.source) else self.source
        return replace(self, counts=self.counts[documents], source=source)

    def counts_of(self, stems: Sequence[str]) -> csr_array:
        """The counts with a column for each of these stems, in their order."""
        return self.counts_in({stem: column for column, stem in enumerate(stems)})

    def counts_in(self, columns: Mapping[str, int]) -> csr_array:
        places = np.array([columns.get(stem, -1) for stem in self.stems], np.intp)
        counts = csr_array(self.counts @ indicator(places, len(columns)).T)
        counts.sort_indices()
        return counts

    def without_copies(self) -> Self:
        return self.take(np.sort(np.unique(self.source, return_index=True)[1]))

    @cached_property
    def shared(self) -> Flags:
        """Flags the stems that may be stored: two documents, not copies, spell the word alike."""
        return np.isin(np.arange(len(self.stems)), [*self.forms.values()])

    @cached_property
    def df(self) -> Ints:
        return df_of(self.counts)


def _numbered(items: Sequence[_Item], numbers: dict[_Item, int]) -> Ints:
    """Looks the items up, and gives each new one the next number."""
    return np.array([numbers.setdefault(item, len(numbers)) for item in items], np.intp)


def _stacked(parts: list[csr_array], columns: int) -> csr_array:
    for part in parts:
        part.resize(part.shape[0], columns)
    return vstack([csr_array((0, columns), dtype=np.float32), *parts], format="csr")
