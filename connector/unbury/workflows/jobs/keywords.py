"""A job's options as keyword arguments, so that editors and type checkers know them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from unbury.settings import Options
from unbury.topics import Namer
from unbury.workflows.jobs.job import Period, Teaching


class SearchOptions(Options, total=False):
    """What to read, and how to cluster it. docs/commands.md explains each."""

    fields: Sequence[str]
    size: int
    vector_field: str | None
    search_pipeline: str | None
    fit_query: str | Mapping[str, Any] | None


class RunOptions(SearchOptions, total=False):
    """The same, and what to write."""

    space: str | Path | None
    model: Teaching | Path | None
    refit_after: str | None
    refit_below: float
    tag_documents: bool
    tag_field: str
    adopt_tags: bool
    all: bool
    topics: str | Path | None
    relearn: bool
    new_only: bool
    categories: list[dict[str, Any]]
    category_field: str | None
    time_field: str | None
    period: Period | None
    notify: str | None
    namer: Namer | None
    namer_url: str | None
    namer_model: str | None
    namer_language: str | None
    keep_tags: bool
    slice_size: int
    allow_empty: bool
    writes_per_second: float | None
    lock_seconds: float
