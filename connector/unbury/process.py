"""Sets up a process that is unbury's alone: a command or a worker, but never a caller's own."""

import sys
from importlib.util import LazyLoader, find_spec, module_from_spec

_UNUSED_PARTS = ("f2py", "testing", "polynomial")


def import_numpy_lightly() -> None:
    """scipy reads each of numpy's names, which would load these parts and add a tenth to a run."""
    if "numpy" in sys.modules:
        return
    import numpy

    for part in _UNUSED_PARTS:
        name = f"numpy.{part}"
        if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = vars(numpy)[part] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
