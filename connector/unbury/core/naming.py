"""Turns groups of hit numbers into named, enriched and explained clusters."""

from collections.abc import Sequence
from hashlib import sha256

from unbury.core.explanations import shared_phrases
from unbury.core.labels import name_groups
from unbury.core.lexicon.enrich import enrich
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group, Name
from unbury.core.phrases import LabelRules
from unbury.results import Cluster, Explanation
from unbury.settings import Settings


def name_clusters(
    listing: Listing,
    groups: Sequence[Group],
    ids: Sequence[str],
    query: str,
    rules: LabelRules,
    settings: Settings,
) -> list[Cluster]:
    """A topic whose hits share no word is dropped: nobody could see why it is one."""
    groups = [group for group in groups if len(group.members) >= settings.min_size]
    flat, parents = list(groups), [-1] * len(groups)
    for number, group in enumerate(groups):
        children = [child for child in group.children if len(child.members) >= settings.min_size]
        flat += children
        parents += [number] * len(children)
    if not flat:
        return []
    members = [group.members for group in flat]
    names = [group.name for group in flat]
    if not any(names):
        names = name_groups(listing, members, parents, rules)
    if settings.method == "cliques" or listing.given is not None:  # words are not their only proof
        names = [name or Name(f"Group {n}", [], {}) for n, name in enumerate(names, 1)]
    named = {number: name for number, name in enumerate(names) if name}

    extras = enrich(listing.ideas, [members[n] for n in named], [*named.values()], query, settings)
    shared = []
    if settings.explain:
        shared = shared_phrases(listing, members, parents, listing.label_rules(settings))
    below: dict[int, list[Cluster]] = {}
    for (number, name), extra in reversed([*zip(named.items(), extras, strict=True)]):
        group, parts = flat[number], below.get(number, [])
        hits, core = group.members.tolist(), group.core.tolist()
        links = list(dict.fromkeys(group.links + extra.links))
        cluster = Cluster(
            id=sha256(name.label.casefold().encode()).hexdigest()[:10],
            label=name.label,
            score=float(f"{group.score:.5g}"),
            ids=[ids[hit] for hit in hits],
            ranks=[hit + 1 for hit in hits],
            core=[ids[hit] for hit in core],
            core_ranks=[hit + 1 for hit in core],
            phrases=name.phrases,
            synonyms=extra.synonyms,
            broader=extra.broader,
            children=parts if len(parts) > 1 else [],
            explanation=Explanation(shared[number], links) if shared else None,
        )
        below.setdefault(parents[number], []).insert(0, cluster)
    return below.get(-1, [])[: settings.top]
