"""Prints clusters, runs and jobs as tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from rich.cells import cell_len

from unbury.cli.terminal import as_cell, line_width, say, say_table
from unbury.results import Cluster
from unbury.strips import text_axis, text_strip
from unbury.workflows.jobs.job import Job
from unbury.workflows.report import Found, RunReport, Tracked

if TYPE_CHECKING:
    from unbury.opensearch.store.records import Change
    from unbury.workflows.overview import ListedTopic
    from unbury.workflows.upkeep import ClusterStatus, JobStatus

STRIP_WIDTH = 44
_LEAST_STRIP_WIDTH = 16
_RANKS_SHOWN = 5
_BURIED_SHOWN = 5
_RARE_SHOWN = 20
_TOPICS_SHOWN = 30
_TAG_WORDS = {
    "unsafe_numbers": "skipped (an update would alter their numbers)",
    "deleted": "deleted meanwhile",
    "edited": "edited meanwhile",
    "busy": "too busy to update",
}


def show_clusters(found: Found, explain: bool, details: bool, with_ids: bool = False) -> None:
    result = found.result
    if result.clusters and not details:
        _show_strips(found, explain, with_ids)
        say()
    elif result.clusters:
        rows = [row for cluster in result.clusters for row in _rows(cluster, found, explain)]
        say_table(("ID", "HITS", "LABEL", "CORE RANKS", "BURIED RANKS"), rows)
        say()
    if result.rare:
        lines = _first_of([_hit(rank, found) for rank in result.rare_ranks], _RARE_SHOWN)
        say_table(("Rare lines:",), [f"  {line}" for line in lines])
        say()
    if result.buried:
        reasons = {reason.rank: reason for reason in result.buried_reasons or ()}
        lines = []
        for rank in result.buried_ranks[:_BURIED_SHOWN]:
            lines.append(f"  {_hit(rank, found)}")
            if explain and (reason := reasons.get(rank)):
                lines.append(f"      like #{reason.like_rank}: {', '.join(reason.words)}")
        say_table(("Buried hits that belong with the top ones:",), lines)
        say()
    say(_summary(found))


def _show_strips(found: Found, explain: bool, with_ids: bool) -> None:
    """Prints a row for each topic, with its best title below."""
    result = found.result
    table: list[list[object]] = [["ID", "HITS", "LABEL"]]
    table += ([each.id, len(each.ranks), named(each)] for each in result.clusters)
    ranks = [each.ranks for each in result.clusters]
    notes = [[_hit(each.ranks[0], found), *_why(each) * explain] for each in result.clusters]
    if unplaced := result.unplaced_ranks:
        table.append(["", len(unplaced), "(in no topic)"])
        ranks.append(unplaced)
        notes.append([])
    if result.clusters[0].count is not None:
        counts = ["ALL", *(each.count for each in result.clusters), ""]
        table = [[*row[:2], count, *row[2:]] for row, count in zip(table, counts, strict=False)]
    heading, *rows = table = [row[not with_ids :] for row in table]
    widths = [max(cell_len(as_cell(c)) for c in column) + 2 for column in zip(*table, strict=True)]
    room = line_width() - sum(widths)
    width = max(_LEAST_STRIP_WIDTH, min(STRIP_WIDTH, room))
    lines: list[Sequence[object] | str] = []
    for row, members, below in zip(rows, ranks, notes, strict=True):
        lines.append([*row, text_strip(members, result.hits, width)])
        lines += (" " * (sum(widths[:-1]) + 2) + note for note in below)
    say_table([*map(str, heading), text_axis(result.hits, width)], lines)


def show_run(report: RunReport, job: Job, details: bool) -> None:
    """Prints a result list's clusters, or with --all the largest topics."""
    if not job.all:
        return show_clusters(report.found, job.settings.explain, details, with_ids=True)
    result, tracked = report.found.result, report.tracked
    if largest := result.clusters[:_TOPICS_SHOWN]:
        header = ("ID", "IN SAMPLE" if report.dry_run else "DOCUMENTS", "SUB-TOPICS", "LABEL")
        say_table(header, [(c.id, tracked[c.id].size, len(c.children), named(c)) for c in largest])
        say()
    for cluster in result.clusters:
        if figures := measured(tracked[cluster.id]):
            say(f"Category {cluster.label}{figures}")
    line = f"{counted(len(result.clusters), 'topic')} in {counted(result.hits, 'document')}"
    line += f"{trends_summary(tracked[c.id].trend for c in result.clusters)}."
    say(line if report.dry_run else f"{line} `unbury topics` lists them all, with examples.")


def run_summary(report: RunReport) -> str:
    """Says in one line what a run wrote, or would write."""
    verb = "Would write" if report.dry_run else "Wrote"
    clusters = counted(len(report.found.result.clusters), "cluster")
    line = f"{verb} {clusters} to {report.aggregation_index}"
    line += f" as job {report.job} ({_changes_summary(report.changes)})."
    if (tags := report.tags) is not None:
        parts = [f"{n:,} {_TAG_WORDS.get(outcome, outcome)}" for outcome, n in tags.items() if n]
        planned = ", as planned" if report.dry_run else ""
        line += f" Documents{planned}: {', '.join(parts) or 'none to tag'}."
    return line


def prompt_lines(report: RunReport) -> Iterator[str]:
    if (prompts := report.prompts) is not None:
        yield f"Would make {counted(len(prompts), 'call')} to the namer."
    if prompts:
        yield from ("The first prompt:", *(f"    {line}" for line in prompts[0].splitlines()))


