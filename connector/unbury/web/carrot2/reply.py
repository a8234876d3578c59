"""Answers `_search_with_clusters`: searches, clusters each language, and adds the clusters."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import count
from time import perf_counter

from unbury.core.clustering import cluster
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import find
from unbury.core.space.model import Space
from unbury.core.text.language import named
from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.searches import MATCH_ALL, Search
from unbury.results import BURIED_AFTER, Cluster, Result
from unbury.web.carrot2.attributes import read_attributes
from unbury.web.carrot2.request import ALGORITHMS, ClusteringRequest
from unbury.web.carrot2.schema import Info
from unbury.web.engine import Caller
from unbury.web.options import Options
from unbury.web.queue import in_turn, stop_if_abandoned
from unbury.workflows.filters import tried, with_counts
from unbury.workflows.jobs.queries import parse_query

_SHAPING = ("size", "from", "typed_keys", "timeout")  # parameters that a count must not have
_ADDRESSING = ("routing", "preference", "ignore_unavailable", "expand_wildcards")  # of shards
_UNGROUPED = "Ungrouped documents"


@dataclass(frozen=True)
class _Part:
    """The hits of one language, clustered."""

    ranks: list[int]  # among all the hits
    result: Result
    space: Space | None

    def overall(self, rank: int) -> int:
        return self.ranks[rank - 1]


def search_with_clusters(
    caller: Caller, index: str, request: ClusteringRequest, params: dict[str, str], options: Options
) -> Json:
    started = perf_counter()
    settings, ignored = read_attributes(request.attributes, options.settings)
    if request.algorithm:
        settings["method"] = request.method
    language = request.language or settings["language"]
    language = language and named(language)
    for size in (params.get("size"), request.search_request.get("size")):
        options.checked_size(0 if size is None else size)

    reply = caller.search(index, params, request.search_request or None)
    hits = reply["hits"]["hits"]
    searched = perf_counter()

    specs = request.field_mapping
    fields = [spec.partition(".")[2] for spec in (*specs["title"], *specs["content"])]
    vectors = options.vector_field if request.vector_field is None else request.vector_field
    addressing = tuple(each for each in params.items() if each[0] in _ADDRESSING)
    trial = Search(index or "_all", {}, params=addressing)

    parts = []
    for name, ranks in _by_language(hits, specs["language"], language).items():
        stop_if_abandoned()
        space = caller.space(index, fields, name) if fields else None
        own = [hits[rank - 1] for rank in ranks]
        chosen: Json = settings | {"language": name, "fields": ("title", "text")}
        chosen["search_fields"] = caller.search_fields(index, fields)
        chosen["vectors"] = read_embeddings(own, vectors or None)
        documents = [_document(hit, specs) for hit in own]
        with in_turn(len(own)):
            result = cluster(documents, query=request.query_hint, space=space, **chosen)
        result = replace(result, clusters=tried(result.clusters, own, caller.client, trial))
        if request.count:
            result = with_counts(result, caller.client, _to_count(index, request, params))
        parts.append(_Part(ranks, result, space))
    added = {"clusters": _clusters(parts, hits, request.create_ungrouped), **_buried(parts)}
    finished = perf_counter()

    info: Info = {
        "algorithm": next(name for name, ran in ALGORITHMS.items() if ran == settings["method"]),
        "search-millis": f"{1000 * (searched - started):.0f}",
        "clustering-millis": f"{1000 * (finished - searched):.0f}",
        "total-millis": f"{1000 * (finished - started):.0f}",
        "max-hits": "" if request.max_hits is None else str(request.max_hits),
        "languages": ", ".join(part.result.language.title() for part in parts),
        "space": ", ".join(part.space.checksum for part in parts if part.space),
        "ignored-attributes": ", ".join(ignored),
    }
    reply["hits"]["hits"] = hits[: request.max_hits]
    return reply | added | {"info": info}


def _to_count(index: str, request: ClusteringRequest, params: dict[str, str]) -> Search:
    if "terminate_after" in params:
        raise InputError("terminate_after cannot go with count, whose counts would be partial.")
    body = parse_query({"query": MATCH_ALL} | request.search_request)
    assert isinstance(body, dict)
    kept = tuple(each for each in params.items() if each[0] not in _SHAPING)
    return Search(index or "_all", body, params=kept)


def _document(hit: Json, specs: Mapping[str, Sequence[str]]) -> Json:
    document = {"id": hit.get("_id"), "_index": hit.get("_index"), "score": hit.get("_score")}
    for field, role in (("title", "title"), ("text", "content")):
        values = _values(hit, specs[role])
        document[field] = values[0] if len(values) == 1 else values  # a string is read faster
    return document


def _values(hit: Json, specs: Sequence[str]) -> list[str]:
    found: list[str] = []
    for spec in specs:
        kind, _, path = spec.partition(".")
        if kind != "_source":
            found += _strings(hit.get(kind, {}).get(path, [])[: 1 if kind == "fields" else None])
        elif "." not in path and type(value := hit.get(kind, {}).get(path)) is str:
            found.append(value)  # the usual case, which needs no walk
        else:
            found += _strings(list(find(hit.get(kind), path)))
    return found


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
    elif value is not None:
        yield value if isinstance(value, str) else json.dumps(value)


def _by_language(
    hits: Sequence[Json], specs: Sequence[str], default: str | None
) -> dict[str | None, list[int]]:
    """Groups ranks by language. None stands for the space's language or the detected one."""
    if not specs:
        return {default: list(range(1, len(hits) + 1))} if hits else {}
    ranks: dict[str | None, list[int]] = {}
    for rank, hit in enumerate(hits, 1):
        given = [name for name in _values(hit, specs) if name]
        with suppress(InputError):  # a hit in an unknown language stays unclustered
            language = named(given[-1]) if given else default or "english"
            ranks.setdefault(language, []).append(rank)
    return ranks


