"""Reports as people read them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from unbury.cli.terminal import say, say_table
from unbury.workflows.report import Found, Json

_RANKS_SHOWN = 5
_BURIED_SHOWN = 5
_TAG_WORDS = {
    "unsafe_numbers": "skipped (an update would alter their numbers)",
    "deleted": "deleted meanwhile",
    "busy": "too busy to update",
}


def show_clusters(report: Json, found: Found | None = None) -> None:
    """Titles are shown if the hits are at hand."""
    if report["clusters"]:
        rows = [row for cluster in report["clusters"] for row in _rows(cluster, found)]
        say_table(("ID", "HITS", "LABEL", "CORE RANKS", "BURIED RANKS"), rows)
        say()
    if report["buried"]:
        reasons = {reason["rank"]: reason for reason in report.get("buried_reasons", ())}
        lines = []
        for rank, key in zip(
            report["buried_ranks"][:_BURIED_SHOWN], report["buried"], strict=False
        ):
            lines.append(f"  {_hit(rank, found) or f'#{rank} {key}'}")
            if reason := reasons.get(rank):
                lines.append(f"      like #{reason['like_rank']}: {', '.join(reason['words'])}")
        say_table(("Buried hits that belong with the top ones:",), lines)
        say()
    say(_summary(report))


def run_summary(report: Json) -> str:
    """What a run wrote, or would write, in one line."""
    verb = "Would write" if report["dry_run"] else "Wrote"
    line = f"{verb} {counted(len(report['clusters']), 'cluster')} to {report['aggregation_index']}"
    line += f" as job {report['job']} ({changes_summary(report['changes'])})."
    if (tags := report["tags"]) is not None:
        parts = [f"{n:,} {_TAG_WORDS.get(outcome, outcome)}" for outcome, n in tags.items() if n]
        planned = ", as planned" if report["dry_run"] else ""
        line += f" Documents{planned}: {', '.join(parts) or 'none to tag'}."
    return line


def changes_summary(changes: Sequence[Json]) -> str:
    kinds = Counter(change["kind"] for change in changes)
    return ", ".join(f"{n} {kind}" for kind, n in kinds.items()) or "no change"


def show_jobs(jobs: Sequence[Json]) -> None:
    rows: list[Sequence[object] | str] = []
    for job in jobs:
        last = job["runs"][0]
        outcome = last["outcome"] + (", STALE" if job["stale"] else "")
        if slices := job["slices"]:
            outcome += f", {slices['done']} of {slices['of']} slices"
        when = ago(last["started"]), outcome, ago(job["last_success"])
        rows.append((job["job"], *when, len(job["clusters"]), changes_summary(job["changes"])))
        rows.append(f"    {job['index']}: {job['query']}")
        if last["error"]:
            rows.append(f"    {last['error']}")
        if sum(run["outcome"] == "ok" for run in job["runs"]) > 1 and len(jobs) > 1:
            rows += (f"    {_change(change)}" for change in job["changes"][:5])
    say_table(("JOB", "LAST RUN", "OUTCOME", "LAST SUCCESS", "CLUSTERS", "CHANGES"), rows)


def show_topics(job: Json) -> None:
    say()
    say_table(
        ("ID", "HITS", "LABEL"),
        [(c["id"], c["size"], c["label"] + " (pinned)" * c["pinned"]) for c in job["clusters"]],
    )
    if job["changes"]:
        say("", *map(_change, job["changes"]))


def ago(moment: str | None) -> str:
    if moment is None:
        return "never"
    seconds = (datetime.now(UTC) - datetime.fromisoformat(moment)).total_seconds()
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return f"{max(seconds, 0):.0f} s ago"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _rows(cluster: Json, found: Found | None, depth: int = 0) -> Iterator[Sequence[object] | str]:
    label = "  " * (depth - 1) + "- " * bool(depth) + cluster["label"]
    label += f" ({cluster['broader']})" if cluster["broader"] else ""
    core = [rank for rank in cluster["core_ranks"] if rank]
    yield cluster["id"], cluster["size"], label, _ranks(core), _ranks(cluster["buried_ranks"])
    notes = []
    if not cluster["children"]:
        best = dict.fromkeys(filter(None, cluster["ranks"][:1] + cluster["buried_ranks"][:1]))
        notes += [_hit(rank, found) for rank in best]
    if why := cluster.get("explanation"):
        shared = [f"{phrase} ({holders})" for phrase, holders in why["phrases"].items()]
        parts = {"shared": shared, "synonyms": cluster["synonyms"], "WordNet": why["wordnet"]}
        notes += [f"{name}: {', '.join(items)}" for name, items in parts.items() if items]
    yield from (" " * (len(cluster["id"]) + 10 + 2 * depth) + note for note in notes if note)
    for child in cluster["children"]:
        yield from _rows(child, found, depth + 1)


def _hit(rank: int, found: Found | None) -> str:
    from unbury.core.hits.display import title_of

    return f"#{rank} {title_of(found.hits[rank - 1], found.fields)}" if found else ""


def _ranks(ranks: Sequence[int]) -> str:
    more = len(ranks) - _RANKS_SHOWN
    return " ".join(map(str, ranks[:_RANKS_SHOWN])) + (f" +{more}" if more > 0 else "")


def _summary(report: Json) -> str:
    space = f"space {report['space']}" if report["space"] else "a space fitted on the hits"
    line = f"{counted(len(report['clusters']), 'cluster')} from {counted(report['hits'], 'hit')}"
    line += f" ({report['method']}, {report['language']}, {space})." if report["hits"] else "."
    if report["without_text"]:
        line += f" {counted(report['without_text'], 'hit')} had no text."
    if report["truncated"]:
        line += f" {counted(report['truncated'], 'long hit')} read only in part."
    return line


def _change(change: Json) -> str:
    line = f"{change['kind']:8}{change['id']}  {change['label']} ({change['size']:,})"
    if "into" in change:
        return f"{line} into {change['into']}"
    return f"{line}, was {change['was']}" if "was" in change else line
