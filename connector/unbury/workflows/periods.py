"""The calendar of trends. A period is named by its start, in UTC, and a week starts on Monday."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from statistics import median

MOST_PERIODS = 92  # the latest are kept
HOUR = 3_600_000  # milliseconds
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HOURS = {"hour": 1, "day": 24, "week": 7 * 24, "month": 31 * 24}
_RECENT_PERIODS = 3  # so that a burst still shows for some days
_LONGEST_GAP = 24  # periods, after which a few documents are taken for misdated


@lru_cache(100_000)
def period_of(hours: float, period: str) -> str:
    """Returns the period's start. Dates beyond Python's calendar are clamped to its ends."""
    moment = _EPOCH + timedelta(hours=min(max(hours, -17_000_000), 70_000_000))
    if period == "hour":
        return moment.isoformat(timespec="minutes").removesuffix("+00:00")
    days = {"day": 0, "week": moment.weekday(), "month": moment.day - 1}[period]
    return (moment.date() - timedelta(days)).isoformat()


def hours_of(start: str) -> float:
    return datetime.fromisoformat(start).replace(tzinfo=UTC).timestamp() / 3600


def like_periods(start: str, period: str) -> int:
    """Returns a key that weekends share, or else the hours at one time of day."""
    moment = datetime.fromisoformat(start)
    return moment.weekday() >= 5 if period == "day" else moment.hour // 4


def recent_span(totals: Sequence[int]) -> tuple[int, int]:
    """Returns where the recent periods start, and where they end without a thin tail.

    Thin periods, such as a day that has just begun, do not push the fuller ones out.
    """
    usual, end = median(totals[:-1]), len(totals)
    while end > 2 and 2 * sum(totals[end - 1 :]) < usual:
        end -= 1
    start, wanted = end - 1, (_RECENT_PERIODS - 0.5) * usual
    while 2 * (start - 1) >= end and sum(min(n, usual) for n in totals[start:end]) < wanted:
        start -= 1
    return start, end


def every_period(starts: Sequence[str], present: str, period: str) -> list[str]:
    """Fills in the empty periods, and leaves out any that lie far beyond the `present` one."""
    limit = hours_of(present) + _LONGEST_GAP * HOURS[period]
    filled = [max(start for start in starts if hours_of(start) <= limit)]
    while filled[-1] > starts[0] and len(filled) < MOST_PERIODS:
        filled.append(period_of(hours_of(filled[-1]) - 1, period))
    return filled[::-1]
