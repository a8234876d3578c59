"""Keeps linear algebra on one thread, and keeps our locks usable after a fork.

On one thread, results do not depend on the number of cores. The matrices are small, so it is no
slower; parallel work uses processes.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from threading import Lock, RLock, get_ident
from typing import Any

import numpy  # noqa: F401  # loads the library that the controller must find

# The command line starts that way, which spares it the search for the library.
_STARTED_WITH_ONE = os.getenv("OPENBLAS_NUM_THREADS") == os.getenv("MKL_NUM_THREADS") == "1"
_lock = Lock()
_callers: list[int] = []  # threads; the limit is the whole process's, so the last one lifts it
_before: dict[Any, int] = {}  # each library's own number of threads


@cache
def _libraries(_with_scipy: bool) -> Any:
    """A controller knows the libraries loaded before it, and scipy brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


@contextmanager
def one_thread() -> Iterator[None]:
    if _STARTED_WITH_ONE:
        yield
        return
    with _lock:
        for library in _libraries("scipy.linalg" in sys.modules):
            if (threads := library.get_num_threads()) != 1:
                _before.setdefault(library, threads)
                library.set_num_threads(1)
        _callers.append(get_ident())
    try:
        yield
    finally:
        with _lock:
            _callers.remove(get_ident())
            while _before and not _callers:
                library, threads = _before.popitem()
                library.set_num_threads(threads)


def _forget_other_threads() -> None:
    """A forked child has one thread, so a lock that another thread held would never be freed."""
    _callers[:] = [caller for caller in _callers if caller == get_ident()]
    ours = [vars(module) for name, module in sys.modules.items() if name.startswith("unbury.")]
    for names in ours:
        for name, value in names.items():
            if type(value) is type(Lock()):
                names[name] = Lock()
            elif isinstance(value, type) and sys.version_info < (3, 12):
                # Until Python 3.12, a cached property has one lock for all instances.
                for member in vars(value).values():
                    if isinstance(member, cached_property):
                        vars(member)["lock"] = RLock()


os.register_at_fork(after_in_child=_forget_other_threads)
