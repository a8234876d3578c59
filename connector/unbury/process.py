"""This process: its cores, its parent, and imports that hide behind the wait for a server."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread

# For the command and its workers: imports and hits make many objects, and hardly any garbage.
GC_THRESHOLD = 200_000


@contextmanager
def importing(module: str) -> Iterator[None]:
    """Imports a module on another thread while the block runs, and waits for it at the end."""
    if module in sys.modules:
        yield
        return
    (thread := Thread(target=import_module, args=(module,))).start()
    try:
        yield
    finally:
        thread.join()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def become_worker() -> None:
    """Ends this process with its parent. An orphan would keep a job's lock, or a server's port."""
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    gc.set_threshold(GC_THRESHOLD)
