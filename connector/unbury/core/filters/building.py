"""Gives each cluster of a result list its filter: its words, and the IDs that they may miss."""

from collections.abc import Callable, Collection, Sequence, Set
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.filters.dsl import Json, Rules, SearchFields, by_id, takes_too_many
from unbury.core.filters.indexed import indexed_text, may_be_dropped, stands_alone
from unbury.core.filters.words import ChosenWords, ListWords
from unbury.core.hits.documents import Texts
from unbury.core.hits.fields import Hit
from unbury.deferred import Deferred, defer
from unbury.results import Cluster

_ID_CHARS = 400  # members whose IDs take no more are all listed, which is right under any mapping
_FIXED = 0.9  # the share of a log template's lines that must have a part of its label

Find = Callable[[str, Flags], Ints | list[int]]  # the hits with a word, at least among the flagged


class _Node(NamedTuple):
    """A cluster as it was made. Its user may change it before a filter is read."""

    id: str
    label: str
    ranks: tuple[int, ...]
    parent: int  # its position among the nodes, or -1


class Sources(NamedTuple):
    """What filters need of the hits, which the caller may edit before a filter is read."""

    has_id: list[bool]  # a hit with none goes by its rank, which would select another document
    cleaned: Set[int]
    texts: dict[int, str]  # as they were indexed: those of the cleaned hits, or all of a log's

    @classmethod
    def of(cls, hits: Sequence[Hit], read: Texts, is_log: bool) -> Self:
        has_id = [hit.get("_id") is not None or hit.get("id") is not None for hit in hits]
        wanted = range(len(hits)) if is_log else read.cleaned
        return cls(has_id, read.cleaned, {n: indexed_text(hits[n], read.paths) for n in wanted})


@dataclass(frozen=True)
class Filters:
    sources: Sources
    ids: Sequence[str]
    indices: Sequence[str | None]
    words: ListWords
    fields: SearchFields
    discreet: bool

    def add_to(self, topics: list[Cluster], templates: Collection[str]) -> None:
        """Many callers read no filter, so they wait for that. `templates` are log topics' IDs."""
        for is_log, build in (False, self._by_words), (True, self._by_templates):
            own = [topic for topic in topics if (topic.id in templates) == is_log]
            tree = [(topic, -1) for topic in own]
            tree += [(child, n) for n, topic in enumerate(own) for child in topic.children]
            nodes = [_Node(each.id, each.label, (*each.ranks,), parent) for each, parent in tree]
            filters = Deferred(partial(build, nodes))
            for cluster, _ in tree:
                defer(cluster, "filter", filters, cluster.id)

    def _by_words(self, nodes: list[_Node]) -> dict[str, Json]:
        members = [np.array(node.ranks) - 1 for node in nodes]
        words = ChosenWords(members, [node.parent for node in nodes], self.words, self.discreet)
        is_plain = np.ones(len(self.ids), bool)
        is_plain[[*self.sources.cleaned]] = False

        def surely(word: str, among: Flags) -> Ints | list[int]:
            """Cleaning a text can make words that the index lacks, as from HTML's entities."""
            if may_be_dropped(word, self.words.language):
                return []
            hits = words.standing_alone(word)
            is_found = is_plain.take(hits)
            for at in (among.take(hits) & ~is_found).nonzero()[0].tolist():
                text = self.sources.texts[hits.item(at)]
                is_found[at] = stands_alone(word, text.lower() if word.isascii() else text)
            return hits[is_found]

        return self._build(nodes, words.rules, lambda word, _: words.containing(word), surely)

    def _by_templates(self, nodes: list[_Node]) -> dict[str, Json]:
        """A template asks for all its fixed parts as phrases: "logged in" is not "logged out"."""
        lines = self.sources.texts
        found: dict[str, list[int]] = {}  # for each part, the members in which it stands alone
        rules = []
        for node in nodes:
            fixed, parts = [], [part.strip() for part in node.label.split("…")]
            for part in (part for part in parts if not may_be_dropped(part, self.words.language)):
                having = [rank - 1 for rank in node.ranks if stands_alone(part, lines[rank - 1])]
                if len(having) >= _FIXED * len(node.ranks):
                    fixed.append([part])
                    found.setdefault(part, []).extend(having)
                elif " " in part:
                    parts += part.split()  # whose words are then tried one by one
            fixed.sort(key=lambda choices: -len(choices[0]))  # the longest rules out most lines
            rules.append([fixed] if fixed else [])

        def contain(part: str, among: Flags) -> list[int]:
            return [hit for hit in among.nonzero()[0].tolist() if part in lines[hit]]

        return self._build(nodes, rules, contain, lambda part, _: found[part])

    def _build(
        self, nodes: list[_Node], rules: list[Rules], maybe: Find, surely: Find
    ) -> dict[str, Json]:
        """Rules that `maybe` select many other hits are dropped, and the members go by ID."""
        every, none = np.ones(len(self.ids), bool), np.zeros(len(self.ids), bool)
        # A single index goes unnamed, so that a filter outlives a reindex behind an alias.
        fields, name_indices, filters = self.fields.shortened(), len({*self.indices}) > 1, {}
        # By position: the rules so far, the hits that they may select, and those that they do.
        done: dict[int, tuple[list[Rules], Flags, Flags]] = {-1: ([], every, every)}
        for position, (node, own) in enumerate(zip(nodes, rules, strict=True)):
            (above, among, sure), members = done[node.parent], np.array(node.ranks) - 1
            selected, found = _meeting(own, among, maybe), none
            others = int(np.count_nonzero(selected) - np.count_nonzero(selected[members]))
            ids = '","'.join([self.ids[rank - 1] for rank in node.ranks[:_ID_CHARS]])
            if takes_too_many(others, len(members), len(every)):
                own, selected = [], none
            elif fields.dependable and len(ids) > _ID_CHARS:
                is_member = np.bincount(members, minlength=len(sure)) > 0
                found = _meeting(own, sure & is_member, surely)
            done[position] = [*above, own], selected, found
            missed = (hit for hit in members[~found[members]].tolist() if self.sources.has_id[hit])
            listed = by_id([(self.indices[hit], self.ids[hit]) for hit in missed], name_indices)
            filters[node.id] = fields.filter([*above, own], listed)
        return filters


def _meeting(rules: Rules, among: Flags, find: Find) -> Flags:
    """Flags those of these hits that meet a rule."""
    selected = np.zeros(len(among), bool)
    for rule in rules:
        left = among
        for choices in rule:
            found = np.zeros(len(among), bool)
            for word in choices:
                found[find(word, left)] = True
            left = left & found
        selected |= left
    return selected
