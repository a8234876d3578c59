"""Trends on made-up counts. benchmarks/trends.py does the same with topics of real text."""

from datetime import date, timedelta

import numpy as np
import pytest

from unbury.workflows.trends import dated_trends

MONDAY = date(2026, 3, 2)
RATES = np.maximum(60 / np.arange(1, 201), 0.3)  # documents a day. Twenty have three or more


def judged(counts, first=0, added=()):
    """`counts` has a row for each topic, and a column for each day from a Monday plus `first`."""
    keys = [str(row) for row in range(len(counts))]
    days = {
        (MONDAY + timedelta(first + n)).isoformat(): dict(zip(keys, day.tolist(), strict=True))
        for n, day in enumerate(np.array(counts).T)
        if day.any()
    }
    return dated_trends(days, "day", dict.fromkeys(keys), added)


def flags(counts, first=0, added=()):
    topics = judged(counts, first, added).topics
    return {int(key): trend.kind for key, trend in topics.items() if trend.kind}


def rates_of_five_weeks(draw, first):
    """The volume swings, and each topic takes its own share of the weekend off."""
    is_weekend = (first + np.arange(35)) % 7 > 4
    week = np.where(is_weekend, draw.uniform(0.1, 1, (len(RATES), 1)), 1)
    return RATES[:, None] * week / week.mean(1, keepdims=True) * draw.lognormal(0, 0.2, 35)


def test_nine_in_ten_triplings_are_flagged_although_a_new_topic_dilutes_them():
    draw, found = np.random.default_rng(0), []
    for first in range(70):
        rates, planted = rates_of_five_weeks(draw, first), draw.choice(20, 4, replace=False)
        rates[planted, -3:] *= 3
        rates[-1] = [0] * 32 + [500] * 3
        flagged = flags(draw.poisson(rates), first)
        assert flagged[len(RATES) - 1] == "new"
        found += [flagged.get(row) == "rising" for row in planted]
    assert np.mean(found) >= 0.9


def test_steady_topics_raise_at_most_one_false_alarm_in_five_nights():
    draw = np.random.default_rng(0)
    alarms = [flags(draw.poisson(rates_of_five_weeks(draw, n)), n) for n in range(140)]
    assert np.mean([*map(len, alarms)]) <= 0.2


@pytest.mark.parametrize("volume", [0.2, 3])
def test_a_quiet_or_a_busy_day_is_no_trend(volume):
    counts = np.full((6, 18), 50)
    counts[1:, -1] = 50 * volume  # the first topic goes on as ever
    assert not flags(counts)


@pytest.mark.parametrize("others", [[], [[5] * 18]])
def test_a_topic_that_makes_up_the_whole_volume_can_rise(others):
    assert flags([[100] * 17 + [300], *others]) == {0: "rising"}


def test_a_habit_of_swinging_needs_more_evidence_but_one_past_burst_does_not():
    steady = [[100] * 31] * 5
    swinging, once = [10, 150, 40, 200, 20] * 6 + [200], [50] * 20 + [400] + [50] * 9 + [200]
    assert flags([swinging, once, *steady]) == {1: "rising"}


@pytest.mark.parametrize("weeks", [3, 5])
def test_a_peak_on_the_same_day_each_week_is_no_trend_until_it_grows(weeks):
    counts = np.full((6, 7 * weeks), 20)
    counts[0, 2::7] = 90
    assert not flags(counts[:, :-4])
    counts[0, -5] = 270
    assert flags(counts[:, :-4]) == {0: "rising"}


@pytest.mark.parametrize("tail", [[1], [0, 0, 3], [1, 1, 1], [0] * 200 + [3]])
def test_stray_documents_after_the_last_day_end_no_trend(tail):
    counts = np.full((6, 18), 20)
    counts[0, -3] = 90  # as long ago as is still recent
    strays = np.outer([0, 1, 0, 0, 0, 0], tail)
    assert flags(np.c_[counts, strays]) == flags(counts) == {0: "rising"}


def test_empty_periods_are_kept():
    trends = judged([[4, 0, 0, 5, 6]])
    assert trends.periods == [f"2026-03-0{day}" for day in range(2, 7)]
    assert trends.totals == [4, 0, 0, 5, 6] and trends.baselines["0"][1:3] == [0, 0]


def test_a_topic_that_an_update_finds_among_old_documents_is_not_new():
    old, young = [3] * 20, [0] * 19 + [2]
    assert flags([[50] * 20, old, young], added={"1", "2"}) == {2: "new"}


def test_any_counts_give_figures_that_json_can_hold():
    draw = np.random.default_rng(0)
    for _ in range(200):
        shape = draw.integers(0, 4), draw.integers(1, 12)
        trends = judged(draw.poisson(draw.choice([0, 0.3, 5, 1e6], shape)), added={"0"})
        figures = [n for trend in trends.topics.values() for n in (trend.lift, trend.expected)]
        assert np.isfinite([*figures, *np.ravel([*trends.baselines.values()])]).all()
