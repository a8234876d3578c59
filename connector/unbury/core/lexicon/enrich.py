"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.lexicon.broader import Broader, broader_terms
from unbury.core.lexicon.ideas import Ideas
from unbury.core.lexicon.senses import synonyms_in_context
from unbury.core.lexicon.telling import telling_words
from unbury.core.methods.groups import Name
from unbury.core.text.terms import stems_of
from unbury.settings import Settings

_MOST = 8  # synonyms, and links, of one cluster


@dataclass(frozen=True)
class Enrichment:
    synonyms: list[str]
    broader: str | None
    links: list[str]  # with explain=True


def enrich(
    ideas: Ideas, groups: Sequence[Ints], names: Sequence[Name], query: str, settings: Settings
) -> list[Enrichment]:
    """One for each group of hits. Nothing offered is the query, the label or a banned phrase."""
    lexicon, language = ideas.lexicon, ideas.terms.language
    if not groups or not (lexicon or ideas.own):
        return [Enrichment([], None, []) for _ in groups]
    telling = telling_words(ideas, groups)
    labels = [name.terms for name in names]
    broader = broader_terms(ideas, lexicon, telling, labels) if lexicon else {}
    joined = _joined_terms(ideas)
    banned = [_stemmed(phrase, language) for phrase in settings.banned_labels]

    def is_new(phrase: str, label: str) -> bool:
        stems = _stemmed(phrase, language)
        own = (_stemmed(label, language) + _stemmed(query, language)).split()
        return not set(stems.split()).issubset(own) and not any(b in stems for b in banned)

    enrichments = []
    for number, (members, name) in enumerate(zip(groups, names, strict=True)):
        offered = [*_own_synonyms(ideas, name)]
        offered += [_lemma(ideas, term) for own in name.terms for term in joined.get(own, ())]
        if lexicon:
            context = telling.words[telling.starts[number] : telling.starts[number + 1]]
            is_name = bool(name.terms and ideas.is_name[name.terms[-1]])
            offered += synonyms_in_context(lexicon, name.label, is_name, context)
        synonyms = [word for word in dict.fromkeys(offered) if is_new(word, name.label)][:_MOST]
        kind = broader.get(number)
        kind = kind if kind and is_new(kind.name, name.label) else None
        links = [*_links(ideas, joined, members, kind)] if settings.explain else []
        enrichments.append(Enrichment(synonyms, kind.name if kind else None, links))
    return enrichments


def _joined_terms(ideas: Ideas) -> dict[int, list[int]]:
    """For each term that WordNet made one idea with others, all the terms of that idea."""
    own = {entry.terms[0] for idea in ideas.own for entry in idea if len(entry.terms) == 1}
    moved = (ideas.of_term != np.arange(len(ideas.of_term))).nonzero()[0]
    joined: dict[int, list[int]] = {}
    for term, idea in zip(moved.tolist(), ideas.of_term.take(moved).tolist(), strict=True):
        if term not in own:
            joined[term] = joined.setdefault(idea, [idea])
            joined[term].append(term)
    return joined


def _own_synonyms(ideas: Ideas, name: Name) -> Iterator[str]:
    for idea in ideas.own:
        for entry in idea:
            if set(entry.content).issubset(name.terms):
                yield from entry.synonyms + [other.text for other in idea]


def _links(
    ideas: Ideas, joined: dict[int, list[int]], members: Ints, kind: Broader | None
) -> Iterator[str]:
    """The synonyms that the members use side by side, then the words under the broader term."""
    terms = ideas.terms
    held = np.bincount(terms.counts[members].indices, minlength=len(terms.words))
    used = [
        [entry.text for entry in idea if np.isin(terms.tokens.hit[entry.starts], members).any()]
        for idea in ideas.own
    ]
    shared = sorted({*map(tuple, joined.values())}, key=lambda idea: (-held[[*idea]].sum(), idea))
    used += [[_lemma(ideas, term) for term in idea if held[term]] for idea in shared]
    yield from [" = ".join(words) for words in used if len({*words}) > 1][:_MOST]
    if kind:
        below = dict.fromkeys(_lemma(ideas, term) for term in kind.terms)
        yield from [f"{word} → {kind.name}" for word in below if word != kind.name][:_MOST]


def _lemma(ideas: Ideas, term: int) -> str:
    """A term that WordNet knows, as WordNet spells it."""
    assert ideas.lexicon
    senses = ideas.lexicon.senses(ideas.terms.words[term])
    fitting = (sense for sense in senses if ideas.lexicon.is_proper(sense) == ideas.is_name[term])
    return ideas.lexicon.spelling(next(fitting, senses[0]))


@lru_cache(10_000)
def _stemmed(phrase: str, language: str) -> str:
    """With a space on each side, so that one phrase is found in another by whole words."""
    stems = stems_of(re.findall(r"\w+", phrase), language)
    return f" {' '.join(stems)} "
