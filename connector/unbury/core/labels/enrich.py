"""Gives each named cluster its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Name
from unbury.core.labels.broader import Broader, Kinds, find_subject
from unbury.core.labels.context import Context, contexts_of
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.keywords import Keywords
from unbury.core.labels.rules import LabelRules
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


class Enricher:
    """Nothing that it offers is the query, the label or a banned phrase."""

    def __init__(self, analysed: AnalysedHits, rules: LabelRules, settings: Settings) -> None:
        classes = analysed.classes
        self._analysed, self._rules, self._explain = analysed, rules, settings.explain
        self._synonyms = Synonyms(classes)
        self._wordnet = _WordNet(analysed, classes.lexicon) if classes.lexicon else None
        self._novelty = _Novelty(analysed.query, settings.banned_labels, analysed.terms.language)
        self._contexts: dict[Keywords, list[Context]] = {}

    def enrich(self, group: Group, name: Name, keywords: Keywords, number: int) -> Enrichment:
        """`number` is the group's among the keywords."""
        wordnet, novelty = self._wordnet, self._novelty
        if not (wordnet or self._analysed.classes.own):
            return Enrichment([], None, [])
        if keywords not in self._contexts:
            self._contexts[keywords] = contexts_of(self._analysed, keywords)
        context, broader = self._contexts[keywords][number], None
        synonyms = self._synonyms.of_label(name.terms, group.members)
        links = self._synonyms.links(group.members, context)[:_MOST] if self._explain else []
        others, kinds, subjects = wordnet.offers(name, context) if wordnet else ((), [], [])
        if synonyms or others or kinds or subjects:
            said = novelty.said_with(name.label)
            synonyms = novelty.among([*synonyms, *others], said)[:_MOST]
            # "Film" is no broader than "movies".
            subjects = [subject for subject in subjects if subject[0] not in synonyms]
            if kind := novelty.first(kinds, said) or novelty.first(subjects, said):
                broader = kind[0]
                links += wordnet.links(kind) if wordnet and self._explain else []
        links = [*dict.fromkeys([*group.links, *links])]
        if self._rules.discreet:
            synonyms = [word for word in synonyms if self._is_shared(word) or self._is_absent(word)]
            links = [link for link in links if self._may_store(link, broader)]
        return Enrichment(synonyms, broader, links)

    def _may_store(self, link: str, broader: str | None) -> bool:
        return all(map(self._is_shared, re.split(" = | → ", link.removesuffix(f" → {broader}"))))

    def _is_shared(self, word: str) -> bool:
        return self._rules.spellings.of(word) is not None

    def _is_absent(self, word: str) -> bool:
        """A word that no hit has gives nothing away."""
        [terms] = self._analysed.terms.find([word])
        return not len(self._synonyms.concordance.occurrences(terms))


class _WordNet:
    def __init__(self, analysed: AnalysedHits, lexicon: Lexicon) -> None:
        self._lexicon, self._classes, self._tuning = lexicon, analysed.classes, analysed.tuning
        asked = _WORD.findall(fold(analysed.query))[:_QUERY_WORDS]
        self._kinds = Kinds(lexicon, asked, analysed.tuning)

    def offers(
        self, name: Name, context: Context
    ) -> tuple[Sequence[str], list[Broader], list[Broader]]:
        """Synonyms, kinds and subjects, each best first."""
        head = self._classes.of_term.item(name.terms[-1]) if name.terms else None
        kinds = self._kinds.find(context, head)
        subjects = find_subject(self._lexicon, context, self._tuning)
        # The kinds of the label's last word are the cluster's, if enough members have that word.
        least = max(self._tuning.label_cover, self._tuning.broader_members / context.size)
        is_held = head is not None and context.share(head) >= least
        reading = self._read_label(name, context, is_held) if name.terms else None
        if reading:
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

    def _read_label(self, name: Name, context: Context, is_held: bool) -> Reading | None:
        """The label's sense, or else its last word's, which gives no synonyms."""
        lexicon, head = self._lexicon, name.terms[-1]
        first, is_name = name.label.partition(JOINT)[0], self._classes.is_name.item(head)
        reading = read_in_context(lexicon, first, is_name, context.cover, self._tuning)
        if reading or is_name or not is_held:
            return reading
        word = context.texts[context.words.index(self._classes.of_term.item(head))]
        last = read_in_context(lexicon, word, is_name, context.cover, self._tuning)
        return Reading(last.sense, (), last.kinds, True) if last and last.has_clue else None


class _Novelty:
    """Keeps what says more than the query and a label do, and is not banned."""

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
