"""Runs independent tasks: on a pool of local processes, or on a Dask cluster."""

import logging
import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import Any, NoReturn, TypeVar

from unbury.errors import UnburyError, needs_extra
from unbury.opensearch.connection import connect
from unbury.opensearch.failures import opensearch_errors
from unbury.opensearch.store.indices import Store
from unbury.opensearch.transport import addresses
from unbury.process import cores
from unbury.workflows.pool import Pool

log = logging.getLogger(__name__)

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

KILLED = "A worker process was killed, perhaps for want of memory."
_SCHEDULER_GONE = "The Dask scheduler at {} has gone away."
_POLL_SECONDS = 1
_MOST_WORKERS = 8  # by default; each one is a client that reads and writes at full speed


@dataclass(frozen=True)
class StoreAddress:
    """Tells a worker where to work. It holds no credentials: workers bring their own."""

    url: str
    prefix: str
    uuid: str | None

    def open(self, url: str | None = None) -> Store:
        return Store(connect(url or os.environ.get("OPENSEARCH_URL") or self.url), self.prefix)


_stores: dict[StoreAddress, Store] = {}


def _fail(_: object) -> NoReturn:
    raise UnburyError(KILLED)


class Tasks(ExitStack):
    """Workers start with the first `map` that needs them, and end with the `with` block."""

    def __init__(
        self,
        store: Store,
        url: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> None:
        super().__init__()
        self.store, self.url, self.scheduler = store, url, scheduler
        self.workers = workers or min(cores(), _MOST_WORKERS)

    def map(
        self,
        task: Callable[[Store, Item], Outcome],
        items: Sequence[Item],
        lost: Callable[[Item], Outcome] = _fail,
    ) -> Generator[Outcome, None, None]:
        """Yields outcomes as they finish. `lost` makes one for an item whose worker died."""
        if self.scheduler:
            return self._map_on_dask(partial(_perform, self._address, task), items, lost)
        if min(self.workers, len(items)) > 1:
            return self._pool.map(partial(_perform, self._address, task), items, lost)
        return (task(self.store, item) for item in items)

    def _map_on_dask(
        self,
        task: Callable[[Item], Outcome],
        items: Sequence[Item],
        lost: Callable[[Item], Outcome],
    ) -> Generator[Outcome, None, None]:
        """Dask runs a task again if its worker dies, and gives up after a few deaths."""
        executor = self._dask.get_executor(pure=False)
        killed = import_module("distributed").KilledWorker
        futures = {executor.submit(task, item): item for item in items}
        try:
            while futures:
                done, _ = wait(futures, _POLL_SECONDS, FIRST_COMPLETED)
                if not done:
                    self._wait_for_a_dask_worker()
                for future in done:
                    if future.cancelled():
                        raise UnburyError(_SCHEDULER_GONE.format(self.scheduler))
                    item = futures.pop(future)
                    yield lost(item) if isinstance(future.exception(), killed) else future.result()
        finally:
            for future in futures:
                future.cancel()

    def _wait_for_a_dask_worker(self) -> None:
        """An adaptive cluster starts workers only once it has tasks, so they get some time."""
        if self._dask_threads():
            return
        dask = import_module("dask")
        seconds = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
        empty = f"The Dask cluster at {self.scheduler} has no workers"
        log.warning("%s. Waiting %g s for one.", empty, seconds)
        deadline = time.monotonic() + seconds
        while not self._dask_threads():
            if time.monotonic() > deadline:
                raise UnburyError(f"{empty}. Start one, or leave out --scheduler.")
            time.sleep(_POLL_SECONDS)

    def _dask_threads(self) -> int:
        try:
            return sum(self._dask.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise UnburyError(_SCHEDULER_GONE.format(self.scheduler)) from error

    @property
    def width(self) -> int:
        """How many tasks run at once."""
        return max(1, self._dask_threads()) if self.scheduler else self.workers

    @cached_property
    def _address(self) -> StoreAddress:
        return StoreAddress(addresses(self.store.client), self.store.prefix, self.store.uuid())

    @cached_property
    def _pool(self) -> Pool:
        pool = Pool(self.workers, partial(_start_worker, self._address, self.url))
        self.callback(pool.stop)
        return pool

    @cached_property
    def _dask(self) -> Any:
        with needs_extra("dask"):
            distributed = import_module("distributed")
        try:
            return self.enter_context(distributed.Client(self.scheduler, set_as_default=False))
        except (OSError, ValueError) as error:
            raise UnburyError(f"Cannot reach the Dask scheduler: {error}") from error


def _perform(address: StoreAddress, task: Callable[[Store, Item], Outcome], item: Item) -> Outcome:
    with opensearch_errors():
        if address not in _stores:
            store = address.open()
            if store.uuid() != address.uuid:
                raise UnburyError(
                    "A worker's OPENSEARCH_URL names another cluster than this run's."
                )
            _stores[address] = store
        return task(_stores[address], item)


def _start_worker(address: StoreAddress, url: str | None) -> None:
    _stores[address] = address.open(url)
