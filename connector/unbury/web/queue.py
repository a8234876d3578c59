"""Runs a few searches at once, lets some wait, and drops those whose caller has left."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context, ContextVar
from typing import TypeVar

from anyio import CancelScope
from starlette.types import Receive

from unbury.web.limits import AT_ONCE
from unbury.web.refusals import Refusal

T = TypeVar("T")

_GONE = "The caller has left."  # in a reply that nobody reads
_departure: ContextVar[asyncio.Task[None]] = ContextVar("departure")


class Queue:
    def __init__(self, length: int) -> None:
        self._length = length
        self._admitted = 0
        self._places = asyncio.Semaphore(AT_ONCE)
        self._threads = ThreadPoolExecutor(AT_ONCE)

    async def run(self, work: Callable[[], T], receive: Receive) -> T:
        if self._admitted >= AT_ONCE + self._length:
            reason = f"{AT_ONCE} searches are running and {self._length} waiting. Try again soon."
            raise Refusal(429, reason, "rejected_execution_exception")
        self._admitted += 1
        with CancelScope() as wanted:
            departure = asyncio.create_task(_cancel_on_departure(receive, wanted))
            context = Context()
            context.run(_departure.set, departure)
            try:
                async with self._places:
                    with CancelScope(shield=True):  # its place is taken until the thread is done
                        running = self._threads.submit(context.run, work)
                        return await asyncio.wrap_future(running)
            finally:
                departure.cancel()
                self._admitted -= 1
        raise Refusal(400, _GONE)


def stop_if_abandoned() -> None:
    """For queued work to call between its stages, since a thread cannot be interrupted."""
    if _departure.get().done():
        raise Refusal(400, _GONE)


async def _cancel_on_departure(receive: Receive, scope: CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
