"""A clustered result list, and the JSON that commands print and the aggregation index holds."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from unbury.results import Cluster, Result

Json = dict[str, Any]


@dataclass(frozen=True)
class Found:
    hits: Sequence[Json]
    fields: Sequence[str] | None  # the paths that were read
    result: Result
    ranked: int  # the hits after these are a sample, and have no rank
    space: str | None = None  # the name of the stored space or of its file
    warnings: tuple[str, ...] = ()


def describe(found: Found) -> Json:
    result = found.result
    buried = [rank for rank in result.buried_ranks if rank <= found.ranked]
    report = {
        "clusters": [_describe_cluster(found, cluster) for cluster in result.clusters],
        "buried": result.buried if len(buried) == len(result.buried) else _ids(found, buried),
        "buried_indices": _indices(found, buried),
        "buried_ranks": buried,
        "method": result.method,
        "language": result.language,
        "space": found.space,
        "hits": result.hits,
        "without_text": result.without_text,
        "truncated": result.truncated,
        "known_words": result.known_words,
        "search": result.search and asdict(result.search),
        "warnings": [*found.warnings, *_warnings(result)],
    }
    if result.buried_reasons is not None:
        reasons = (reason for reason in result.buried_reasons if reason.rank <= found.ranked)
        report["buried_reasons"] = list(map(asdict, reasons))
    return report


def cluster_documents(report: Json, **shared: object) -> list[Json]:
    """The report's clusters as documents of the aggregation index."""
    renamed = {"id": "cluster_id", "ids": "members"}
    documents = []
    for rank, cluster in enumerate(report["clusters"], 1):
        ranks = set(cluster["ranks"])
        documents.append(
            {key: report[key] for key in ("job", "index", "query")}
            | {renamed.get(key, key): value for key, value in cluster.items()}
            | {"buried_reasons": [r for r in report["buried_reasons"] if r["rank"] in ranks]}
            | {"rank": rank, **shared}
        )
    return documents


def without_explanations(report: Json) -> Json:
    kept = {key: v for key, v in report.items() if key not in ("explanation", "buried_reasons")}
    for key in kept.keys() & {"clusters", "children"}:
        kept[key] = list(map(without_explanations, kept[key]))
    return kept


def _describe_cluster(found: Found, cluster: Cluster) -> Json:
    def real(ranks: list[int]) -> list[int | None]:
        return [rank if rank <= found.ranked else None for rank in ranks]

    buried = [rank for rank in cluster.buried_ranks if rank <= found.ranked]
    id_at = dict(zip(cluster.ranks, cluster.ids, strict=True))
    described = {
        "id": cluster.id,
        "label": cluster.label,
        "size": len(cluster.ids),
        "score": round(cluster.score, 4),
        "ids": cluster.ids,
        "indices": _indices(found, cluster.ranks),
        "ranks": real(cluster.ranks),
        "core": cluster.core,
        "core_ranks": real(cluster.core_ranks),
        "buried": [id_at[rank] for rank in buried],
        "buried_ranks": buried,
        "synonyms": cluster.synonyms,
        "broader": cluster.broader,
        "children": [_describe_cluster(found, child) for child in cluster.children],
    }
    if cluster.explanation:
        described["explanation"] = asdict(cluster.explanation)
    return described


def _ids(found: Found, ranks: list[int]) -> list[str]:
    return [found.hits[rank - 1]["_id"] for rank in ranks]


def _indices(found: Found, ranks: list[int]) -> list[str | None]:
    return [found.hits[rank - 1].get("_index") for rank in ranks]


def _warnings(result: Result) -> list[str]:
    if result.search and not result.search.finished:
        return ["The graph is dense, so the search stopped at its budget with the best so far."]
    return []
