"""The filters of a topic set's topics."""

from collections.abc import Callable, Collection, Sequence

from unbury.core.filters.dsl import all_of, any_of, by_id
from unbury.opensearch.mappings import Json
from unbury.opensearch.tags.values import tag_prefix
from unbury.results import Cluster
from unbury.workflows.jobs.job import Job
from unbury.workflows.run_all.planning import Plan
from unbury.workflows.source import Source

FilterOf = Callable[[Cluster], Json]

_KEYWORDS = 6


def filters_of_run(job: Job, source: Source, plan: Plan) -> FilterOf:
    """A topic's tag, which is exact. Without tags, two of its keywords come nearest."""
    fields = source.collection.search_fields().shortened()
    targets = source.tagging.tagger.targets if source.tagging else []
    names = {f"{job.tag_field}.ids" + ".keyword" * (t.layout == "text") for t in targets}

    def by_tag(cluster: Cluster) -> Json:
        return any_of(
            [{"term": {name: tag_prefix(job.name) + cluster.id}} for name in sorted(names)]
        )

    def by_words(cluster: Cluster) -> Json:
        if cluster.id in plan.scope.categories:
            return plan.scope.categories[cluster.id][1]
        keywords = plan.lesson.taxonomy.topics[cluster.id].keywords[:_KEYWORDS]
        halves = [fields.holding(half) for half in (keywords[::2], keywords[1::2]) if half]
        return any_of(([all_of(halves)] if halves else []) + _members(cluster))

    return by_tag if targets else by_words


def recorded_filters(recorded: Sequence[Json], survivor: str, merged: Collection[str]) -> FilterOf:
    """Until the next run, documents keep the tags of the topics that were merged away."""
    known = {
        each.get("cluster_id") or each["id"]: each.get("filter", {})
        for top in recorded
        for each in (top, *top["children"])
    }

    def filter_of(cluster: Cluster) -> Json:
        keys = [cluster.id, *(sorted(merged) if cluster.id == survivor else ())]
        return any_of([known[key] for key in keys if known.get(key)] or _members(cluster))

    return filter_of


def _members(cluster: Cluster) -> list[Json]:
    several = len(set(cluster.indices)) > 1
    return by_id(
        (index if several else None, id_)
        for index, id_ in zip(cluster.indices, cluster.ids, strict=True)
    )
