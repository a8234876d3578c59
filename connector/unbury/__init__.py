"""Group ranked search hits into named topics, and surface the buried ones."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.2.0"

if TYPE_CHECKING:
    from unbury.api import (
        Corrections as Corrections,
        RunOptions as RunOptions,
        SearchOptions as SearchOptions,
        count_topics as count_topics,
        fit_index as fit_index,
        forget as forget,
        run as run,
        search as search,
        stored_space as stored_space,
        stored_topics as stored_topics,
    )
    from unbury.core.clustering import cluster as cluster
    from unbury.core.filters.dsl import SearchFields as SearchFields
    from unbury.core.graph import (
        PseudoClique as PseudoClique,
        PseudoCliques as PseudoCliques,
        pseudo_cliques as pseudo_cliques,
    )
    from unbury.core.hits.fields import Hit as Hit
    from unbury.core.space.fit import fit as fit
    from unbury.core.space.model import Space as Space
    from unbury.core.topic_set.api import TopicSet as TopicSet, learn as learn
    from unbury.errors import InputError as InputError, UnburyError as UnburyError
    from unbury.files import (
        load_space as load_space,
        load_topics as load_topics,
        save_space as save_space,
        save_topics as save_topics,
    )
    from unbury.opensearch.store.records import Change as Change
    from unbury.results import (
        BuriedReason as BuriedReason,
        Cluster as Cluster,
        CountedTopic as CountedTopic,
        Explanation as Explanation,
        Result as Result,
        SearchEffort as SearchEffort,
        TopicCounts as TopicCounts,
    )
    from unbury.settings import (
        Method as Method,
        Options as Options,
        Settings as Settings,
        TermWeighting as TermWeighting,
        TopicOptions as TopicOptions,
        Weighting as Weighting,
    )
    from unbury.topics import Category as Category, Topic as Topic
    from unbury.workflows.report import (
        Found as Found,
        RunReport as RunReport,
        Subject as Subject,
        Tracked as Tracked,
    )
    from unbury.workflows.upkeep import Forgotten as Forgotten
else:  # imported on first use, so that `unbury --help` does not wait for numpy and scipy
    _EXPORTS = {
        "api": "Corrections RunOptions SearchOptions count_topics fit_index "
        "forget run search stored_space stored_topics",
        "core.clustering": "cluster",
        "core.filters.dsl": "SearchFields",
        "core.graph": "PseudoClique PseudoCliques pseudo_cliques",
        "core.hits.fields": "Hit",
        "core.space.fit": "fit",
        "core.space.model": "Space",
        "core.topic_set.api": "TopicSet learn",
        "errors": "InputError UnburyError",
        "files": "load_space load_topics save_space save_topics",
        "opensearch.store.records": "Change",
        "results": "BuriedReason Cluster CountedTopic Explanation Result SearchEffort TopicCounts",
        "settings": "Method Options Settings TermWeighting TopicOptions Weighting",
        "topics": "Category Topic",
        "workflows.report": "Found RunReport Subject Tracked",
        "workflows.upkeep": "Forgotten",
    }
    _MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}
    __all__ = [*_MODULES, "__version__"]

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'unbury' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"unbury.{_MODULES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
