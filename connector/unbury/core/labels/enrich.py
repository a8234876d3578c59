"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Name
from unbury.core.labels.broader import Broader, broader_terms
from unbury.core.labels.context import Context, context_words
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.subject import subjects_of
from unbury.core.lexicon.categories import PLACES, categories
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.lexicon.own import Entry
from unbury.core.lexicon.senses import Reading, read_in_context
from unbury.core.lexicon.subjects import subjects
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains, phrase_stems
from unbury.core.tuning import Tuning
from unbury.settings import Settings

_QUERY_WORDS = 8
_MOST = 8  # synonyms, and links, of one cluster


@dataclass(frozen=True)
class Enrichment:
    synonyms: list[str]
    broader: str | None
    links: list[str]  # with explain=True


@dataclass(frozen=True)
class _Offer:
    """What might be said of a cluster, best first."""

    synonyms: list[str]
    kinds: list[Broader]
    subjects: list[Broader]


def enrich(
    analysed: AnalysedHits, groups: Sequence[Ints], names: Sequence[Name], settings: Settings
) -> list[Enrichment]:
    """One for each group of hits. Nothing offered is the query, the label or a banned phrase."""
    classes, query = analysed.classes, analysed.query
    if not groups or not (classes.lexicon or classes.own):
        return [Enrichment([], None, []) for _ in groups]
    context = context_words(analysed.terms, groups, analysed.tuning)
    joined = _joined_terms(classes)
    offers = list(_offers(analysed, joined, context, names))
    phrases = [query, *settings.banned_labels, *(name.label for name in names)]
    for offer in offers:
        phrases += offer.synonyms + [kind.name for kind in offer.kinds + offer.subjects]
    stems = phrase_stems(phrases, analysed.terms.language)

    def is_new(phrase: str, *said: str) -> bool:
        is_banned = any(contains(stems[phrase], stems[ban]) for ban in settings.banned_labels)
        return not is_banned and bool(set(stems[phrase]).difference(*map(stems.__getitem__, said)))

    enrichments = []
    for number, (members, name, offer) in enumerate(zip(groups, names, offers, strict=True)):
        distinct = {word.casefold(): word for word in offer.synonyms}.values()
        synonyms = [word for word in distinct if is_new(word, query, name.label)][:_MOST]
        # Whoever asked for "fish" learns nothing from "animal", but a label "Cars" is a "vehicle".
        useful = (
            kind
            for offered in (offer.kinds, offer.subjects)
            for kind in takewhile(lambda kind: is_new(kind.name, query), offered)
        )
        kind = next((kind for kind in useful if is_new(kind.name, query, name.label)), None)
        links = _links(classes, joined, members, context, number, kind) if settings.explain else ()
        enrichments.append(Enrichment(synonyms, kind.name if kind else None, [*links]))
    return enrichments


def _offers(
    analysed: AnalysedHits, joined: dict[int, list[int]], context: Context, names: Sequence[Name]
) -> Iterator[_Offer]:
    classes, lexicon, tuning = analysed.classes, analysed.classes.lexicon, analysed.tuning
    labels = [name.terms for name in names]
    asked = re.findall(r"\w+", fold(analysed.query))[:_QUERY_WORDS]
    broader = broader_terms(classes, lexicon, context, labels, asked, tuning) if lexicon else {}
    are_names = classes.is_name.take(context.term).tolist()
    for number, name in enumerate(names):
        synonyms, kinds = [*_own_synonyms(classes, name)], broader.get(number, [])
        if lexicon and name.terms:
            alike = joined.get(name.terms[-1], [])
            if alike and len(name.terms) > 1:  # the Golden Globe is no "earth"
                alike = [term for term in alike if term in context.term[context.span(number)]]
            synonyms += [classes.lemma(term) for term in alike if term != name.terms[-1]]
            if reading := _read_label(classes, lexicon, context, number, name, tuning):
                synonyms += reading.synonyms
                of_label = [Broader(kind, [reading.lemma]) for kind in reading.kinds]
                # A kidney stone is no body part, whatever its two words are.
                kinds = of_label if " " in reading.lemma else kinds + of_label
        about = []
        if lexicon:
            about = subjects_of(subjects(lexicon, tuning), context, number, are_names, tuning)
            # Under the label "film", "movie" is only that word again.
            known, said = categories(lexicon, tuning), re.findall(r"\w+", fold(name.label))
            same = {known.names[category] for category in known.meant_by(said)} if kinds else ()
            kinds = [kind for kind in kinds if kind.name not in same]
            if about:  # where it happened says less than what it is about
                kinds = [kind for kind in kinds if kind.name not in PLACES]
        yield _Offer(synonyms, kinds, about)


