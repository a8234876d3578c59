"""Learns spaces from an index, stores them, and refits those that have aged."""

import logging
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from unbury.core.space.fit import fit
from unbury.core.space.model import Space
from unbury.errors import InputError, UnburyError, unknown
from unbury.files import load_space
from unbury.limits import FIT_SAMPLE, MAX_HITS
from unbury.opensearch.collection import Collection
from unbury.opensearch.mappings import Json
from unbury.opensearch.reading.bodies import all_matches, ranking_part
from unbury.opensearch.reading.ranked import top_hits
from unbury.opensearch.reading.samples import sample
from unbury.opensearch.reading.scrolls import WINDOW
from unbury.opensearch.reading.searches import NO_PIPELINE
from unbury.opensearch.store import spaces
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.spaces import Manifest
from unbury.workflows.clustering import cluster_hits
from unbury.workflows.context import RunContext
from unbury.workflows.jobs.job import Job, duration
from unbury.workflows.jobs.queries import EVERYTHING, Query, without_size
from unbury.workflows.jobs.searches import query_search
from unbury.workflows.report import Found

log = logging.getLogger(__name__)

_WAIT_FOR_FIT_SECONDS = 1800
_WORSE_THAN_FRESH = 0.05  # a smaller loss of known words is not worth a refit


@dataclass(frozen=True)
class Recipe:
    """What a space is learnt from."""

    collection: Collection
    query: Query | None = None
    language: str | None = None
    dimensions: int = 256
    pipeline: str | None = None

    @property
    def name(self) -> str:
        source = self.collection
        return spaces.space_name(source.index, source.fields, self.language, self.query)


@dataclass(frozen=True)
class _JobSpace:
    space: Space
    name: str
    is_fresh: bool  # a refit would bring nothing: it is a file, or was fitted during this call


def learn(store: Store, recipe: Recipe) -> Space:
    source = recipe.collection
    log.info("Reading %s to fit a space", source.index)
    documents = _read(store, recipe)
    if not documents:
        what = "The fit query matches" if recipe.query else f"{source.index} holds"
        raise UnburyError(f"{what} no documents to fit a space on.")
    log.info("Fitting a space on %s documents", f"{len(documents):,}")
    paths = source.paths_in(documents)
    return fit(documents, language=recipe.language, fields=paths, dimensions=recipe.dimensions)


def _read(store: Store, recipe: Recipe) -> list[Json]:
    """A body that has a size, or that picks among its matches, is learnt from by its top hits."""
    if recipe.query is None:
        everything = query_search(recipe.collection, EVERYTHING, recipe.pipeline or NO_PIPELINE)
        return sample(store.client, everything, FIT_SAMPLE)
    query, size = without_size(recipe.query)
    search = query_search(recipe.collection, query, recipe.pipeline)
    if size is None and not ranking_part(search.body):
        return sample(store.client, all_matches(search), FIT_SAMPLE)
    if size is not None and not (type(size) is int and 1 <= size <= MAX_HITS):
        raise InputError(f"The fit query's size must be 1 to {MAX_HITS:,}, not {size!r}.")
    if not str(skipped := search.body.get("from", 0)).isdecimal():
        raise InputError(f"The fit query's `from` must be a number from 0 up, not {skipped!r}.")
    return top_hits(store.client, search, size or WINDOW - int(skipped))


def fit_and_store(
    store: Store, recipe: Recipe, since: datetime | None = None, lease: Lease | None = None
) -> tuple[Manifest, Space]:
    """If another run has fitted the space after `since`, that one is returned instead."""
    store.prepare()
    name = f"space:{recipe.name}"
    claim = Lease(name, lease.seconds, lease.run) if lease else Lease(name, Job.lock_seconds)
    with Lock(store, claim).held(_WAIT_FOR_FIT_SECONDS) as lock:
        stored = spaces.find_space(store, recipe.name) if since else None
        if stored and since and stored[0].fitted >= since:
            return stored
        space = learn(store, recipe)
        manifest = Manifest(
            name=recipe.name,
            index=recipe.collection.index,
            fields=recipe.collection.fields,
            language=space.language,
            query=recipe.query,
            documents=space.documents,
            terms=len(space.terms),
            dimensions=space.dimensions,
            asked_dimensions=recipe.dimensions,
            blob=spaces.write_space(lock, recipe.name, space),
            fitted=now(),
        )
        spaces.publish(lock, manifest)
    return manifest, space


def _space_for(run: RunContext, refit: bool) -> _JobSpace:
    """Returns the job's space, and fits it first if it is missing or due."""
    store, job, started = run.store, run.job, run.started
    if job.space:
        return _JobSpace(load_space(job.space), str(job.space), is_fresh=True)
    language, pipeline = job.settings.language, job.search_pipeline
    recipe = Recipe(run.collection, job.fit_query, language, pipeline=pipeline)
    if stored := spaces.find_space(store, recipe.name):
        manifest, space = stored
        fresh = manifest.fitted >= started
        aged = job.refit_after and started - manifest.fitted > duration(job.refit_after)
        if fresh or not (refit or aged):
            return _JobSpace(space, recipe.name, is_fresh=fresh)
        recipe = replace(recipe, dimensions=manifest.asked_dimensions)
    space = (
        fit_and_store(store, recipe, started, run.lease)[1] if run.lease else learn(store, recipe)
    )
    return _JobSpace(space, recipe.name, is_fresh=True)


def cluster_in_job_space(run: RunContext, job: Job) -> tuple[Found, Space | None, float | None]:
    """Clusters the run's top hits as `job` asks, and refits a space that knows too few words.

    Also returns the space, and the share of the hits' words that it knew when it was fresh.
    """
    cluster = partial(cluster_hits, job, run.collection, run.hits, to_store=True)
    known_words = run.state.known_words
    if not run.hits:
        return cluster(), None, known_words
    chosen = _space_for(run, refit=job.all and job.relearn)
    found = cluster(chosen.space, chosen.name)
    # Some hits have words that even a fresh space lacks. They must not cause a refit each run.
    least = min(job.refit_below, (1.0 if known_words is None else known_words) - _WORSE_THAN_FRESH)
    if not chosen.is_fresh and found.result.known_words < least:
        chosen = _space_for(run, refit=True)
        found = cluster(chosen.space, chosen.name)
    return found, chosen.space, found.result.known_words if chosen.is_fresh else known_words


def named_space(store: Store, name: str) -> Space:
    """Finds a space by its name, or by the name of an index that has only one."""
    of_index = spaces.list_manifests(store, name)
    if len(of_index) > 1:
        names = ", ".join(manifest.name for manifest in of_index)
        raise InputError(f"{name} has several spaces. Name one of them: {names}.")
    manifest = of_index[0] if of_index else _existing(store, name)
    if (stored := spaces.find_space(store, manifest.name)) is None:
        raise UnburyError(f"The space {manifest.name} is damaged. Fit it again.")
    return stored[1]


def _existing(store: Store, name: str) -> Manifest:
    if manifest := name and spaces.find_manifest(store, name):
        return manifest
    if names := [manifest.name for manifest in spaces.list_manifests(store)]:
        raise unknown("space", name, names)
    raise UnburyError(f"{store.spaces} holds no space.")


def delete_space(store: Store, name: str) -> None:
    manifest = _existing(store, name)
    store.prepare()
    with Lock(store, Lease(f"space:{name}", Job.lock_seconds)).held() as lock:
        spaces.remove(lock, manifest)
