"""Keeps linear algebra on one thread, so that results do not depend on the number of cores.

The matrices are small, so one thread is no slower; parallel work uses processes.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy  # noqa: F401  # loads the library that the controller must find

# The command line starts that way, which spares it the search for the library.
_STARTED_WITH_ONE = os.getenv("OPENBLAS_NUM_THREADS") == os.getenv("MKL_NUM_THREADS") == "1"
_lock = Lock()
_callers = 0  # a limit is the whole process's, so the last one out lifts it
_before: dict[Any, int] = {}  # each library's own number of threads


@cache
def _libraries(_with_scipy: bool) -> Any:
    """A controller knows the libraries loaded before it, and scipy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    global _callers
    if _STARTED_WITH_ONE:
        yield
        return
    with _lock:
        for library in _libraries("scipy.linalg" in sys.modules):
            if (threads := library.get_num_threads()) != 1:
                _before.setdefault(library, threads)
                library.set_num_threads(1)
        _callers += 1
    try:
        yield
    finally:
        with _lock:
            _callers -= 1
            while _before and not _callers:
                library, threads = _before.popitem()
                library.set_num_threads(threads)
