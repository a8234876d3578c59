"""Gives each cluster of a result list its filter: its words, and the IDs that they may miss."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from unbury.core.analysis import AnalysedHits
from unbury.core.filters.dsl import Json, Rules, SearchFields, by_id, takes_too_many, with_ids
from unbury.core.filters.indexed import indexed_text, may_be_dropped, stands_alone
from unbury.core.filters.words import ChosenWords
from unbury.core.hits.documents import Texts
from unbury.core.hits.fields import Hit
from unbury.results import Cluster

_ID_CHARS = 400  # members whose IDs take no more are all listed, which is right under any mapping
_FIXED = 0.9  # the share of a log template's lines that must have a part of its label

Find = Callable[[list[str], set[int]], set[int]]  # of some ranks, those with any of some words


def add_filters(
    clusters: list[Cluster],
    analysed: AnalysedHits,
    hits: Sequence[Hit],
    indices: Sequence[str | None],
    read: Texts,
    search_fields: SearchFields | None,
    discreet: bool,
    templates: Collection[str] = (),
) -> None:
    """Fills in the filters. `templates` are the IDs of the topics that are log lines."""
    fields = (search_fields or SearchFields.guessed(read.paths)).shortened()
    # A single index goes unnamed, so that a filter outlives a reindex behind an alias.
    filters = _Filters(hits, read, fields, analysed.terms.language, len({*indices}) > 1)
    if prose := [topic for topic in clusters if topic.id not in templates]:
        filters.by_words(prose, ChosenWords(prose, analysed, discreet))
    if logs := [topic for topic in clusters if topic.id in templates]:
        filters.by_templates(logs)


@dataclass(frozen=True)
class _Filters:
    hits: Sequence[Hit]
    read: Texts
    fields: SearchFields
    language: str
    name_indices: bool

    def by_words(self, topics: list[Cluster], words: ChosenWords) -> None:
        def maybe(choices: list[str], among: set[int]) -> set[int]:
            return among.intersection(chain(*map(words.containing.__getitem__, choices)))

        def surely(choices: list[str], among: set[int]) -> set[int]:
            found: set[int] = set()
            for word in choices:
                if not may_be_dropped(word, self.language):
                    having = among.intersection(words.standing_alone(word))
                    found |= having - self._lacking(word, having & self._cleaned)
            return found

        self._add(topics, words.rules, maybe, surely)

    def _lacking(self, word: str, cleaned: set[int]) -> set[int]:
        """Cleaning a text can make words that the index lacks, as from HTML's entities."""
        texts = ((rank, indexed_text(self.hits[rank - 1], self.read.paths)) for rank in cleaned)
        return {
            rank
            for rank, text in texts
            if not stands_alone(word, text.lower() if word.isascii() else text)
        }

    def by_templates(self, topics: list[Cluster]) -> None:
        """A template asks for all its fixed parts as phrases: "logged in" is not "logged out"."""
        lines = ["", *(indexed_text(hit, self.read.paths) for hit in self.hits)]  # by rank
        found: dict[str, set[int]] = {}  # for each part, the members in which it stands alone
        rules = {}
        for cluster in (each for topic in topics for each in (topic, *topic.children)):
            fixed, parts = [], [part.strip() for part in cluster.label.split("…")]
            for part in (part for part in parts if not may_be_dropped(part, self.language)):
                having = [rank for rank in cluster.ranks if stands_alone(part, lines[rank])]
                if len(having) >= _FIXED * len(cluster.ranks):
                    fixed.append([part])
                    found.setdefault(part, set()).update(having)
                elif " " in part:
                    parts += part.split()  # whose words are then tried one by one
            fixed.sort(key=lambda choices: -len(choices[0]))  # the longest rules out most lines
            rules[cluster.id] = [fixed] if fixed else []

        def contain(parts: list[str], among: set[int]) -> set[int]:
            return {rank for part in parts for rank in among if part in lines[rank]}

        self._add(topics, rules, contain, lambda parts, among: among & found[parts[0]])

    def _add(
        self, topics: list[Cluster], rules: dict[str, Rules], maybe: Find, surely: Find
    ) -> None:
        """Rules that `maybe` select many other hits are dropped, and the members go by ID."""
        every = set(range(1, len(self.hits) + 1))

        def add(cluster: Cluster, above: list[Rules], among: set[int], sure: set[int]) -> None:
            """The rules `above` may select the hits `among`, and do select the `sure` ones."""
            own, members = rules[cluster.id], set(cluster.ranks)
            selected = _meeting(own, among, maybe)
            if takes_too_many(len(selected - members), len(members), len(every)):
                own, selected = [], set()
            levels, found = [*above, own], set[int]()
            if selected and self._spares_ids(cluster):
                found = _meeting(own, members & sure, surely)
            cluster.filter.update(self.fields.filter(levels, self._by_id(cluster, found)))
            for child in cluster.children:
                add(child, levels, selected, found)

        for topic in topics:
            add(topic, [], every, every)

    def _spares_ids(self, cluster: Cluster) -> bool:
        """Whether the members that its words surely find are left unlisted."""
        return self.fields.dependable and len('","'.join(cluster.ids[:_ID_CHARS])) > _ID_CHARS

    def _by_id(self, cluster: Cluster, found: set[int]) -> list[Json]:
        """Returns the ID queries for the members that are not in `found`."""
        # A hit with no ID goes by its rank, which as an ID would select some other document.
        listed = [
            at
            for at, rank in enumerate(cluster.ranks)
            if rank not in found
            and ((hit := self.hits[rank - 1]).get("_id") is not None or hit.get("id") is not None)
        ]
        ids, indices = [cluster.ids[at] for at in listed], map(cluster.indices.__getitem__, listed)
        if self.name_indices:
            return by_id(zip(indices, ids, strict=True))
        return [with_ids(ids)] if ids else []

    @cached_property
    def _cleaned(self) -> set[int]:
        return {hit + 1 for hit in self.read.cleaned}


def _meeting(rules: Rules, among: set[int], find: Find) -> set[int]:
    """Returns those of these ranks whose hits meet a rule."""
    selected: set[int] = set()
    for rule in rules:
        found = among
        for choices in rule:
            found = find(choices, found)
        selected |= found
    return selected
