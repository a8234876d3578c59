"""Gives each cluster its filter: its words, and the IDs of members that they may miss."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import chain, compress

from unbury.core.analysis import AnalysedHits
from unbury.core.filters.dsl import Json, SearchFields, all_of, any_of, by_id, with_ids
from unbury.core.filters.spellings import Spellings, Spelt
from unbury.core.filters.templates import fixed_parts
from unbury.core.filters.words import choose_rules
from unbury.core.hits.fields import Hit
from unbury.results import Cluster

# A cluster, queries of which any selects its like, and which ranks they surely select.
Selection = tuple[Cluster, list[Json], Callable[[], set[int]]]

_ID_CHARS = 400  # members whose IDs take no more are all listed, which holds under any mapping


def add_filters(
    clusters: list[Cluster],
    analysed: AnalysedHits,
    hits: Sequence[Hit],
    indices: Sequence[str | None],
    paths: Sequence[str],
    search_fields: SearchFields | None,
    discreet: bool,
    templates: Collection[str] = (),
) -> None:
    """`templates` are the IDs of the topics that are log lines."""
    if not clusters:
        return
    fields = (search_fields or SearchFields.guessed(paths)).shortened()
    prose = [topic for topic in clusters if topic.id not in templates]
    lines = [topic for topic in clusters if topic.id in templates]
    # One index goes unnamed, so that a filter outlives a reindex behind an alias.
    spans_indices = len({*indices}) > 1
    # A hit with no ID goes by its rank, which as an ID would select some other document.
    nameless = {r for r, hit in enumerate(hits, 1) if hit.get("_id") is hit.get("id") is None}

    for cluster, queries, found in chain(
        _by_words(prose, analysed, hits, paths, fields, discreet) if prose else (),
        _by_template(lines, analysed.terms.language, hits, paths, fields),
    ):
        is_long = len('","'.join(cluster.ids)) > _ID_CHARS
        unlisted = nameless | found() if queries and is_long and fields.dependable else nameless
        cluster.filter.update(any_of(queries + _listing(cluster, unlisted, spans_indices)))


def _listing(cluster: Cluster, unlisted: set[int], spans_indices: bool) -> list[Json]:
    """Queries for the members but those of these ranks."""
    indices, ids = cluster.indices, cluster.ids
    if unlisted:
        is_listed = [rank not in unlisted for rank in cluster.ranks]
        indices, ids = [*compress(indices, is_listed)], [*compress(ids, is_listed)]
    if spans_indices:
        return by_id(zip(indices, ids, strict=True))
    return [with_ids(ids)] if ids else []


def _by_words(
    topics: list[Cluster],
    analysed: AnalysedHits,
    hits: Sequence[Hit],
    paths: Sequence[str],
    fields: SearchFields,
    discreet: bool,
) -> Iterator[Selection]:
    """A sub-topic's words count only together with its parent's, so it selects a part of that."""
    every = topics + [child for topic in topics for child in topic.children]
    parents = [-1] * len(topics) + [n for n, topic in enumerate(topics) for _ in topic.children]
    ranks, least = [cluster.ranks for cluster in every], 2 if discreet else 1
    rules = choose_rules(analysed.terms, ranks, parents, analysed.tuning)
    spellings = Spellings(analysed.terms, rules, hits, paths)
    spelt = [spellings.spelt(*each, least) for each in zip(ranks, rules, strict=True)]
    for cluster, own, parent in zip(every, spelt, parents, strict=True):
        levels, queries = [own], _queries(own, fields)
        if parent >= 0:
            levels.append(spelt[parent])
            both = [any_of(_queries(spelt[parent], fields)), any_of(queries)]
            queries = [all_of(both)] if all(levels) else []
        yield cluster, queries, partial(_surely_found, cluster.ranks, levels, spellings)


def _by_template(
    topics: list[Cluster],
    language: str,
    hits: Sequence[Hit],
    paths: Sequence[str],
    fields: SearchFields,
) -> Iterator[Selection]:
    def asked(parts: list[str]) -> list[Json]:
        return [all_of([fields.holding([part]) for part in parts])] if parts else []

    for topic in topics:
        parts, found = fixed_parts(topic, hits, paths, language)
        yield topic, asked(parts), found.copy
        for child in topic.children:
            codes, found_too = fixed_parts(child, hits, paths, language)
            yield child, asked(parts and codes and parts + codes), (found & found_too).copy


def _queries(rules: Spelt, fields: SearchFields) -> list[Json]:
    return [all_of([*map(fields.holding, rule)]) for rule in rules]


def _surely_found(ranks: list[int], levels: list[Spelt], spellings: Spellings) -> set[int]:
    """Those that meet a rule of each level."""
    members = {*ranks}
    for rules in levels:
        found: set[int] = set()
        for rule in rules:
            meeting = members - found
            for choices in rule:
                meeting = spellings.surely_found(meeting, choices)
            found |= meeting
        members = found
    return members
