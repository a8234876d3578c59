"""Which topics are rising: their share of the recent documents against their earlier share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

_RECENT_PERIODS = 3  # so that a burst still shows for some days
_LEAST_LIFT = 1.5
_LEAST_DOCUMENTS = 5
_LEAST_G = 12  # the G-test statistic that about one topic in 4,000 reaches by chance


@dataclass(frozen=True)
class Split:
    """Documents in the recent span, and before it."""

    recent: int
    earlier: int


def recent_periods(totals: Sequence[int]) -> int:
    """Counts the recent periods: the last few, or more if they hold under half a usual one."""
    periods = max(1, min(_RECENT_PERIODS, len(totals) // 2))
    while periods < len(totals) - 1 and 2 * sum(totals[-periods:]) < median(totals):
        periods += 1
    return min(periods, len(totals))


def lift(topic: Split, every: Split) -> float | None:
    """A topic with no earlier documents counts as having had one."""
    if not (every.recent and every.earlier):
        return None
    return round(topic.recent / every.recent * every.earlier / max(topic.earlier, 1), 2)


def is_rising(topic: Split, every: Split) -> bool:
    if topic.recent < _LEAST_DOCUMENTS or (lift(topic, every) or 0) < _LEAST_LIFT:
        return False
    share = (topic.recent + topic.earlier) / (every.recent + every.earlier)
    spans = (topic.recent, every.recent), (topic.earlier, every.earlier)
    return 2 * sum(n * math.log(n / (share * of)) for n, of in spans if n) >= _LEAST_G
