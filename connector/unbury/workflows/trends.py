"""Which topics are new or rising: their recent documents against their own past rate.

Only the counts decide, never the clock, so the same documents always give the same trends.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import erfc
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from unbury.opensearch.mappings import Json
from unbury.opensearch.store.records import Assignment, JobState, SetRecord, TopicRecord
from unbury.workflows.periods import HOURS, every_period, hours_of, like_periods, recent_span

Floats = NDArray[np.float64]  # with two axes: a row for each topic, a column for each period
Flags = NDArray[np.bool_]
Parents = Mapping[str, str | None]  # by the ID of each topic and sub-topic
Spans = Sequence[tuple[str | None, slice]]  # runs of periods, each with its first one's start

LEAST_DOCUMENTS = 5
_LEAST_LIFT, _NEW_LIFT = 1.5, 10
_FALSE_ALARMS = 0.15  # the chance of one in each span, which a job's topics share
_FEWEST_SHARES = 60  # so that a job with few topics does not spend it all
_NEW_CHANCE = 1e-4  # that a steady topic has no earlier document
_BASELINE = 28  # periods
_STAYS_NEW = 7 * 24  # hours
_LOWEST_VOLUME = 0.8  # a steady topic must not rise because the others had a quiet day


@dataclass(frozen=True)
class Trend:
    kind: Literal["new", "rising"] | None = None
    since: str | None = None  # the first period that `recent` counts
    recent: int | None = None  # documents since then, or else those that the last run added
    expected: float | None = None  # how many the topic's past rate would have brought

    @property
    def lift(self) -> float | None:
        return None if self.recent is None else round(self.recent / max(self.expected or 0, 1), 2)

    @property
    def excess(self) -> float:
        """How much happened: a new or rising topic's documents beyond the expected."""
        return (self.recent or 0) - (self.expected or 0) if self.kind else 0


@dataclass(frozen=True)
class Trends:
    """The lists are parallel to `periods`, and empty without dates."""

    topics: dict[str, Trend] = field(default_factory=dict)  # by ID, for both levels
    periods: list[str] = field(default_factory=list)  # each one's start, the empty ones too
    totals: list[int] = field(default_factory=list)
    recent_periods: int = 0  # how many of the last count as recent
    baselines: dict[str, list[float]] = field(default_factory=dict)  # the expected counts

    def of(self, topic_id: str) -> Trend:
        return self.topics.get(topic_id, Trend())


def trends_of(
    topics: Sequence[TopicRecord], learnt: SetRecord | None, assigned: Assignment | None
) -> Trends:
    """Returns the trends of what a job has stored. A job without --all has none."""
    if not (learnt and assigned):
        return Trends()
    # A hidden sub-topic's documents still count for its topic.
    parents = {t.id: t.parent for t in topics if not t.absent or (t.hidden and t.parent)}
    added = {key for key, at in learnt.first_seen.items() if at > learnt.since}
    added -= learnt.by_query.keys()
    dated = dated_trends(assigned.counts.periods, assigned.period or "", parents, added)
    return dated if dated.topics else replace(dated, topics=_by_arrivals(assigned, parents, added))


def flagged(state: JobState, trends: Trends) -> list[Json]:
    """Describes the new and the rising topics, first those where most happened."""
    return [
        {"id": topic.id, "parent": topic.parent, "label": state.label_of(topic), "size": topic.size}
        | {"trend": trend.kind, "lift": trend.lift, "since": trend.since}
        | {"recent": trend.recent, "expected": trend.expected}
        for topic in sorted(state.topics, key=lambda topic: -trends.of(topic.id).excess)
        if (trend := trends.of(topic.id)).kind and not topic.absent
    ]


def dated_trends(
    by_period: Mapping[str, Mapping[str, int]],
    period: str,
    parents: Parents,
    added: Collection[str] = (),
) -> Trends:
    """Takes each period's documents by their finest topic. Updates of the set found the `added`."""
    starts, rows = sorted(by_period), {key: row for row, key in enumerate(parents)}
    totals = [sum(by_period[start].values()) for start in starts]
    if len(starts) < 2:
        return Trends({}, starts, totals, len(starts))
    counts = np.zeros((len(rows), len(starts)))
    for key, row in rows.items():
        counts[row] = [by_period[start].get(key, 0) for start in starts]
    for key, parent in parents.items():
        if parent in rows:
            counts[rows[parent]] += counts[rows[key]]

    first, end = recent_span(totals)
    shown = every_period(starts, starts[end - 1], period)
    weights = _weights([like_periods(start, period) for start in starts], first)
    spans = [(starts[a], slice(a, b)) for b in sorted({end, len(starts)}) for a in range(first, b)]
    in_week = [hours_of(start) % HOURS["week"] for start in starts]
    same_day = np.equal.outer(in_week, in_week) & weights.any(1, keepdims=True)
    found, expected = _rising(counts, parents, weights, same_day, spans, _LOWEST_VOLUME)
    ages = [hours_of(starts[end - 1]) - hours_of(start) for start in starts]
    lately = (n for n in range(1, len(starts)) if n >= first or ages[n] < _STAYS_NEW)
    spans = [(starts[n], slice(n, None)) for n in lately]
    found |= _new(counts, parents, np.array(totals), spans, added)

    places = np.equal.outer(starts, shown)  # spreads the columns over the shown periods
    return Trends(
        topics=found,
        periods=shown,
        totals=(totals @ places).tolist(),
        recent_periods=sum(start >= starts[first] for start in shown),
        baselines=dict(zip(rows, (expected @ places).round(1).tolist(), strict=True)),
    )


