"""Gives each cluster its filter: its words, and the IDs of members that they may miss."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.filters.dsl import Json, SearchFields, all_of, any_of, by_id, with_ids
from unbury.core.filters.spellings import Spellings, Spelt
from unbury.core.filters.templates import fixed_parts
from unbury.core.filters.words import choose_rules
from unbury.core.hits.documents import Texts
from unbury.core.hits.fields import Hit
from unbury.results import Cluster

_ID_CHARS = 400  # members whose IDs take no more are all listed, which holds under any mapping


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
    """`templates` are the IDs of the topics that are log lines."""
    if not clusters:
        return
    fields = (search_fields or SearchFields.guessed(read.paths)).shortened()
    filters = _Filters(hits, indices, read, fields)
    if prose := [topic for topic in clusters if topic.id not in templates]:
        filters.by_words(prose, analysed, discreet)
    for topic in clusters:
        if topic.id in templates:
            filters.by_template(topic, analysed.terms.language)


class _Filters:
    def __init__(
        self,
        hits: Sequence[Hit],
        indices: Sequence[str | None],
        read: Texts,
        fields: SearchFields,
    ) -> None:
        self._hits, self._read, self._fields = hits, read, fields
        # One index goes unnamed, so that a filter outlives a reindex behind an alias.
        self._spans_indices = len({*indices}) > 1

    def by_words(self, topics: list[Cluster], analysed: AnalysedHits, discreet: bool) -> None:
        """A sub-topic's words count only with its parent's, so it selects a part of that."""
        every = topics + [child for topic in topics for child in topic.children]
        parents = [-1] * len(topics) + [n for n, topic in enumerate(topics) for _ in topic.children]
        ranks = [np.fromiter(cluster.ranks, np.intp, len(cluster.ranks)) for cluster in every]
        least = 2 if discreet else 1
        rules = choose_rules(analysed.terms, ranks, parents, analysed.tuning)
        spellings = Spellings(analysed.terms, rules, self._hits, self._read)
        spelt = [spellings.spelt(*each, least) for each in zip(ranks, rules, strict=True)]
        for cluster, members, own, parent in zip(every, ranks, spelt, parents, strict=True):
            queries, missed = self._queries(own), None
            if parent >= 0:
                both = [any_of(self._queries(spelt[parent])), any_of(queries)]
                queries = [all_of(both)] if own and spelt[parent] else []
            if queries and self._spares_ids(cluster):
                missed = {*spellings.maybe_missed(members, own)}
                if parent >= 0:
                    missed.update(spellings.maybe_missed(members, spelt[parent]))
            self._finish(cluster, queries, missed)

    def by_template(self, topic: Cluster, language: str) -> None:
        parts, found = fixed_parts(topic, self._hits, self._read.paths, language)
        self._by_parts(topic, parts, found)
        for child in topic.children:
            codes, found_too = fixed_parts(child, self._hits, self._read.paths, language)
            self._by_parts(child, parts and codes and parts + codes, found & found_too)

    def _by_parts(self, cluster: Cluster, parts: list[str], found: set[int]) -> None:
        queries = self._queries([[[part] for part in parts]] if parts else [])
        missed = {*cluster.ranks} - found if queries and self._spares_ids(cluster) else None
        self._finish(cluster, queries, missed)

    def _queries(self, rules: Spelt) -> list[Json]:
        return [all_of([*map(self._fields.holding, rule)]) for rule in rules]

    def _spares_ids(self, cluster: Cluster) -> bool:
        """Whether the members that its queries surely find are left unlisted."""
        return self._fields.dependable and len('","'.join(cluster.ids[:_ID_CHARS])) > _ID_CHARS

    def _finish(self, cluster: Cluster, queries: list[Json], missed: set[int] | None) -> None:
        """Any of the queries selects the cluster's like. They may miss these ranks; None is all."""
        hits = self._hits
        # A hit with no ID goes by its rank, which as an ID would select some other document.
        is_listed = [
            (missed is None or rank in missed)
            and (hits[rank - 1].get("_id") is not None or hits[rank - 1].get("id") is not None)
            for rank in cluster.ranks
        ]
        indices, ids = compress(cluster.indices, is_listed), [*compress(cluster.ids, is_listed)]
        if self._spans_indices:
            queries += by_id(zip(indices, ids, strict=True))
        elif ids:
            queries.append(with_ids(ids))
        cluster.filter.update(any_of(queries))
