"""Group ranked search hits into named topics, and surface the buried ones."""

from importlib import import_module
from typing import TYPE_CHECKING

from unbury.errors import InputError, UnburyError
from unbury.results import Cluster, Result

if TYPE_CHECKING:
    from unbury.core.clustering import cluster
    from unbury.core.graph import pseudo_cliques
    from unbury.core.space.fit import fit
    from unbury.core.space.model import Space
    from unbury.files import load_space, save_space

__all__ = [
    "Cluster",
    "InputError",
    "Result",
    "Space",
    "UnburyError",
    "cluster",
    "fit",
    "load_space",
    "pseudo_cliques",
    "save_space",
]

# Imported on first use, so that `unbury --help` does not wait for numpy and scipy.
_HOMES = {
    "cluster": "core.clustering",
    "fit": "core.space.fit",
    "pseudo_cliques": "core.graph",
    "Space": "core.space.model",
    "load_space": "files",
    "save_space": "files",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'unbury' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"unbury.{_HOMES[name]}"), name)
    return value
