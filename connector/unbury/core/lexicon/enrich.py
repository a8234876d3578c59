"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

import numpy as np

from unbury.core.arrays import Ints
from unbury.core.lexicon.broader import LEAST_HOLDERS, Broader, broader_terms
from unbury.core.lexicon.ideas import Ideas
from unbury.core.lexicon.senses import Reading, read_in_context
from unbury.core.lexicon.table import Lexicon
from unbury.core.lexicon.telling import Telling, telling_words
from unbury.core.methods.groups import Name
from unbury.core.text.characters import fold
from unbury.core.text.vocabulary import stems_of
from unbury.settings import Settings

_WORD = re.compile(r"\w+")
_QUERY_WORDS = 8
_LABEL_COVER = 0.5  # of the members, for the label alone to tell what kind of thing they are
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
    asked = _WORD.findall(fold(query))[:_QUERY_WORDS]
    broader = broader_terms(ideas, lexicon, telling, labels, asked) if lexicon else {}
    joined = _joined_terms(ideas)
    banned = [_stemmed(phrase, language) for phrase in settings.banned_labels]

    def is_new(phrase: str, label: str) -> bool:
        stems = _stemmed(phrase, language)
        own = (_stemmed(label, language) + _stemmed(query, language)).split()
        return not set(stems.split()).issubset(own) and not any(b in stems for b in banned)

    enrichments = []
    for number, (members, name) in enumerate(zip(groups, names, strict=True)):
        offered, kinds = [*_own_synonyms(ideas, name)], broader.get(number, [])
        if lexicon and name.terms:
            alike = joined.get(name.terms[-1], [])
            if alike and len(name.terms) > 1:  # the Golden Globe is no "earth"
                alike = [term for term in alike if term in telling.term[telling.span(number)]]
            offered += [ideas.lemma(term) for term in alike if term != name.terms[-1]]
            reading = _read_label(ideas, lexicon, telling, number, name)
            if reading:
                offered += reading.synonyms
                of_label = [Broader(kind, [reading.lemma]) for kind in reading.kinds]
                # A kidney stone is no body part, whatever its two words are.
                kinds = of_label if " " in reading.lemma else kinds + of_label
        distinct = {word.casefold(): word for word in offered}.values()
        synonyms = [word for word in distinct if is_new(word, name.label)][:_MOST]
        # Whoever asked for "fish" learns nothing from "animal", but a label "Cars" is a "vehicle".
        useful = takewhile(lambda kind: is_new(kind.name, ""), kinds)
        kind = next((kind for kind in useful if is_new(kind.name, name.label)), None)
        links = [*_links(ideas, joined, members, telling, number, kind)] if settings.explain else []
        enrichments.append(Enrichment(synonyms, kind.name if kind else None, links))
    return enrichments


def _read_label(
    ideas: Ideas, lexicon: Lexicon, telling: Telling, cluster: int, name: Name
) -> Reading | None:
    """The label's sense, or else its last word's. It has kinds only if most members hold it."""
    span, head = telling.span(cluster), name.terms[-1]
    words, shares = telling.words[span], telling.share[span].tolist()
    word, is_name = ideas.terms.words[head], bool(ideas.is_name[head])
    reading = read_in_context(lexicon, name.label, is_name, words, shares)
    if reading is None and not is_name:
        last = read_in_context(lexicon, word, is_name, words, shares)
        reading = replace(last, synonyms=[]) if last and last.has_clue else None
    if reading and reading.kinds:
        share = shares[words.index(word)] if word in words else 0
        if share < max(_LABEL_COVER, LEAST_HOLDERS / telling.read[cluster]):
            return replace(reading, kinds=[])
    return reading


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
    ideas: Ideas,
    joined: dict[int, list[int]],
    members: Ints,
    telling: Telling,
    cluster: int,
    kind: Broader | None,
) -> Iterator[str]:
    """The synonyms that the members use side by side, then the words under the broader term."""
    terms = ideas.terms
    held = np.bincount(terms.counts[members].indices, minlength=len(terms.words))
    used = [
        [entry.text for entry in idea if np.isin(terms.tokens.hit[entry.starts], members).any()]
        for idea in ideas.own
    ]
    shared = (
        joined[term] for term in telling.term[telling.span(cluster)].tolist() if term in joined
    )
    used += [[ideas.lemma(term) for term in idea if held[term]] for idea in shared]
    links = (" = ".join(dict.fromkeys(words)) for words in used if len({*words}) > 1)
    yield from [*dict.fromkeys(links)][:_MOST]
    if kind:
        below = dict.fromkeys(w if isinstance(w, str) else ideas.lemma(w) for w in kind.words)
        yield from [f"{word} → {kind.name}" for word in below if word != kind.name][:_MOST]


@lru_cache(10_000)
def _stemmed(phrase: str, language: str) -> str:
    """With a space on each side, so that one phrase is found in another by whole words."""
    stems = stems_of(_WORD.findall(phrase), language)
    return f" {' '.join(stems)} "
