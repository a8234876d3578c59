"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Name
from unbury.core.labels.broader import Broader, Kinds
from unbury.core.labels.context import Context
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


@dataclass(slots=True)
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
    context = Context(classes, analysed.tuning)
    joined = Synonyms(classes, context)
    wordnet = _WordNet(analysed, classes.lexicon, context) if classes.lexicon else None
    news = _News(analysed.query, settings.banned_labels, analysed.terms.language)
    enrichments = []
    for members, name in zip(groups, names, strict=True):
        context.turn_to(members)
        synonyms = joined.of_label(name.terms)
        links = joined.links(members)[:_MOST] if settings.explain else []
        others, kinds, subjects = wordnet.offers(name) if wordnet else ((), [], [])
        broader = None
        if synonyms or others or kinds or subjects:
            said = news.said_with(name.label)
            if synonyms or others:
                synonyms = news.among([*synonyms, *others], said)[:_MOST]
                # "Film" is no broader than "movies".
                subjects = [subject for subject in subjects if subject[0] not in synonyms]
            if kind := news.first(kinds, said) or news.first(subjects, said):
                broader = kind[0]
                links += wordnet.links(kind) if wordnet and settings.explain else []
        enrichments.append(Enrichment(synonyms, broader, links))
    return enrichments


class _WordNet:
    """What it offers for the cluster that the context holds."""

    def __init__(self, analysed: AnalysedHits, lexicon: Lexicon, context: Context) -> None:
        self._lexicon, self._context, self._tuning = lexicon, context, analysed.tuning
        self._is_name = analysed.classes.is_name.data
        asked = _WORD.findall(fold(analysed.query))[:_QUERY_WORDS]
        self._kinds = Kinds(lexicon, context, asked, analysed.tuning)
        self._subject = Subject(lexicon, context, analysed.tuning)

    def offers(self, name: Name) -> tuple[Sequence[str], list[Broader], list[Broader]]:
        """Synonyms, kinds and subjects, each best first."""
        kinds, subjects = self._kinds.find(name.terms), self._subject.find()
        reading = self._read_label(name) if name.terms else None
        if reading:
            is_held = reading.kinds and self._is_held(name.terms[-1])
            of_label: list[Broader] = [(kind, [reading.sense]) for kind in reading.kinds if is_held]
            if " " in reading.sense.lemma:  # a kidney stone is no organ, whatever its two words are
                kinds = of_label + [kind for kind in kinds if kind[0] in reading.kinds]
            else:
                kinds += of_label
        if kinds:
            # Under the label "film", "movie" is only that word again.
            known = categories(self._lexicon, self._tuning)
            same = {known.names[n] for n in known.meant_by(_WORD.findall(fold(name.label)))}
            if subjects:  # where it happened says less than what it is about
                same |= PLACES
            kinds = [kind for kind in kinds if kind[0] not in same]
        return reading.synonyms if reading else (), kinds, subjects

    def links(self, kind: Broader) -> list[str]:
        name, below = kind
        words = dict.fromkeys(map(self._lexicon.spelling, below))
        return [f"{word} → {name}" for word in words if word != name][:_MOST]

    def _read_label(self, name: Name) -> Reading | None:
        """The label's sense, or else its last word's, which gives no synonyms."""
        lexicon, cover, head = self._lexicon, self._context.cover, name.terms[-1]
        first, is_name = name.label.partition(JOINT)[0], bool(self._is_name[head])
        reading = read_in_context(lexicon, first, is_name, cover, self._tuning)
        if reading or is_name or not self._is_held(head):
            return reading
        last = read_in_context(lexicon, self._context.text(head), is_name, cover, self._tuning)
        return Reading(last.sense, (), last.kinds, True) if last and last.has_clue else None

    def _is_held(self, term: int) -> bool:
        """By enough members for its kinds to be theirs."""
        share, tuning = self._context.share(term), self._tuning
        return share >= tuning.label_cover and share >= tuning.broader_members / self._context.read


class _News:
    """Tells what says more than the query and a label do, and is not banned."""

    def __init__(self, query: str, banned: Sequence[str], language: str) -> None:
        self._language, self._asked = language, {*phrase_stems(query, language)}
        self._banned = [phrase_stems(phrase, language) for phrase in banned]

    def said_with(self, label: str) -> set[str]:
        return self._asked.union(phrase_stems(label, self._language))

    def among(self, synonyms: list[str], said: set[str]) -> list[str]:
        distinct = dict(zip(map(str.casefold, synonyms), synonyms, strict=True))
        return [word for word in distinct.values() if self._adds(word, said)]

    def first(self, kinds: list[Broader], said: set[str]) -> Broader | None:
        for kind in kinds:
            if self._adds(kind[0], said):
                return kind
            # Whoever asked for "fish" learns nothing from "animal", but "Cars" are a "vehicle".
            if not self._adds(kind[0], self._asked):
                break
        return None

    def _adds(self, phrase: str, said: set[str]) -> bool:
        stems = phrase_stems(phrase, self._language)
        is_banned = self._banned and any(contains(stems, ban) for ban in self._banned)
        return not is_banned and not said.issuperset(stems)
