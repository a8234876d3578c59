"""Runs the web page's search."""

from collections.abc import Mapping
from time import perf_counter

from unbury.core.clustering import cluster
from unbury.core.text.language import named
from unbury.errors import InputError
from unbury.opensearch.collection import Json, open_collection
from unbury.opensearch.reading import top_hits
from unbury.web.engine import Caller, checked_index
from unbury.web.options import Options
from unbury.web.view import view_data


def search_view(caller: Caller, params: Mapping[str, str], options: Options) -> Json:
    index, words = params.get("index", "").strip(), params.get("q", "").strip()
    size = options.checked_size(params.get("size", min(200, options.max_size)))
    if not index or not words or size < 1:
        raise InputError("Give an index, words to search for, and a size of 1 or more.")
    settings = {**options.settings, "explain": True}
    if "method" in params:
        settings["method"] = params["method"]
    language = settings.get("language")

    collection = open_collection(caller.client, checked_index(index), options.fields)
    body = {"query": collection.match(words), "_source": collection.paths}
    hits = top_hits(caller.client, index, body, size)
    fields = collection.paths_in(hits)
    space = caller.space(index, collection.fields, language and named(language)) if hits else None
    started = perf_counter()
    result = cluster(hits, query=words, space=space, fields=fields, **settings)
    took = f"grouped in {1000 * (perf_counter() - started):,.0f} ms"

    view = view_data(result, hits, query=words, fields=fields)
    origin = f"stored space of {space.documents:,} documents" if space else "no stored space"
    return view | {"notes": [*view["notes"], origin, took]}
