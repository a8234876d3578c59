"""Names a tree of groups, for a result list and a topic set alike.

The stages are distinctive words (keywords.py), ranked candidate phrases (candidates.py), the
choice of a label (choice.py), and what WordNet adds to it (enrich.py).
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Name, groups_of_copies
from unbury.core.labels.candidates import rank_candidates
from unbury.core.labels.choice import Choice, Leeway
from unbury.core.labels.coverage import NEARLY_ALL
from unbury.core.labels.enrich import Enricher, Enrichment
from unbury.core.labels.keywords import Groups, Keywords
from unbury.core.labels.meaning import Judge
from unbury.core.labels.negations import denies
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.trimming import MANY_COPIES, trimmed
from unbury.settings import Settings

_PASSES = Leeway(), Leeway(lenient=True), Leeway(True, vague=True), Leeway(True, True, rare=True)
_HELD = 0.8  # of the members; a phrase that so many hold is broad enough
_GENERAL = 0.08  # by so much a subject may be less near than the phrase that it replaces
_SHORTLIST, _JUDGE_WEIGHT = 8, 7.0  # candidates that a judge sees, and the weight of its cosine
_has_number = re.compile(r"\b\d+\b").search


@dataclass(slots=True)
class Named:
    group: Group  # without any members that had to leave
    choice: Choice
    name: Name = field(init=False)
    coverage: float = 0  # the share of the members that hold the label
    extra: Enrichment = field(init=False)


def name_tree(
    analysed: AnalysedHits,
    rules: LabelRules,
    groups: Sequence[Group],
    settings: Settings,
    *,
    is_set: bool = False,
    keep_unnamed: bool = False,
    judge: Judge | None = None,
) -> dict[int, Named]:
    """By number, the groups that have a name: topics (with the parent -1), then sub-topics.

    In a result list, members leave a group until its label is true of most, and no two labels are
    the same. In a topic set (`is_set`) all stay, and sub-topics of different topics may be alike.
    With `keep_unnamed`, a topic that has no such label gets the best there is.
    """
    namer = _Namer(analysed, rules, settings, is_set, keep_unnamed)
    nodes = dict(enumerate(namer.prepare(groups)))
    if judge:
        _rerank([node.choice for node in nodes.values()], judge)
    # Topics choose first, so that sub-topics change none of their labels.
    topics = namer.name({n: node for n, node in nodes.items() if node.group.parent < 0}, rules)
    if not is_set:
        copies = namer.prepare(_stranded(analysed, groups, topics))
        topics |= namer.name(dict(enumerate(copies, len(nodes))), rules)
        topics = dict([*topics.items()][: settings.top])

    families: dict[int, dict[int, Named]] = {number: {} for number in topics}
    for number, node in nodes.items():
        if (parent := node.group.parent) in topics:
            families[parent][number] = node
            if topics[parent].group is not groups[parent]:  # it has lost members
                node.group = node.group.among(topics[parent].group.members)
                node.choice.restrict(node.group.members)
    named = dict(topics)
    for number, family in families.items():
        if family:
            named |= namer.name(family, rules.under(topics[number].name.label) if is_set else rules)

    enricher = Enricher(analysed, rules, settings)
    for node in named.values():
        node.extra = enricher.enrich(node.group, node.name, node.choice.keywords, node.choice.group)
    if is_set:
        _name_by_subjects(topics, named, rules)
    return named


def _rerank(choices: list[Choice], judge: Judge) -> None:
    """The table only adds up a phrase's words. The model that taught it reads the phrase whole."""
    shortlists = [choice.shortlist(_SHORTLIST) for choice in choices]
    texts = sorted({text for shortlist in shortlists for text in shortlist.values()})
    vectors = dict(zip(texts, judge(texts), strict=True)) if texts else {}
    for choice, shortlist in zip(choices, shortlists, strict=True):
        assert choice.keywords.centres
        centre = _JUDGE_WEIGHT * choice.keywords.centres.apart[choice.group]
        choice.rerank({n: float(vectors[text] @ centre) for n, text in shortlist.items()})


def _name_by_subjects(topics: dict[int, Named], named: dict[int, Named], rules: LabelRules) -> None:
    """A topic that is too broad for a phrase goes by its subject, if that is nearer to it."""
    offers = [(*node.extra.subject, n) for n, node in topics.items() if node.extra.subject]
    for subject, nearness, number in sorted(offers, key=lambda offer: -offer[1]):
        node = topics[number]
        is_broad = node.coverage < _HELD and nearness > node.name.nearness - _GENERAL
        parts = (each for each in named.values() if each.group.parent == number)
        is_free = all(part.name.label.casefold() != subject for part in parts)
        if is_broad and is_free and rules.take_term(subject):
            [held] = rules.coverage.of_labels([subject])
            node.name, node.extra = Name(subject, [], {}), Enrichment()
            node.coverage = (held & node.choice.members).bit_count() / len(node.group.members)


