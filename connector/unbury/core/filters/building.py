"""Gives each cluster its filter: its words, and the IDs of members that they may miss."""

from collections.abc import Sequence

from unbury.core.analysis import AnalysedHits
from unbury.core.filters.dsl import Json, SearchFields, all_of, any_of, by_id
from unbury.core.filters.spellings import Spellings
from unbury.core.filters.words import Rule, choose_rules
from unbury.core.hits.fields import Hit
from unbury.results import Cluster

Spelt = list[list[list[str]]]  # rules, with spellings for terms

_ID_CHARS = 400  # members whose IDs take no more are all listed, which holds under any mapping


def add_filters(
    clusters: list[Cluster],
    analysed: AnalysedHits,
    hits: Sequence[Hit],
    paths: Sequence[str],
    search_fields: SearchFields | None,
    discreet: bool,
) -> None:
    """A sub-topic's words count only together with its parent's, so it selects a part of that."""
    if not clusters:
        return
    fields = (search_fields or SearchFields.guessed(paths)).shortened()
    every = clusters + [child for topic in clusters for child in topic.children]
    parents = [-1] * len(clusters) + [n for n, topic in enumerate(clusters) for _ in topic.children]
    rules = choose_rules(analysed, [cluster.ranks for cluster in every], parents)
    wanted = {term for each in rules for rule in each for terms in rule for term in terms}
    spellings = Spellings(analysed.terms, wanted, hits, paths)
    spelt = [_spelt(c, own, spellings, discreet) for c, own in zip(every, rules, strict=True)]
    # One index goes unnamed, so that a filter outlives a reindex behind an alias.
    spans_indices = len({str(hit.get("_index")) for hit in hits}) > 1
    # A hit with no ID goes by its rank, which as an ID would select some other document.
    nameless = {r for r, hit in enumerate(hits, 1) if hit.get("_id") is hit.get("id") is None}

    for cluster, own, parent in zip(every, spelt, parents, strict=True):
        levels = [own] if parent < 0 else [spelt[parent], own]
        queries, unlisted = [], nameless
        if all(levels):
            words = [_queries(level, fields) for level in levels]
            queries = words[0] if parent < 0 else [all_of([*map(any_of, words)])]
            if fields.dependable and len('","'.join(cluster.ids)) > _ID_CHARS:
                unlisted = nameless | _surely_found({*cluster.ranks}, levels, spellings)
        members = zip(cluster.ranks, cluster.indices, cluster.ids, strict=True)
        listed = [
            (ix if spans_indices else None, id_) for r, ix, id_ in members if r not in unlisted
        ]
        cluster.filter.update(any_of(queries + by_id(listed)))


def _spelt(cluster: Cluster, rules: list[Rule], spellings: Spellings, discreet: bool) -> Spelt:
    """A rule that cannot be spelt is left out."""
    members, least = {*cluster.ranks}, 2 if discreet else 1
    spelt = ([spellings.among(members, terms, least) for terms in rule] for rule in rules)
    return [rule for rule in spelt if all(rule)]


def _queries(rules: Spelt, fields: SearchFields) -> list[Json]:
    return [all_of([*map(fields.holding, rule)]) for rule in rules]


def _surely_found(members: set[int], levels: list[Spelt], spellings: Spellings) -> set[int]:
    """Those that meet a rule of each level."""
    for rules in levels:
        found: set[int] = set()
        for rule in rules:
            meeting = members - found
            for choices in rule:
                meeting = spellings.surely_found(meeting, choices)
            found |= meeting
        members = found
    return members