def _by_arrivals(assigned: Assignment, parents: Parents, added: set[str]) -> dict[str, Trend]:
    """Without dates there are two periods: what the last run added, and all that came before."""
    sizes = np.array([assigned.baseline.get(key, 0) for key in parents], float)
    arrived = np.clip([assigned.arrived.get(key, 0) for key in parents], 0, sizes)
    counts = np.c_[sizes - arrived, arrived]
    earlier, recent = totals = counts[[not parent for parent in parents.values()]].sum(0)
    if not (earlier and recent):
        return {}
    weights, spans = np.array([[1, recent / earlier], [0, 0]]), [(None, slice(1, 2))]
    # Here the usual volume is unknown, and a burst inflates the guess, so the floor is lower.
    found, _ = _rising(counts, parents, weights, np.zeros((2, 2), bool), spans, lowest=0.25)
    return found | _new(counts, parents, totals, spans, added)


def _weights(kinds: Sequence[int], first_recent: int) -> Floats:
    """Returns the matrix that gives each period the mean of the earlier ones of its kind."""
    weights = np.zeros((len(kinds), len(kinds)))
    earlier = slice(max(first_recent - _BASELINE, 0), first_recent)
    alike = np.equal.outer(kinds[earlier], kinds)
    weights[earlier] = alike | ~alike.any(0)  # before the first weekend, any day must serve
    return np.asarray(weights / weights.sum(0))


def _volume(counts: Floats, usual: Floats) -> Floats:
    """Returns how busy each period was for the typical topic, which no new or rising one moves."""
    # A made-up steady topic breaks the tie where a job has only one or two.
    counts, usual = (np.pad(a, ((1, 0), (0, 0)), constant_values=10) for a in (counts, usual))
    ratios, votes = counts / np.maximum(usual, 1e-9), np.minimum(usual, 10)
    typical = usual * np.quantile(ratios, 0.5, axis=0, weights=votes, method="inverted_cdf")
    steady = abs(counts - typical) <= 2.5 * np.sqrt(typical + 1)
    return np.asarray((counts * steady).sum(0) / (usual * steady).sum(0))


def _weekly_peaks(counts: Floats, expected: Floats, same_day: Flags) -> Floats:
    """Returns the factor of each weekday on which a topic stood out in most earlier weeks, or 1."""
    stood_out = (counts > expected + np.sqrt(expected)).astype(int) @ same_day
    is_habit = stood_out >= np.maximum(0.75 * same_day.sum(0), 2)
    return np.where(is_habit, counts @ same_day / np.maximum(expected @ same_day, 1e-9), 1)


def _rising(
    counts: Floats, parents: Parents, weights: Floats, same_day: Flags, spans: Spans, lowest: float
) -> tuple[dict[str, Trend], Floats]:
    """Tests each span for more documents than the past rate explains. Also gives the expected."""
    tops, earlier = np.array([not parent for parent in parents.values()], bool), weights.any(1)
    usual = counts @ weights
    volume = _volume(counts[tops], usual[tops])
    usual *= _weekly_peaks(counts, usual * volume, same_day)
    expected = usual * volume
    # A topic that always swings widely needs more evidence. One past burst is not such a habit.
    errors = np.sort(((counts - expected) ** 2 / (expected + 0.5))[:, earlier])
    spread = np.maximum(errors[:, : round(0.9 * earlier.sum())].mean(1), 1)
    found, best = dict[str, Trend](), np.ones(len(counts))
    for since, span in spans:
        busy = np.maximum(volume[span], lowest)
        scaled, recent, due = weights[:, span] @ busy, counts[:, span].sum(1), usual[:, span] @ busy
        chance = _g_test(recent, due, scaled @ scaled / scaled.sum(), spread)
        # The smallest topics could hardly show a rise, so they get less of the allowance.
        shares = np.clip(due / 9, 1 / 9, 1) ** 1.5
        rises = chance < _FALSE_ALARMS * shares / max(shares.sum(), _FEWEST_SHARES)
        rises &= recent >= np.maximum(_LEAST_LIFT * due, LEAST_DOCUMENTS)
        for row, key in enumerate(parents):
            if key not in found or (rises[row] and chance[row] < best[row]):
                found[key] = Trend(
                    "rising" if rises[row] else None,
                    since,
                    int(recent[row]),
                    round(float(due[row]), 1),
                )
        best = np.where(rises, np.minimum(best, chance), best)
    return found, expected


def _g_test(recent: Floats, due: Floats, ratio: float, spread: Floats) -> Floats:
    """Returns the chance of so large a difference. `ratio` is the recent time over the earlier."""
    counts = np.array([recent, due / ratio]) + 1e-9
    if_steady = np.outer([ratio, 1], counts.sum(0) / (1 + ratio))
    g = np.sum(2 * counts * np.log(counts / if_steady), axis=0)
    return np.array([erfc(z) for z in np.sqrt(abs(g) / spread / 2)])


def _new(
    counts: Floats, parents: Parents, totals: Floats, spans: Spans, added: Collection[str]
) -> dict[str, Trend]:
    """Finds the topics whose documents began with one of the spans."""
    found = {}
    for since, span in spans:
        share = totals[span].sum() / totals.sum()
        for key, recent, size in zip(parents, counts[:, span].sum(1), counts.sum(1), strict=True):
            due = float((size - recent) * share / (1 - share))
            # An update also finds old subjects, and a new one may attract a few old documents.
            is_learnt = key in added and recent > _NEW_LIFT * due
            if is_learnt or (size == recent >= LEAST_DOCUMENTS and share**recent < _NEW_CHANCE):
                found[key] = Trend("new", since, int(recent), round(due, 1))
    return found