def show_jobs(jobs: Sequence["JobStatus"]) -> None:
    rows: list[Sequence[object] | str] = []
    for job in jobs:
        last = job.runs[0]
        outcome: str = "forgotten, but for closed indices" if job.forgotten else last.outcome
        outcome += f", {job.left_out:,} LEFT OUT" * bool(job.left_out) + ", STALE" * job.stale
        if job.slices:
            outcome += f", {job.slices['done']} of {job.slices['of']} slices"
        when = ago(last.started), outcome, ago(job.last_success)
        rows.append((job.job, *when, len(job.clusters), _changes_summary(job.changes)))
        rows.append(f"    {job.index}: {job.query}" + f" ({taught(job.model)})" * bool(job.model))
        if last.error:
            rows.append(f"    {last.error}")
        rows += (f"    {warning}" for warning in job.warnings)
        if sum(run.outcome == "ok" for run in job.runs) > 1 and len(jobs) > 1:
            rows += (f"    {_change(change)}" for change in _resized_last(job.changes)[:5])
    say_table(("JOB", "LAST RUN", "OUTCOME", "LAST SUCCESS", "CLUSTERS", "CHANGES"), rows)


def show_topics(job: "JobStatus") -> None:
    say()
    rows = [(c.id, c.size, trend_of(c), c.label + " (pinned)" * c.pinned) for c in job.clusters]
    say_table(("ID", "SIZE", "TREND" if job.trends else "", "LABEL"), rows)
    if job.changes:
        say("", *_first_of([*map(_change, _resized_last(job.changes))], _TOPICS_SHOWN))


def trend_of(topic: "ClusterStatus | ListedTopic") -> str:
    return f"rising {topic.lift:.1f}x" if topic.trend == "rising" else topic.trend or ""


def trends_summary(trends: Iterable[str | None]) -> str:
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(filter(None, trends)).items())
    return kinds and f" ({kinds})"


def ago(moment: datetime | None) -> str:
    if moment is None:
        return "never"
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit} ago"
    return f"{max(seconds, 0):.0f} s ago"


def taught(model: str | None) -> str:
    return f"taught by {model}" if model else "untaught"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def named(cluster: "Cluster | ListedTopic") -> str:
    return f"{cluster.label} ({cluster.broader})" if cluster.broader else cluster.label


def measured(topic: "Tracked | ListedTopic") -> str:
    """Says how well a category does on held-out examples, if that is known."""
    figures = {"precision": topic.precision, "recall": topic.recall}
    known = ", ".join(f"{name} {n:.0%}" for name, n in figures.items() if n is not None)
    return known and f" ({known})"


def _rows(
    cluster: Cluster, found: Found, explain: bool, depth: int = 0
) -> Iterator[Sequence[object] | str]:
    label = "  " * (depth - 1) + "- " * bool(depth) + named(cluster)
    ranks = _ranks(cluster.core_ranks), _ranks(cluster.buried_ranks)
    yield cluster.id, len(cluster.ids), label, *ranks
    notes = []
    if not cluster.children:
        best = dict.fromkeys(cluster.ranks[:1] + cluster.buried_ranks[:1])
        notes += [_hit(rank, found) for rank in best]
    notes += _why(cluster) * explain
    if cluster.count is not None:
        notes.append(f"{cluster.count:,} among all the matches")
    yield from (" " * (len(cluster.id) + 10 + 2 * depth) + note for note in notes)
    for child in cluster.children:
        yield from _rows(child, found, explain, depth + 1)


def _why(cluster: Cluster) -> list[str]:
    if not (why := cluster.explanation):
        return []
    shared = [f"{phrase} ({hits})" for phrase, hits in why.phrases.items()]
    parts = {"shared": shared, "synonyms": cluster.synonyms, "WordNet": why.wordnet}
    return [f"{name}: {', '.join(items)}" for name, items in parts.items() if items]


def _hit(rank: int, found: Found) -> str:
    from unbury.core.hits.display import title_of

    return f"#{rank} {title_of(found.hits[rank - 1], found.fields)}"


def _ranks(ranks: Sequence[int]) -> str:
    more = len(ranks) - _RANKS_SHOWN
    return " ".join(map(str, ranks[:_RANKS_SHOWN])) + (f" +{more}" if more > 0 else "")


def _summary(found: Found) -> str:
    result = found.result
    space = f"space {found.space}" if found.space else "a space fitted on the hits"
    line = f"{counted(len(result.clusters), 'cluster')} from {counted(result.hits, 'hit')}"
    line += f" ({result.method}, {result.language}, {space})." if result.hits else "."
    if result.clusters and (unplaced := len(result.unplaced_ranks)):
        line += f" {counted(unplaced, 'hit')} in no topic."
    if result.without_text:
        line += f" {counted(result.without_text, 'hit')} had no text."
    if result.truncated:
        line += f" {counted(result.truncated, 'long hit')} read only in part."
    return line


def _first_of(lines: list[str], most: int) -> list[str]:
    more = len(lines) - most
    return [*lines[:most], f"and {more:,} more, which --json lists"] if more > 0 else lines


def _resized_last(changes: Sequence["Change"]) -> list["Change"]:
    """In a growing index nearly every topic grows, which must not bury the other changes."""
    return sorted(changes, key=lambda change: change.kind in ("grown", "shrunk"))


def _changes_summary(changes: Sequence["Change"]) -> str:
    kinds = Counter(change.kind for change in changes)
    return ", ".join(f"{n} {kind}" for kind, n in kinds.items()) or "no change"


def _change(change: "Change") -> str:
    line = f"{change.kind:8}{change.id}  {change.label} ({change.size:,})"
    if change.into:
        return f"{line} into {change.into}"
    return line if change.was is None else f"{line}, was {change.was}"
