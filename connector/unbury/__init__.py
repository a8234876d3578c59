"""Group ranked search hits into named topics, and surface the buried ones."""

from importlib import import_module
from typing import TYPE_CHECKING

from unbury.errors import InputError, UnburyError
from unbury.results import BuriedReason, Cluster, Explanation, Result, SearchEffort
from unbury.settings import Method, Options, Settings, TermWeighting, Weighting
from unbury.topics import Category, Topic, TopicOptions

__all__ = [
    "BuriedReason",
    "Category",
    "Cluster",
    "Explanation",
    "Hit",
    "InputError",
    "Method",
    "Options",
    "PseudoClique",
    "PseudoCliques",
    "Result",
    "SearchEffort",
    "Settings",
    "Space",
    "TermWeighting",
    "Topic",
    "TopicOptions",
    "TopicSet",
    "UnburyError",
    "Weighting",
    "__version__",
    "cluster",
    "fit",
    "learn",
    "load_space",
    "load_topics",
    "pseudo_cliques",
    "save_space",
    "save_topics",
]

__version__ = "0.1.0"

# Imported on first use, so that `unbury --help` does not wait for numpy and scipy.
_MODULES = {
    "cluster": "core.clustering",
    "PseudoClique": "core.graph",
    "PseudoCliques": "core.graph",
    "pseudo_cliques": "core.graph",
    "Hit": "core.hits.fields",
    "fit": "core.space.fit",
    "Space": "core.space.model",
    "learn": "core.topic_set.api",
    "TopicSet": "core.topic_set.api",
    "load_space": "files",
    "load_topics": "files",
    "save_topics": "files",
    "save_space": "files",
}

if TYPE_CHECKING:
    from unbury.core.clustering import cluster
    from unbury.core.graph import PseudoClique, PseudoCliques, pseudo_cliques
    from unbury.core.hits.fields import Hit
    from unbury.core.space.fit import fit
    from unbury.core.space.model import Space
    from unbury.core.topic_set.api import TopicSet, learn
    from unbury.files import load_space, load_topics, save_space, save_topics
else:  # a type checker that saw __getattr__ would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'unbury' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"unbury.{_MODULES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return __all__
