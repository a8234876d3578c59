"""Local worker processes. Unlike the standard pool, this outlives a worker and can stop a task."""

import multiprocessing
import signal
import sys
import traceback
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TypeVar, cast

from unbury.process import become_worker

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_GRACE_SECONDS = 5  # for a stopped worker to free its locks


class Pool:
    """Gives a worker a task only when it is free, so that waiting tasks can be cancelled."""

    def __init__(self, size: int, prepare: Callable[[], None]) -> None:
        self._size, self._prepare = size, prepare
        self._workers: dict[Connection, multiprocessing.process.BaseProcess] = {}

    def map(
        self,
        task: Callable[[Item], Outcome],
        items: Sequence[Item],
        lost: Callable[[Item], Outcome],
    ) -> Generator[Outcome, None, None]:
        """Yields outcomes as they finish. However it ends, no task is left running."""
        waiting = deque(items)
        busy: dict[Connection, Item] = {}
        try:
            while waiting or busy:
                while waiting and len(busy) < self._size:
                    idle = (p for p, w in self._workers.items() if p not in busy and w.is_alive())
                    pipe = next(idle, None) or self._start()
                    busy[pipe] = waiting.popleft()
                    with suppress(OSError):  # reading will show that it has died
                        pipe.send((task, busy[pipe]))
                pipe = cast(Connection, wait(busy)[0])
                try:
                    outcome, error = pipe.recv()
                except (EOFError, OSError):
                    self._workers.pop(pipe).join()
                    outcome, error = lost(busy[pipe]), None
                del busy[pipe]
                if error:
                    raise error
                yield outcome
        finally:
            if busy:
                self.stop()

    def stop(self) -> None:
        for worker in self._workers.values():
            worker.terminate()
        for worker in self._workers.values():
            worker.join(_GRACE_SECONDS)
            worker.kill()
            worker.join()
        self._workers.clear()

    def _start(self) -> Connection:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(theirs, self._prepare), daemon=True)
        with theirs:
            worker.start()
        self._workers[ours] = worker
        return ours


def _serve(pipe: Connection, prepare: Callable[[], None]) -> None:
    _on_signals(_leave)
    become_worker()
    prepare()
    with suppress(EOFError, BrokenPipeError):  # the parent has gone
        while True:
            task, item = pipe.recv()
            try:
                pipe.send((task(item), None))
            except Exception as error:
                error.add_note(traceback.format_exc())  # which pickling would drop
                pipe.send((None, error))


def _on_signals(handler: Callable[[int, object], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _leave(number: int, _: object) -> None:
    """Exits, and ignores further signals: after Ctrl-C, the parent sends SIGTERM as well."""
    _on_signals(lambda *_: None)
    sys.exit(128 + number)
