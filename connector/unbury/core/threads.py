"""Keeps linear algebra on one thread, so that results do not depend on the number of cores.

The matrices are small, so one thread is no slower; parallel work uses processes.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy  # noqa: F401  # loads the library that the controller must find

# The command line starts that way, which spares it the search for the library.
_STARTED_WITH_ONE = os.getenv("OPENBLAS_NUM_THREADS") == os.getenv("MKL_NUM_THREADS") == "1"
_lock = Lock()
_limits: list[Any] = []  # the limit is the whole process's, so the last caller out lifts the first


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_thread() -> Iterator[None]:
    if _STARTED_WITH_ONE:
        yield
        return
    with _lock:
        _limits.append(_limits[0] if _limits else _blas().limit(limits=1))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()
