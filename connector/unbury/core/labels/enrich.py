"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Name
from unbury.core.labels.broader import Broader, Kinds
from unbury.core.labels.context import Context, Contexts
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.subject import Subject
from unbury.core.labels.synonyms import Synonyms
from unbury.core.lexicon.categories import PLACES, categories
from unbury.core.lexicon.senses import Reading, read_in_context
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.text.characters import fold
from unbury.core.text.matching import contains, phrase_stems
from unbury.settings import Settings

_WORD = re.compile(r"\w+")
_QUERY_WORDS = 8
_MOST = 8  # synonyms, and links, of one cluster


@dataclass(frozen=True)
class Enrichment:
    synonyms: list[str]
    broader: str | None
    links: list[str]  # with explain=True


def enrich(
    analysed: AnalysedHits, groups: Sequence[Ints], names: Sequence[Name], settings: Settings
) -> list[Enrichment]:
    """One for each group of hits. Nothing offered is the query, the label or a banned phrase."""
    classes = analysed.classes
    if not groups or not (classes.lexicon or classes.own):
        return [Enrichment([], None, []) for _ in groups]
    contexts, joined = Contexts(classes, analysed.tuning), Synonyms(classes)
    wordnet = _WordNet(analysed, classes.lexicon) if classes.lexicon else None
    news = _News(analysed.query, settings.banned_labels, analysed.terms.language)
    enrichments = []
    for members, name in zip(groups, names, strict=True):
        context = contexts.of(members)
        synonyms, kind, links = joined.of_label(name.terms, context), None, []
        if wordnet:
            others, kinds, subjects = wordnet.offers(name, context)
            synonyms += others
            kind = news.first(kinds, name.label) or news.first(subjects, name.label)
        if settings.explain:
            links = joined.links(members, context)[:_MOST]
            links += wordnet.links(kind) if wordnet and kind else []
        synonyms = news.among(synonyms, name.label)[:_MOST] if synonyms else []
        enrichments.append(Enrichment(synonyms, kind.name if kind else None, links))
    return enrichments


class _WordNet:
    """What it offers for the clusters of one list."""

    def __init__(self, analysed: AnalysedHits, lexicon: Lexicon) -> None:
        self._lexicon, self._tuning = lexicon, analysed.tuning
        self._is_name = analysed.classes.is_name.data
        asked = _WORD.findall(fold(analysed.query))[:_QUERY_WORDS]
        self._kinds = Kinds(lexicon, asked, analysed.tuning)
        self._subject = Subject(lexicon, analysed.tuning)

    def offers(
        self, name: Name, context: Context
    ) -> tuple[Sequence[str], list[Broader], list[Broader]]:
        """Synonyms, kinds and subjects, each best first."""
        kinds, subjects = self._kinds.of(context, name.terms), self._subject.of(context)
        reading = self._read_label(name, context) if name.terms else None
        if reading and reading.kinds:
            of_label = [Broader(kind, [reading.sense]) for kind in reading.kinds]
            # A kidney stone is no body part, whatever its two words are.
            kinds = of_label if " " in reading.sense.lemma else kinds + of_label
        if kinds:
            # Under the label "film", "movie" is only that word again.
            known = categories(self._lexicon, self._tuning)
            same = {known.names[n] for n in known.meant_by(_WORD.findall(fold(name.label)))}
            if subjects:  # where it happened says less than what it is about
                same |= PLACES
            kinds = [kind for kind in kinds if kind.name not in same]
        return reading.synonyms if reading else (), kinds, subjects

    def links(self, kind: Broader) -> list[str]:
        below = dict.fromkeys(map(self._lexicon.spelling, kind.below))
        return [f"{word} → {kind.name}" for word in below if word != kind.name][:_MOST]

    def _read_label(self, name: Name, context: Context) -> Reading | None:
        """The label's sense, or else its last word's. It has kinds only if most members hold it."""
        lexicon, tuning = self._lexicon, self._tuning
        head, is_name = context.word(name.terms[-1]), bool(self._is_name[name.terms[-1]])
        least = max(tuning.label_cover, tuning.broader_members / context.read)
        first = name.label.partition(JOINT)[0]
        reading = read_in_context(lexicon, first, is_name, context.cover, tuning)
        if not head or head.share < least:
            return reading._replace(kinds=()) if reading and reading.kinds else reading
        if reading or is_name:
            return reading
        last = read_in_context(lexicon, head.text, is_name, context.cover, tuning)
        return last._replace(synonyms=()) if last and last.has_clue else None


class _News:
    """Tells what says more than the query and a label do, and is not banned."""

    def __init__(self, query: str, banned: Sequence[str], language: str) -> None:
        self._query, self._language = query, language
        self._banned = [phrase_stems(phrase, language) for phrase in banned]

    def among(self, synonyms: list[str], label: str) -> list[str]:
        said = self._asked.union(phrase_stems(label, self._language))
        distinct = {word.casefold(): word for word in synonyms}.values()
        return [word for word in distinct if self._adds(word, said)]

    def first(self, kinds: list[Broader], label: str) -> Broader | None:
        for kind in kinds:
            # Whoever asked for "fish" learns nothing from "animal", but "Cars" are a "vehicle".
            if not self._adds(kind.name, self._asked):
                break
            if self._adds(kind.name, self._asked.union(phrase_stems(label, self._language))):
                return kind
        return None

    @cached_property
    def _asked(self) -> set[str]:
        return {*phrase_stems(self._query, self._language)}

    def _adds(self, phrase: str, said: set[str]) -> bool:
        stems = phrase_stems(phrase, self._language)
        is_banned = self._banned and any(contains(stems, ban) for ban in self._banned)
        return not is_banned and not said.issuperset(stems)
