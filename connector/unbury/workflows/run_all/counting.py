"""Counts documents by topic and by period. A period that has yet to begin is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from opensearchpy import OpenSearch

from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import Search, aggregate, count
from unbury.opensearch.store.indices import now
from unbury.opensearch.store.records import NO_TOPIC, Counts
from unbury.opensearch.tags.lookup import tag_buckets
from unbury.workflows.jobs.job import Job
from unbury.workflows.periods import HOUR, HOURS, MOST_PERIODS, hours_of, period_of
from unbury.workflows.run_all.taxonomy import Taxonomy


def choose_period(client: OpenSearch, job: Job, matches: Search) -> str | None:
    """Returns the shortest of day, week and month that covers the dates, outliers aside."""
    if job.period or not job.time_field:
        return job.period
    ends = {"percentiles": {"field": job.time_field, "percents": [1, 99], "keyed": False}}
    first, last = (
        end["value"] for end in aggregate(client, _so_far(job, matches, "day"), ends)["values"]
    )
    days = 0 if first is None else (float(last) - float(first)) / (24 * HOUR)
    return "day" if days < MOST_PERIODS else "week" if days < 7 * MOST_PERIODS else "month"


def count_hits(
    hits: Sequence[Json], finest: Sequence[str], time_field: str | None, period: str | None
) -> Counts:
    periods: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for hit, topic in zip(hits, finest, strict=True) if period else ():
        dates = hit.get("fields", {}).get(time_field, ())
        for start in {period_of(float(date) // HOUR, period) for date in dates}:
            periods[start][topic] += 1
    return Counts(Counter(finest), {**periods})


def count_tags(
    client: OpenSearch, job: Job, taxonomy: Taxonomy, search: Search, period: str | None
) -> Counts:
    """Gives the counts of `count_hits` by aggregating tags, without reading documents."""
    histogram = {"field": job.time_field, "calendar_interval": period}
    latest = _latest_periods(client, _so_far(job, search, period), histogram) if period else {}
    by_period = {}
    if period and latest:  # the bounds keep a reply within `search.max_buckets`
        bounds = {"min": min(latest), "max": max(latest) + HOURS[period] * HOUR}
        bounded = histogram | {"min_doc_count": 1, "hard_bounds": bounds}
        by_period = {"periods": {"date_histogram": bounded}}
    buckets = dict(tag_buckets(client, search, f"{job.tag_field}.ids", job.name, by_period))
    dated: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for key, bucket in buckets.items() if latest else ():
        for each in bucket["periods"]["buckets"]:
            dated[each["key"]][key] = each["doc_count"]
    periods = {
        period_of(start // HOUR, period): _by_finest(taxonomy, dated[start], documents)
        for start, documents in sorted(latest.items())
    }
    tagged = {key: bucket["doc_count"] for key, bucket in buckets.items()}
    return Counts(_by_finest(taxonomy, tagged, count(client, search)), periods)


def _so_far(job: Job, search: Search, period: str) -> Search:
    """Leaves out the documents that are dated after the present period."""
    unit = "M" if period == "month" else period[0]
    return search.where({"range": {job.time_field: {"lte": f"now/{unit}"}}})


def _latest_periods(client: OpenSearch, search: Search, histogram: Json) -> dict[int, int]:
    """Returns the number of documents by each period's start, in milliseconds."""
    newest_first = [{"start": {"date_histogram": histogram | {"order": "desc"}}}]
    found = aggregate(
        client, search, {"composite": {"size": MOST_PERIODS, "sources": newest_first}}
    )
    return {bucket["key"]["start"]: bucket["doc_count"] for bucket in found["buckets"]}


def with_earlier_periods(counts: Counts, earlier: Counts) -> Counts:
    """A period that a moving window has left, wholly or in part, keeps the counts that it had."""
    periods = dict(counts.periods)
    for start, old in earlier.periods.items():
        is_behind = start <= min(counts.periods, default=start)
        if is_behind and sum(old.values()) > sum(periods.get(start, {}).values()):
            periods[start] = old
    return added([Counts(counts.total, periods)])


def added(parts: Iterable[Counts]) -> Counts:
    total = Counter[str]()
    periods: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        total.update(part.total)
        for start, counts in part.periods.items():
            periods[start].update(counts)
    begun = [start for start in sorted(periods) if hours_of(start) <= now().timestamp() / 3600]
    return Counts(total, {start: periods[start] for start in begun[-MOST_PERIODS:]})


def _by_finest(taxonomy: Taxonomy, tagged: dict[str, int], documents: int) -> dict[str, int]:
    """Counts each document once, although it carries its sub-topic's tag and its topic's."""
    own = Counter({key: n for key, n in tagged.items() if key in taxonomy.paths})
    for key, n in list(own.items()):
        own.subtract(dict.fromkeys(taxonomy.paths[key][:-1], n))
    placed = +own
    return {**placed, NO_TOPIC: max(documents - placed.total(), 0)}
