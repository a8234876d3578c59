"""What searches and runs report, and the JSON of it that commands print and the index holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

import msgspec

from unbury.results import BuriedReason, Cluster, Result

if TYPE_CHECKING:
    from unbury.opensearch.store.records import Change, JobState, Outcome, Unplaced

Json = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    """What was run."""

    job: str | None
    index: str | None
    query: str


@dataclass(frozen=True)
class Found:
    """A clustered result list, with its hits."""

    subject: Subject
    result: Result
    hits: Sequence[Json]
    fields: Sequence[str] | None  # the paths that were read
    space: str | None = None  # the name of the stored space or of its file

    def to_dict(self, explain: bool) -> Json:
        described = asdict(self.subject) | self.result.to_dict() | {"space": self.space}
        return described if explain else _unexplained(described)


class Tracked(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a job knows of a cluster beyond its hits. All but the first two come with --all."""

    first_seen: datetime
    pinned: bool
    size: int | None = None
    keywords: list[str] | None = None
    examples: list[str] | None = None
    example_indices: list[str] | None = None
    periods: dict[str, int] | None = None
    trend: str | None = None
    lift: float | None = None
    recent: int | None = None
    expected: float | None = None
    subject: Json | None = None  # of a topic: `id`, `label`, `pinned` and any `description`
    description: str | None = None  # from a namer
    precision: float | None = None  # of a category, on held-out examples
    recall: float | None = None


@dataclass(frozen=True)
class RunReport:
    """What a run recorded, or a dry run would."""

    found: Found  # under the job's lasting IDs and labels
    tracked: Mapping[str, Tracked]  # by cluster ID
    aggregation_index: str
    changes: list["Change"] = field(default_factory=list)
    tags: dict["Outcome", int] | None = None  # None if the job tags nothing
    dry_run: bool = False
    new_only: bool = False  # whether it read only the documents that had changed
    prompts: Sequence[str] | None = None  # what a dry run would have sent to the namer

    @property
    def job(self) -> str:
        return self.found.subject.job or ""

    @property
    def result(self) -> Result:
        return self.found.result

    def to_dict(self, explain: bool = False) -> Json:
        """A copy in JSON's types, as `run --json` prints it."""
        described = self.found.to_dict(explain)
        _add_tracked(described["clusters"], self.tracked)
        if self.prompts is not None:
            described["namer"] = {"calls": len(self.prompts), "prompts": [*self.prompts]}
        return described | {
            "dry_run": self.dry_run,
            "aggregation_index": self.aggregation_index,
            "changes": msgspec.to_builtins(self.changes),
            "tags": self.tags,
        }


@dataclass(frozen=True)
class Failure:
    job: str
    error: str
    busy: bool = False  # another run of the job was at work


def warned(found: Found, *warnings: str) -> Found:
    result = replace(found.result, warnings=[*found.result.warnings, *warnings])
    return replace(found, result=result)


def unplaced_warnings(unplaced: "Unplaced | None") -> list[str]:
    if not (unplaced and unplaced.has_jumped):
        return []
    return [
        f"{unplaced.arrivals:.0%} of the new documents fit no topic, against {unplaced.usual:.0%} "
        "when the topics were learnt. Check their text and language, or run with --relearn."
    ]


def cluster_documents(
    state: "JobState",
    clusters: Sequence[Cluster],
    tracked: Mapping[str, Tracked],
    reasons: Sequence[BuriedReason],
    updated: datetime,
) -> list[Json]:
    """Returns the clusters as the aggregation index holds them."""
    renamed = {"id": "cluster_id", "ids": "members"}
    _add_tracked(described := [cluster.to_dict() for cluster in clusters], tracked)
    return [
        {"job": state.job, "index": state.index, "query": state.query}
        | {renamed.get(key, key): value for key, value in cluster.items()}
        | {"buried_reasons": [asdict(r) for r in reasons if r.rank in cluster["buried_ranks"]]}
        | {"rank": rank, "updated": updated}
        for rank, cluster in enumerate(described, 1)
    ]


def both_levels(clusters: Sequence[Cluster]) -> Iterator[Cluster]:
    for cluster in clusters:
        yield cluster
        yield from cluster.children


def _add_tracked(clusters: list[Json], tracked: Mapping[str, Tracked]) -> None:
    for cluster in clusters:
        cluster |= msgspec.to_builtins(tracked.get(cluster["id"], {}))
        _add_tracked(cluster["children"], tracked)


def _unexplained(described: Json) -> Json:
    kept = {key: v for key, v in described.items() if key not in ("explanation", "buried_reasons")}
    for key in kept.keys() & {"clusters", "children"}:
        kept[key] = list(map(_unexplained, kept[key]))
    return kept