def _clusters(parts: Sequence[_Part], hits: Sequence[Json], ungrouped: bool) -> list[Json]:
    ids = count(1)
    # By rank, which counts from 1.
    names, indices = ([None, *(hit.get(key) for hit in hits)] for key in ("_id", "_index"))
    several_indices = len(set(indices[1:])) > 1

    def entry(label: str, score: float, ranks: list[int]) -> Json:
        lists = {
            "documents": [names[rank] for rank in ranks],
            "ranks": ranks,
            "indices": several_indices and [indices[rank] for rank in ranks],
        }
        return {
            "id": next(ids),
            "score": score,
            "label": label,
            "phrases": [label],
            **_nonempty(lists),
        }

    def topic(found: Cluster, part: _Part) -> Json:
        own = entry(found.label, float(found.score), [*map(part.overall, found.ranks)])
        extras = {
            "clusters": [topic(child, part) for child in found.children],
            "core": found.core,
            "filter": found.filter,
            "count": found.count,
            "synonyms": found.synonyms,
            "broader": found.broader,
            "explanation": found.explanation and asdict(found.explanation),
        }
        return own | {"coverage": found.coverage} | _nonempty(extras)

    clusters = [topic(found, part) for part in parts for found in part.result.clusters]
    if sum(bool(part.result.clusters) for part in parts) > 1:
        clusters.sort(key=lambda found: -len(found["ranks"]))
    if ungrouped:
        grouped = {rank for found in clusters for rank in found["ranks"]}
        rest = [rank for rank in range(1, len(hits) + 1) if rank not in grouped]
        clusters.append(entry(_UNGROUPED, 0.0, rest) | {"other_topics": True})
    return clusters


def _nonempty(values: Json) -> Json:
    return {key: value for key, value in values.items() if value}


def _buried(parts: Sequence[_Part]) -> Json:
    """Lists the buried hits of each language that has a hit near the top."""
    leading = [part for part in parts if part.ranks[0] <= BURIED_AFTER]
    reasons = [
        asdict(why) | {"rank": part.overall(why.rank), "like_rank": part.overall(why.like_rank)}
        for part in leading
        for why in part.result.buried_reasons or ()
    ]
    return {"buried": [key for p in leading for key in p.result.buried], "buried_reasons": reasons}
