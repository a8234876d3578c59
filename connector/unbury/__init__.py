"""Group ranked search hits into named topics, and surface the buried ones."""

from importlib import import_module
from typing import TYPE_CHECKING

from unbury.errors import InputError, UnburyError
from unbury.results import (
    BuriedReason,
    Cluster,
    CountedTopic,
    Explanation,
    Result,
    SearchEffort,
    TopicCounts,
)
from unbury.settings import Method, Options, Settings, TermWeighting, TopicOptions, Weighting
from unbury.topics import Category, Topic

__all__ = [
    "BuriedReason",
    "Category",
    "Change",
    "Cluster",
    "Corrections",
    "CountedTopic",
    "Explanation",
    "Forgotten",
    "Found",
    "Hit",
    "InputError",
    "Method",
    "Options",
    "PseudoClique",
    "PseudoCliques",
    "Result",
    "RunOptions",
    "RunReport",
    "SearchEffort",
    "SearchFields",
    "SearchOptions",
    "Settings",
    "Space",
    "Subject",
    "TermWeighting",
    "Topic",
    "TopicCounts",
    "TopicOptions",
    "TopicSet",
    "Tracked",
    "UnburyError",
    "Weighting",
    "__version__",
    "cluster",
    "count_topics",
    "fit",
    "fit_index",
    "forget",
    "learn",
    "load_space",
    "load_topics",
    "pseudo_cliques",
    "run",
    "save_space",
    "save_topics",
    "search",
    "stored_space",
    "stored_topics",
]

__version__ = "0.2.0"

# Imported on first use, so that `unbury --help` does not wait for numpy and scipy.
_MODULES = {
    "cluster": "core.clustering",
    "PseudoClique": "core.graph",
    "PseudoCliques": "core.graph",
    "pseudo_cliques": "core.graph",
    "SearchFields": "core.filters.dsl",
    "Hit": "core.hits.fields",
    "fit": "core.space.fit",
    "Space": "core.space.model",
    "learn": "core.topic_set.api",
    "TopicSet": "core.topic_set.api",
    "load_space": "files",
    "load_topics": "files",
    "save_topics": "files",
    "save_space": "files",
    "count_topics": "api",
    "Corrections": "api",
    "fit_index": "api",
    "forget": "api",
    "run": "api",
    "search": "api",
    "stored_space": "api",
    "stored_topics": "api",
    "RunOptions": "api",
    "SearchOptions": "api",
    "Found": "workflows.report",
    "RunReport": "workflows.report",
    "Subject": "workflows.report",
    "Tracked": "workflows.report",
    "Forgotten": "workflows.upkeep",
    "Change": "opensearch.store.records",
}

if TYPE_CHECKING:
    from unbury.api import (
        Corrections,
        RunOptions,
        SearchOptions,
        count_topics,
        fit_index,
        forget,
        run,
        search,
        stored_space,
        stored_topics,
    )
    from unbury.core.clustering import cluster
    from unbury.core.filters.dsl import SearchFields
    from unbury.core.graph import PseudoClique, PseudoCliques, pseudo_cliques
    from unbury.core.hits.fields import Hit
    from unbury.core.space.fit import fit
    from unbury.core.space.model import Space
    from unbury.core.topic_set.api import TopicSet, learn
    from unbury.files import load_space, load_topics, save_space, save_topics
    from unbury.opensearch.store.records import Change
    from unbury.workflows.report import Found, RunReport, Subject, Tracked
    from unbury.workflows.upkeep import Forgotten
else:  # a type checker that saw __getattr__ would accept any name

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'unbury' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"unbury.{_MODULES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return __all__
