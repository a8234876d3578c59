"""A result list, read and weighed: what every method starts from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from unbury.core import repeats
from unbury.core.arrays import Floats, Ints
from unbury.core.hits.documents import Texts
from unbury.core.label_rules import LabelRules
from unbury.core.lexicon.ideas import Ideas, find_ideas
from unbury.core.space.lsi import idf
from unbury.core.space.model import Space
from unbury.core.text.language import main_language, named
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import Vocabulary, bare
from unbury.errors import InputError
from unbury.settings import Settings

_SHORT_QUERY = 3  # content words; a longer query describes the topics and does not span them


@dataclass(frozen=True)
class Listing:
    space: Space | None
    ideas: Ideas
    terms: Terms  # with the words of one idea as one term
    title_ends: Ints  # in the tokens' text
    given: Floats | None  # the user's own embeddings
    original: Ints  # for each hit, the first of its copies; -1 if there is nothing to go by
    distinct: Ints  # the hits that are their own original
    query_terms: list[int]
    short_query: bool
    new_spread: Ints | None = None  # stands in for `frequency` of the terms that the space lacks

    @classmethod
    def read(
        cls,
        read: Texts,
        query: str,
        space: Space | None,
        given: Floats | None,
        settings: Settings,
        keep_boilerplate: bool = False,
    ) -> Self:
        texts = read.texts
        words = analyse(texts, _vocabulary(texts, space, settings))
        if settings.stop_words:
            words = words.without(settings.stop_words)
        original = repeats.originals(words, given)
        own = words if keep_boilerplate else repeats.without_boilerplate(words, original)
        if own is not words:
            words, original = own, repeats.originals(own, given)
        ideas = find_ideas(words, settings)
        merged = (ideas.of_token != words.term).any()
        terms = replace(words, term=ideas.of_token) if merged else words
        asked = [t for t in words.find([query])[0] if t < 0 or words.frequency[t]]
        return cls(
            space=space if space and space.dimensions > 1 else None,  # too small to teach anything
            ideas=ideas,
            terms=terms,
            title_ends=words.tokens.offsets[:-1] + np.array(read.title_lengths, np.intp),
            given=given,
            original=original,
            distinct=(original == np.arange(len(texts))).nonzero()[0],
            query_terms=[int(ideas.of_term[term]) for term in asked if term >= 0],
            short_query=len(asked) <= _SHORT_QUERY * (2 if words.tokens.paired else 1),
        )

    def label_rules(self, settings: Settings) -> LabelRules:
        asked = (self.ideas.of_term[:, None] == self.query_terms).nonzero()[0]
        return LabelRules(self.ideas.terms, asked.tolist(), settings.banned_labels)

    @cached_property
    def frequency(self) -> Ints:
        """How many distinct hits hold each term."""
        if len(self.distinct) == len(self.original):
            return self.terms.frequency
        counts, held = self.terms.counts, np.zeros(len(self.original), bool)
        held[self.distinct] = True
        indices = counts.indices[held.repeat(np.diff(counts.indptr))]
        return np.bincount(indices, minlength=counts.shape[1])

    @cached_property
    def known(self) -> int:
        """How many terms the space knows. They are the first."""
        return int(self.terms.row.searchsorted(len(self.space.terms))) if self.space else 0

    @cached_property
    def spread(self) -> Ints:
        """How many documents hold each term: in the collection if it knows it, else here."""
        spread = self.frequency.copy()
        if self.new_spread is not None:
            spread[self.known :] = self.new_spread
        if self.space:
            spread[: self.known] = self.space.frequency.take(self.terms.row[: self.known])
        return spread

    @cached_property
    def rarity(self) -> Floats:
        documents = self.space.documents if self.space else len(self.distinct)
        return idf(np.minimum(self.spread, documents), documents)

    @property
    def known_words(self) -> float:
        """Of the uses of words that several hits hold, the share that the space knows."""
        uses, vocabulary = self.frequency * (self.frequency >= 2), self.terms.vocabulary
        if vocabulary is bare(vocabulary.language) or not uses.any():
            return 1.0
        return float(uses[self.terms.row < vocabulary.first_stop].sum() / uses.sum())


def _vocabulary(texts: Sequence[str], space: Space | None, settings: Settings) -> Vocabulary:
    language = settings.language and named(settings.language)
    if space is None:
        return bare(language or main_language(texts))
    if language and language != space.language:
        raise InputError(
            f"The space was fitted on {space.language} text, but the language given is "
            f"{language}. Leave the language out, or fit a space with it."
        )
    return space.vocabulary
