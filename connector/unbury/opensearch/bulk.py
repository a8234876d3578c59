"""Sends bulk requests of bounded size and rate, and retries them on a busy server."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from threading import Event

import msgspec
from opensearchpy import OpenSearch

from unbury.errors import UnburyError
from unbury.opensearch.failures import innermost_cause, one_line, reason_of
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.scrolls import batches
from unbury.opensearch.transport import STOP, request

Action = tuple[Json, ...]  # the lines of one bulk item

_ITEMS = 2500
_BYTES = 5 << 20  # small managed instances refuse requests above 10 MiB
_BACK_OFF = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)  # bounded, since a full disk also answers 429


@dataclass
class Bulk:
    client: OpenSearch
    guard: Callable[[], None]  # called before every request; raises if writing must stop
    rate: float | None = None  # the most items a second
    refresh: bool = False
    at_once: int = 1  # requests; more only where the order of the actions does not matter
    _due: float = 0.0

    def send(self, actions: Sequence[Action]) -> list[Json]:
        """Returns each action's outcome, in order. Actions that get a 429 are retried."""
        items = list(map(msgspec.json.Encoder().encode_lines, actions))
        requests = list(self._batches(items))
        if self.rate or min(self.at_once, len(requests)) < 2:
            return [outcome for batch in requests for outcome in self._send_with_retries(batch)]
        groups = batches(requests, self.at_once)
        return [outcome for group in groups for outcome in self._send_together(group)]

    def _batches(self, items: list[bytes]) -> Iterator[list[bytes]]:
        most = min(_ITEMS, max(1, int(self.rate or _ITEMS)))
        start = size = 0
        for end, item in enumerate(items):
            if end > start and (end - start == most or size + len(item) > _BYTES):
                yield items[start:end]
                start, size = end, 0
            size += len(item)
        if items:
            yield items[start:]

    def _send_together(self, requests: list[list[bytes]]) -> list[Json]:
        """A failure or a signal stops them all. Only a failure waits for those in flight."""
        stop = Event()

        def work(batch: list[bytes]) -> list[Json]:
            try:
                return self._send_with_retries(batch)
            except CancelledError:  # another has failed, and its error is the one to raise
                return []
            except BaseException:
                stop.set()
                raise

        # Unlike an executor's threads, these do not hold up the exit while a request stalls.
        with ThreadPool(len(requests), STOP.set, (stop,)) as pool:
            try:
                return [outcome for answer in pool.map(work, requests) for outcome in answer]
            finally:
                stop.set()

    def _send_with_retries(self, batch: list[bytes]) -> list[Json]:
        outcomes: dict[int, Json] = {}
        waiting = list(range(len(batch)))
        for pause in (0, *_BACK_OFF):
            time.sleep(max(pause, self._due - time.monotonic()))
            self.guard()
            self._due = time.monotonic() + (len(waiting) / self.rate if self.rate else 0)
            answer = request(
                self.client,
                "POST",
                "/_bulk",
                params={"refresh": "true"} if self.refresh else {},
                body=b"".join(batch[number] for number in waiting),
                headers={"content-type": "application/x-ndjson"},
            )
            for number, item in zip(waiting, answer["items"], strict=True):
                (outcomes[number],) = item.values()
            if not (waiting := [number for number in waiting if outcomes[number]["status"] == 429]):
                return [outcomes[number] for number in range(len(batch))]
        raise refusal(outcomes[waiting[0]])


def refusal(outcome: Json) -> UnburyError:
    # A reason may quote the document, and messages are kept in a job's history. Those for a
    # block, a missing right or a missing shard are about the index.
    error = outcome["error"]
    about_index = outcome["status"] in (401, 403, 503) or error["type"] == "cluster_block_exception"
    types = dict.fromkeys((error["type"], innermost_cause(error)["type"]))
    cause = one_line(reason_of(error)) if about_index else ": ".join(types)
    return UnburyError(f"{outcome['_index']} refused a write ({outcome['status']}): {cause}")
