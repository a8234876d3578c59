"""Runs a few searches at once, lets some wait, and drops those whose caller has left."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from threading import Lock
from typing import TypeVar

from anyio import CancelScope, CapacityLimiter, to_thread
from starlette.types import Receive

from unbury.web.options import AT_ONCE
from unbury.web.refusals import Refusal

T = TypeVar("T")

_GONE = "The caller has left."  # for a reply that nobody reads
_SHORT_LIST = 1000  # hits; a longer list would keep the others waiting
_departure: ContextVar[asyncio.Task[None]] = ContextVar("departure")
_turn = Lock()


class Queue:
    def __init__(self, length: int) -> None:
        self._length = length
        self._admitted = 0
        self._threads = CapacityLimiter(AT_ONCE)

    async def run(self, work: Callable[[], T], receive: Receive) -> T:
        if self._admitted >= AT_ONCE + self._length:
            reason = f"{AT_ONCE} searches are running and {self._length} waiting. Try again soon."
            raise Refusal(429, reason, "rejected_execution_exception")
        self._admitted += 1
        with CancelScope() as scope:  # cancels the wait for a thread, but not a running thread
            _departure.set(departure := asyncio.create_task(_cancel_on_departure(receive, scope)))
            try:
                return await to_thread.run_sync(work, limiter=self._threads)
            finally:
                departure.cancel()
                self._admitted -= 1
        raise Refusal(400, _GONE)


def stop_if_abandoned() -> None:
    """Queued work calls this between its stages, since a thread cannot be interrupted."""
    if _departure.get().done():
        raise Refusal(400, _GONE)


@contextmanager
def in_turn(hits: int) -> Iterator[None]:
    """Clusters short lists one at a time, which is faster than threads that fight for the GIL."""
    with _turn if hits <= _SHORT_LIST else nullcontext():
        stop_if_abandoned()
        yield


async def _cancel_on_departure(receive: Receive, scope: CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
