"""Gives each named group its synonyms, its broader term and the WordNet links behind them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Name
from unbury.core.labels.broader import Broader, Word, distinctive_words, find_kinds, find_subjects
from unbury.core.labels.coverage import JOINT
from unbury.core.labels.keywords import Keywords
from unbury.core.labels.meaning import general_terms
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.synonyms import Synonyms
from unbury.core.lexicon.categories import categories
from unbury.core.lexicon.senses import read_in_context
from unbury.core.text.matching import contains, phrase_stems
from unbury.settings import Settings

_MOST = 8  # synonyms, and links, of one group


@dataclass(slots=True)
class Enrichment:
    synonyms: list[str] = field(default_factory=list)
    broader: str | None = None
    links: list[str] = field(default_factory=list)  # with explain=True
    subject: tuple[str, float] | None = None  # the group's, and its nearness in the taught space


class Enricher:
    """Nothing that it offers is the query, the label or a banned phrase."""

    def __init__(self, analysed: AnalysedHits, rules: LabelRules, settings: Settings) -> None:
        self._analysed, self._rules, self._explain = analysed, rules, settings.explain
        self._lexicon, self._synonyms = analysed.classes.lexicon, Synonyms(analysed.classes)
        self._language = language = analysed.terms.language
        self._asked = {*phrase_stems(analysed.query, language)}
        for kind in categories(self._lexicon).meant_by(analysed.query) if self._lexicon else ():
            self._asked.update(phrase_stems(kind, language))
        self._banned = [phrase_stems(phrase, language) for phrase in settings.banned_labels]
        self._words = cache(lambda keywords: distinctive_words(analysed, keywords))

    def enrich(self, group: Group, name: Name, keywords: Keywords, number: int) -> Enrichment:
        """`number` is the group's among the keywords."""
        found, lexicon = Enrichment(), self._lexicon
        if not (lexicon or self._analysed.classes.own):
            return found
        words = self._words(keywords)[number]
        found.synonyms = self._synonyms.of_label(name.terms, group.members)
        links = self._synonyms.links(group.members, words)[:_MOST] if self._explain else []
        offers = self._ask_wordnet(found, name, words, keywords, number)
        if found.synonyms or offers:
            said = self._asked.union(phrase_stems(name.label, self._language))
            distinct = {word.casefold(): word for word in found.synonyms}.values()
            found.synonyms = [word for word in distinct if self._adds(word, said)][:_MOST]
            for term, below in offers:
                if lexicon and term not in found.synonyms and self._adds(term, said):
                    found.broader = term
                    spelt = dict.fromkeys(map(lexicon.spelling, below if self._explain else ()))
                    links += [f"{word} → {term}" for word in spelt if word != term][:_MOST]
                # Whoever asked for "fish" learns nothing from "animal".
                if found.broader or not self._adds(term, self._asked):
                    break
        found.links = [*dict.fromkeys([*group.links, *links])]
        if self._rules.discreet:
            found.synonyms = [w for w in found.synonyms if self._is_shared(w) or self._is_absent(w)]
            found.links = [link for link in found.links if self._may_store(link, found.broader)]
        return found

    def _ask_wordnet(
        self, found: Enrichment, name: Name, words: list[Word], keywords: Keywords, number: int
    ) -> list[Broader]:
        """Adds synonyms and the subject to `found`. Returns the broader terms, the best first."""
        if not (lexicon := self._lexicon):
            return []
        analysed, tuning = self._analysed, self._analysed.tuning
        size = keywords.groups.sample_sizes.item(number)
        kinds = find_kinds(lexicon, words, tuning) if size >= tuning.broader_members else []
        first, shares = name.label.partition(JOINT)[0], {word.text: word.share for word in words}
        if name.terms and (reading := read_in_context(lexicon, first, shares)):
            found.synonyms += reading.synonyms
            if " " in reading.sense.lemma:  # a kidney stone is no organ, whatever its words are
                kinds = [kind for kind in kinds if kind[0] in reading.kinds]
            head = analysed.classes.of_term.item(name.terms[-1])
            least = max(tuning.label_cover, tuning.broader_members / size)
            if any(word.word == head and word.share >= least for word in words):
                kinds += [(kind, [reading.sense]) for kind in reading.kinds]
        if kinds:
            same = categories(lexicon).meant_by(name.label.replace(JOINT, " "))
            kinds = [kind for kind in kinds if kind[0] not in same]
        nearness = None
        if analysed.space and (centres := keywords.centres):
            terms, centre = general_terms(analysed.space, lexicon), centres.own[number]
            kinds = [*takewhile(lambda kind: terms.agrees(kind[0], centre), kinds)]
            nearness = terms.subjects_near(centre) if size >= tuning.subject_members else None
        if size < tuning.subject_members:
            return kinds
        subjects = [*find_subjects(lexicon, words, nearness, tuning)]
        if nearness and subjects and self._adds(subject := subjects[0][0], self._asked):
            found.subject = subject, nearness[subject]
        return kinds + subjects

    def _adds(self, phrase: str, said: set[str]) -> bool:
        stems: Sequence[str] = phrase_stems(phrase, self._language)
        is_banned = self._banned and any(contains(stems, ban) for ban in self._banned)
        return not is_banned and not said.issuperset(stems)

    def _may_store(self, link: str, broader: str | None) -> bool:
        return all(map(self._is_shared, re.split(" = | → ", link.removesuffix(f" → {broader}"))))

    def _is_shared(self, word: str) -> bool:
        return self._rules.spellings.of(word) is not None

    def _is_absent(self, word: str) -> bool:
        """A word that no hit has gives nothing away."""
        [terms] = self._analysed.terms.find([word])
        return not len(self._synonyms.concordance.occurrences(terms))
