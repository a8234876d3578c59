"""Spares unbury's commands and workers what a fresh process spends on imports and memory."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from threading import Thread

_SELDOM_USED = ("f2py", "testing", "polynomial", "ma")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # of glibc's mallopt
_REUSED_BYTES = 32 << 20  # the limit that glibc reaches by itself


def import_numpy_lightly() -> None:
    """scipy reads each of numpy's names, which would load these parts: a sixth of a search."""
    if "numpy" in sys.modules:
        return
    import numpy

    for part in _SELDOM_USED:
        name = f"numpy.{part}"
        if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = vars(numpy)[part] = module = module_from_spec(spec)
            spec.loader.exec_module(module)


@contextmanager
def importing(module: str) -> Iterator[None]:
    """Imports it on another thread, while the block waits for a server."""
    if module in sys.modules:
        yield
        return
    (thread := Thread(target=import_module, args=(module,))).start()
    try:
        yield
    finally:
        thread.join()


def reuse_freed_memory() -> None:
    """Dask has glibc hand back each freed array at once, and page faults then double our time."""
    if "MALLOC_TRIM_THRESHOLD_" in os.environ:
        from ctypes import CDLL

        if mallopt := getattr(CDLL(None), "mallopt", None):
            mallopt(_M_MMAP_THRESHOLD, _REUSED_BYTES)
            mallopt(_M_TRIM_THRESHOLD, 2 * _REUSED_BYTES)