def _read_label(
    classes: SynonymClasses,
    lexicon: Lexicon,
    context: Context,
    cluster: int,
    name: Name,
    tuning: Tuning,
) -> Reading | None:
    """The label's sense, or else its last word's. It has kinds only if most members hold it."""
    span, head = context.span(cluster), name.terms[-1]
    words, shares = context.words[span], context.share[span].tolist()
    word, is_name = classes.terms.words[head], bool(classes.is_name[head])
    first = name.label.partition(JOINT)[0]
    reading = read_in_context(lexicon, first, is_name, words, shares, tuning)
    if reading is None and not is_name:
        last = read_in_context(lexicon, word, is_name, words, shares, tuning)
        reading = replace(last, synonyms=[]) if last and last.has_clue else None
    if reading and reading.kinds:
        share = shares[words.index(word)] if word in words else 0
        if share < max(tuning.label_cover, tuning.broader_members / len(context.read[cluster])):
            return replace(reading, kinds=[])
    return reading


def _joined_terms(classes: SynonymClasses) -> dict[int, list[int]]:
    """For each term that WordNet joined with others, all the terms of its class."""
    own = {entry.terms[0] for entries in classes.own for entry in entries if len(entry.terms) == 1}
    moved = (classes.of_term != np.arange(len(classes.of_term))).nonzero()[0]
    joined: dict[int, list[int]] = {}
    for term, head in zip(moved.tolist(), classes.of_term.take(moved).tolist(), strict=True):
        if term not in own:
            joined[term] = joined.setdefault(head, [head])
            joined[term].append(term)
    return joined


def _own_synonyms(classes: SynonymClasses, name: Name) -> Iterator[str]:
    """What the rules offer for each entry in the label, and the first entries of its class."""
    label = set(name.terms)
    for entries in classes.own:
        for entry in entries:
            if label.issuperset(entry.content):
                yield from entry.synonyms + [other.text for other in entries[: 2 * _MOST]]


def _links(
    classes: SynonymClasses,
    joined: dict[int, list[int]],
    members: Ints,
    context: Context,
    cluster: int,
    kind: Broader | None,
) -> Iterator[str]:
    """The synonyms that the members use side by side, then the words under the broader term."""
    terms = classes.terms
    held = np.bincount(terms.counts[members].indices, minlength=len(terms.words))
    is_member = np.bincount(members, minlength=terms.shape[0]) > 0

    def is_used(entry: Entry) -> bool:
        return bool(held[entry.content[0]] and is_member[terms.tokens.hit[entry.starts]].any())

    used = [[e.text for e in entries if is_used(e)] for entries in classes.own if len(entries) > 1]
    shared = (
        joined[term] for term in context.term[context.span(cluster)].tolist() if term in joined
    )
    used += [[classes.lemma(term) for term in alike if held[term]] for alike in shared]
    links = (" = ".join(dict.fromkeys(words)) for words in used if len({*words}) > 1)
    yield from [*dict.fromkeys(links)][:_MOST]
    if kind:
        below = dict.fromkeys(w if isinstance(w, str) else classes.lemma(w) for w in kind.words)
        yield from [f"{word} → {kind.name}" for word in below if word != kind.name][:_MOST]
