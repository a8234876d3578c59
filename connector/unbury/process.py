"""Hides the time of a slow import behind the wait for a server."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from threading import Thread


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
