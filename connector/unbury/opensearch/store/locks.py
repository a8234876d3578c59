"""A lock in an index. It expires by the server's clock, unless its holder keeps renewing it."""

import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from uuid import uuid4

from opensearchpy import ConflictError, NotFoundError, TransportError

from unbury.errors import UnburyError
from unbury.opensearch.bulk import Action, Bulk, refusal
from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import FORMAT_VERSION, Store
from unbury.opensearch.transport import for_cleanup

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.25
_TAKE = """
def lock = ctx._source;
if (lock.expires != null && lock.expires > ctx._now && lock.run != params.lock.run) {
  ctx.op = 'noop';
} else {
  lock.putAll(params.lock); lock.expires = ctx._now + params.millis;
}"""
_RENEW = """
if (ctx._source.holder == params.lock.holder) { ctx._source.expires = ctx._now + params.millis; }
else { ctx.op = 'noop'; }"""
_RELEASE = "ctx.op = ctx._source.holder == params.lock.holder ? 'delete' : 'noop';"


class LockLostError(UnburyError):
    """Another run has taken over, and this one must write nothing more."""


class LockBusyError(UnburyError):
    """Another run is at work, and this one has written nothing."""


def new_token() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Lease:
    """A claim to a lock. It holds no connection, so a run can hand it to its tasks."""

    name: str
    seconds: float
    run: str = field(default_factory=new_token)  # a retried task keeps it, and so need not wait
    holder: str = field(default_factory=new_token)  # new for each attempt, so the last one stops


@dataclass(frozen=True)
class Lock:
    store: Store
    lease: Lease

    @contextmanager
    def held(self, wait_seconds: float = 0) -> Iterator["Lock"]:
        """Waits long enough for a dead holder's lock to expire, or for `wait_seconds`."""
        done = threading.Event()
        try:  # a signal may arrive after the server grants the lock and before its reply
            self._take(wait_seconds)
            threading.Thread(target=self._keep_alive, args=(done,), daemon=True).start()
            yield self
            self.store.check_whole()  # if an index was deleted, what was written is lost
        finally:
            done.set()
            with suppress(TransportError, UnburyError):  # it expires by itself
                store = Store(for_cleanup(self.store.client), self.store.prefix)
                Lock(store, self.lease)._update(_RELEASE)

    def renew(self) -> None:
        """Extends the lease, or raises if the lock was lost. It is called before every write."""
        if self._update(_RENEW).get("result") != "updated":
            raise LockLostError(
                f"This run stalled and another took over {self.lease.name}, so it stopped writing."
            )

    def write(self, *actions: Action) -> None:
        """Writes to unbury's own indices, searchable at once."""
        for outcome in Bulk(self.store.client, self.renew, refresh=True).send(actions):
            if "error" in outcome:
                raise refusal(outcome)

    def _take(self, wait_seconds: float) -> None:
        deadline = time.monotonic() + max(self.lease.seconds + 1, wait_seconds)
        while True:
            answer = self._update(_TAKE, take=True)
            if answer.get("result") in ("created", "updated"):
                return
            host = answer.get("get", {}).get("_source", {}).get("host", "another host")
            if time.monotonic() > deadline:
                raise LockBusyError(
                    f"Another run, on {host}, is still working on {self.lease.name}."
                )
            log.info("Waiting for the run on %s that holds %s", host, self.lease.name)
            time.sleep(_POLL_SECONDS)

    def _keep_alive(self, done: threading.Event) -> None:
        while not done.wait(self.lease.seconds / 4):
            with suppress(TransportError, UnburyError):  # the next write finds out
                self.renew()

    def _update(self, script: str, take: bool = False) -> Json:
        lease = self.lease
        lock = {"format": FORMAT_VERSION, "kind": "lock", "host": socket.gethostname()}
        lock |= {"run": lease.run, "holder": lease.holder}
        params = {"lock": lock, "millis": int(lease.seconds * 1000)}
        body: Json = {"script": {"source": script, "params": params}}
        if take:
            body |= {"scripted_upsert": True, "upsert": {}, "_source": ["host"]}
        self.store.check_whole(self.store.jobs if script == _RELEASE else None)
        try:
            return dict(
                self.store.client.update(
                    index=self.store.jobs, id=f"lock:{lease.name}", body=body, retry_on_conflict=50
                )
            )
        except (ConflictError, NotFoundError):
            self.store.check_whole()
            return {}
