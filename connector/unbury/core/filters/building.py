"""Gives each cluster its filter: its words, and the IDs of members that they may miss."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from unbury.core.analysis import AnalysedHits
from unbury.core.filters.dsl import Json, SearchFields, all_of, any_of, by_id
from unbury.core.filters.spellings import Spelt, spell
from unbury.core.filters.words import Rule, choose_rules
from unbury.core.hits.documents import sources_of
from unbury.core.hits.fields import Hit
from unbury.results import Cluster

_ID_CHARS = 400  # members whose IDs take no more are all listed, which holds under any mapping


class _Words(NamedTuple):
    queries: list[Json]  # any of them
    found: set[int]  # the ranks that they surely select

    def within(self, parent: "_Words") -> "_Words":
        if not (self.queries and parent.queries):
            return _Words([], set())
        both = all_of([any_of(parent.queries), any_of(self.queries)])
        return _Words([both], self.found & parent.found)


def with_filters(
    clusters: list[Cluster],
    analysed: AnalysedHits,
    hits: Sequence[Hit],
    paths: Sequence[str],
    fields: SearchFields | None,
    discreet: bool,
) -> list[Cluster]:
    """A sub-topic's words count only together with its parent's, so it selects a part of that."""
    if not clusters:
        return []
    fields = (fields or SearchFields.guessed(paths)).shortened()
    every = clusters + [child for topic in clusters for child in topic.children]
    parents = [-1] * len(clusters) + [n for n, topic in enumerate(clusters) for _ in topic.children]
    rules = choose_rules(analysed, [cluster.ranks for cluster in every], parents)
    wanted = {term for each in rules for rule in each for terms in rule for term in terms}
    spelt = spell(analysed.terms, wanted, sources_of(hits), paths, least=1 + discreet)
    asked = (_asked(each, spelt, fields) for each in rules)
    # One index goes unnamed, so that a filter outlives a reindex behind an alias.
    spans_indices = len({str(hit.get("_index")) for hit in hits}) > 1

    def filter_of(cluster: Cluster, words: _Words) -> Json:
        by_words = fields.dependable and len('","'.join(cluster.ids)) > _ID_CHARS
        missed = [
            (index if spans_indices else None, id_)
            for rank, id_, index in zip(cluster.ranks, cluster.ids, cluster.indices, strict=True)
            if not (by_words and rank in words.found) and _has_id(hits[rank - 1])
        ]
        return any_of(words.queries + by_id(missed))

    filtered = []
    for topic, words in [(topic, next(asked)) for topic in clusters]:
        children = [
            replace(child, filter=filter_of(child, next(asked).within(words)))
            for child in topic.children
        ]
        filtered.append(replace(topic, filter=filter_of(topic, words), children=children))
    return filtered


def _asked(rules: list[Rule], spelt: dict[int, Spelt], fields: SearchFields) -> _Words:
    """A rule that cannot be spelt is left out."""
    asked = _Words([], set())
    for rule in rules:
        parts = [_joined([spelt[term] for term in terms]) for terms in rule]
        if all(part.words or part.phrases for part in parts):
            asked.queries.append(all_of([fields.holding(p.words, p.phrases) for p in parts]))
            asked.found.update(set.intersection(*(part.found for part in parts)))
    return asked


def _joined(choices: list[Spelt]) -> Spelt:
    joined = Spelt()
    for choice in choices:
        joined.words += choice.words
        joined.phrases += choice.phrases
        joined.found |= choice.found
    return joined


def _has_id(hit: Hit) -> bool:
    """One without goes by its rank, which as an ID would select some other document."""
    return hit.get("_id") is not None or hit.get("id") is not None