@dataclass(frozen=True)
class _Namer:
    analysed: AnalysedHits
    rules: LabelRules
    settings: Settings
    is_set: bool
    keep_unnamed: bool

    def prepare(self, groups: Sequence[Group]) -> list[Named]:
        """Finds the candidates of all the groups at once."""
        if not groups:
            return []
        analysed, rules = self.analysed, self.rules
        members = Groups(analysed, [group.members for group in groups])
        keywords = Keywords(analysed, rules, members, [group.parent for group in groups])
        found = rank_candidates(analysed, rules, keywords)
        return [
            Named(group, Choice(analysed, rules, keywords, found, number))
            for number, group in enumerate(groups)
        ]

    def name(self, nodes: dict[int, Named], rules: LabelRules) -> dict[int, Named]:
        """Those that are large enough and get a name."""
        if not nodes:
            return {}
        least = 0 if self.is_set else self.settings.min_size
        nodes = {n: node for n, node in nodes.items() if len(node.group.members) >= least}
        names = self._given_names(nodes)
        # Each pass allows more, so that no group takes a poor label that is another's best.
        for leeway in _PASSES:
            for n, node in nodes.items():
                if n in names or not self._may_use(node, leeway):
                    continue
                if found := node.choice.name(rules, leeway):
                    names[n] = found
        named = {}
        for n, node in nodes.items():
            if n in names and self._settle(node, *names[n]):
                named[n] = node
            elif self._is_kept(node):
                node.name, named[n] = Name(rules.take_placeholder(n + 1), [], {}), node
        return named

    def _may_use(self, node: Named, leeway: Leeway) -> bool:
        """A set's topic may have a vague label, as its documents would otherwise get no topic."""
        if self._is_kept(node) or not leeway.vague:
            return True
        is_taught = node.choice.keywords.centres is not None  # so a rare phrase may be true too
        return self.is_set and node.group.parent < 0 and (is_taught or not leeway.rare)

    def _is_kept(self, node: Named) -> bool:
        return self.keep_unnamed and node.group.parent < 0

    def _given_names(self, nodes: dict[int, Named]) -> dict[int, tuple[Name, int]]:
        """The names that groups came with, and the members that hold them."""
        given = {n: node.group.name for n, node in nodes.items() if node.group.name}
        if not given:
            return {}
        hits = self.rules.coverage.of_labels([name.label for name in given.values()])
        return {
            n: (name, held & nodes[n].choice.members)
            for (n, name), held in zip(given.items(), hits, strict=True)
        }

    def _settle(self, node: Named, name: Name, held: int) -> bool:
        """Gives the group this name, and removes members if it must. False if too few are left."""
        members, choice = node.group.members, node.choice
        node.name, node.coverage = name, held.bit_count() / max(len(members), 1)
        if self._stays_whole(node):
            return True
        holds = self.rules.coverage.flags(held).take(members)
        fits = partial(choice.keywords.fits, choice.group)
        kept = members[holds] if node.group.name else trimmed(self.analysed, members, holds, fits)
        if len(kept) < self.settings.min_size:
            return self._is_kept(node)
        node.group, node.coverage = node.group.part(kept), held.bit_count() / len(kept)
        return True

    def _stays_whole(self, node: Named) -> bool:
        analysed, label = self.analysed, node.name.label
        if self.is_set or self.settings.method == "cliques":
            return True
        if node.group.name:  # its method chose the label first, and then the members
            return node.coverage >= NEARLY_ALL or not (denies(label) or _has_number(label))
        has_copies = len(analysed.distinct) < len(analysed.original)
        return node.coverage > (1 - MANY_COPIES if has_copies else analysed.tuning.least_coverage)


def _stranded(
    analysed: AnalysedHits, groups: Sequence[Group], topics: dict[int, Named]
) -> list[Group]:
    """Copies still belong together when their topic is dropped, or drops them."""
    if len(analysed.distinct) == len(analysed.original):
        return []
    is_stranded = np.zeros(len(analysed.original), bool)
    for group in groups:
        is_stranded[group.members] = True
    for topic in topics.values():
        is_stranded[topic.group.members] = False
    return groups_of_copies(analysed.original, is_stranded) if is_stranded.any() else []
