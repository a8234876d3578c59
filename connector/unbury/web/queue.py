"""Runs a few searches at once, lets some wait, and drops those whose caller has left."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from anyio import CancelScope, CapacityLimiter, from_thread, to_thread
from starlette.types import Receive

from unbury.web.limits import AT_ONCE
from unbury.web.refusals import Refusal

T = TypeVar("T")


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
        with CancelScope() as wanted:
            watcher = asyncio.create_task(_cancel_on_departure(receive, wanted))
            try:
                return await to_thread.run_sync(work, limiter=self._threads)
            finally:
                watcher.cancel()
                self._admitted -= 1
        raise Refusal(400, "The caller has left.")  # a reply that nobody reads


def stop_if_abandoned() -> None:
    """For queued work to call between its stages, since a thread cannot be interrupted."""
    from_thread.check_cancelled()


async def _cancel_on_departure(receive: Receive, scope: CancelScope) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
    scope.cancel()
