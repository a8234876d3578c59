"""Learns spaces from an index, stores them, and refits those that have aged."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import NamedTuple, Self

from unbury.core.space.fit import UNTAUGHT_LANGUAGES, fit
from unbury.core.space.model import Space
from unbury.core.teaching.teachers import AUTO, NONE, load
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
from unbury.opensearch.store.blobs import write_blob
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.spaces import Manifest
from unbury.workflows.clustering import cluster_hits
from unbury.workflows.context import FitDue, RunContext
from unbury.workflows.jobs.job import Job, Teaching, digest, duration
from unbury.workflows.jobs.queries import EVERYTHING, Query, without_size
from unbury.workflows.report import Found

log = logging.getLogger(__name__)

FIELD, _FUNCTION = "field:", "function:"  # how a teacher that is no model is written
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
    model: Teaching = AUTO
    has_own_model: bool = False  # so it is stored apart from the index's usual space
    replaces_taught: bool = False

    @classmethod
    def of(cls, job: Job, collection: Collection, dimensions: int = 256) -> Self:
        language, pipeline = job.settings.language, job.search_pipeline
        return cls(collection, job.fit_query, language, dimensions, pipeline, job.model)

    @property
    def name(self) -> str:
        source = self.collection
        name = spaces.space_name(source.index, source.fields, self.language, self.query)
        return digest(name, self.asked_model)[:12] if self.has_own_model else name

    @property
    def asked_model(self) -> str:
        return _model_name(self.model)


def _model_name(model: Teaching) -> str:
    if isinstance(model, str):
        return model
    return _FUNCTION + getattr(model, "__name__", type(model).__name__)


class JobSpace(NamedTuple):
    space: Space
    name: str
    is_fresh: bool  # a refit would bring nothing: it is a file, or was fitted during this call


def learn(store: Store, recipe: Recipe, warn: Callable[[str], object] = log.warning) -> Space:
    source, asked, model, vectors = recipe.collection, recipe.asked_model, recipe.model, None
    if asked.startswith(FIELD):
        model, vectors = NONE, asked.removeprefix(FIELD)
    elif isinstance(model, str) and model.startswith(_FUNCTION):
        raise UnburyError(f"Only Python can pass the function {model.removeprefix(_FUNCTION)}.")
    elif isinstance(model, str) and model not in (AUTO, NONE):
        log.info("Loading %s", model)
        load(model)  # to fail before the documents are read
    log.info("Reading %s to fit a space", source.index)
    documents = _read(store, recipe, vectors)
    if not documents:
        what = "The fit query matches" if recipe.query else f"{source.index} holds"
        raise UnburyError(f"{what} no documents to fit a space on.")
    log.info("Fitting a space on %s documents", f"{len(documents):,}")
    space = fit(
        documents,
        language=recipe.language,
        fields=source.paths_in(documents),
        dimensions=recipe.dimensions,
        model=None if vectors else model,
        vectors=vectors,
        warn=warn,
    )
    if recipe.replaces_taught and not space.model:
        raise UnburyError("Too few documents can teach a new space.")
    return space


def _read(store: Store, recipe: Recipe, vectors: str | None) -> list[Json]:
    """A body that has a size, or that picks among its matches, is learnt from by its top hits."""
    source, also = recipe.collection, [vectors] if vectors else []
    if recipe.query is None:
        everything = source.search_for(EVERYTHING, recipe.pipeline or NO_PIPELINE, *also)
        return sample(store.client, everything, FIT_SAMPLE)
    query, size = without_size(recipe.query)
    search = source.search_for(query, recipe.pipeline, *also)
    if size is None and not ranking_part(search.body):
        return sample(store.client, all_matches(search), FIT_SAMPLE)
    if size is not None and not (type(size) is int and 1 <= size <= MAX_HITS):
        raise InputError(f"The fit query's size must be 1 to {MAX_HITS:,}, not {size!r}.")
    if not str(skipped := search.body.get("from", 0)).isdecimal():
        raise InputError(f"The fit query's `from` must be a number from 0 up, not {skipped!r}.")
    return top_hits(store.client, search, size or WINDOW - int(skipped))


def fit_and_store(
    store: Store,
    recipe: Recipe,
    since: datetime | None = None,
    lease: Lease | None = None,
    warn: Callable[[str], object] = log.warning,
) -> tuple[Manifest, Space]:
    """If another run has fitted the space after `since`, that one is returned instead."""
    store.prepare()
    name = f"space:{recipe.name}"
    claim = Lease(name, lease.seconds, lease.run) if lease else Lease(name, Job.lock_seconds)
    with Lock(store, claim).held(_WAIT_FOR_FIT_SECONDS) as lock:
        stored = spaces.find_space(store, recipe.name) if since else None
        if stored and since and stored[0].fitted >= since:
            return stored
        space = learn(store, recipe, warn)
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
            blob=write_blob(lock, recipe.name, space.to_bytes()),
            fitted=now(),
            model=space.model,
            asked_model=recipe.asked_model,
        )
        spaces.publish(lock, manifest)
    return manifest, space


def job_space(run: RunContext, refit: bool) -> JobSpace:
    """Returns the job's space, and fits it first if it is missing or due."""
    store, job, started = run.store, run.job, run.started
    if job.space:
        return JobSpace(load_space(job.space), str(job.space), is_fresh=True)
    recipe = Recipe.of(job, run.collection)
    stored = spaces.find_space(store, recipe.name)
    if stored and recipe.asked_model not in (AUTO, stored[0].asked_model, stored[0].model or NONE):
        recipe = replace(recipe, has_own_model=True)  # or two jobs would replace each other's space
        stored = spaces.find_space(store, recipe.name)
    if not stored:
        return _fitted(run, recipe)
    manifest, space = stored
    fresh = manifest.fitted >= started
    aged = job.refit_after and started - manifest.fitted > duration(job.refit_after)
    if fresh or not (refit or aged):
        return JobSpace(space, recipe.name, is_fresh=fresh)
    recipe = replace(recipe, dimensions=manifest.asked_dimensions)
    # A refit keeps the model. Only --relearn gives the default to a space that was to have none.
    if job.model != AUTO or (job.all and job.relearn and not space.model):
        return _fitted(run, recipe)
    model = space.model if space.model and manifest.asked_model == AUTO else manifest.asked_model
    try:
        return _fitted(run, replace(recipe, model=model, replaces_taught=bool(space.model)))
    except UnburyError as error:
        if not space.model:
            raise
        run.warnings += [f"{error} The space that {space.model} taught is kept, and not refitted."]
        return JobSpace(space, recipe.name, is_fresh=False)


def _fitted(run: RunContext, recipe: Recipe) -> JobSpace:
    if not run.may_teach and recipe.model != NONE:
        raise FitDue(recipe.name)
    if run.lease:
        _, space = fit_and_store(run.store, recipe, run.started, run.lease, run.warnings.append)
    else:
        space = learn(run.store, recipe, run.warnings.append)
    return JobSpace(space, recipe.name, is_fresh=True)


def cluster_in_job_space(run: RunContext, job: Job) -> tuple[Found, Space | None, float | None]:
    """Clusters the run's top hits as `job` asks, and refits a space that knows too few words.

    Also returns the space, and the share of the hits' words that it knew when it was fresh.
    """
    cluster = partial(cluster_hits, job, run.collection, run.hits, to_store=True)
    known_words = run.state.known_words
    if not run.hits:
        return cluster(), None, known_words
    chosen = job_space(run, refit=job.all and job.relearn)  # the first step that may warn
    found = cluster(chosen.space, chosen.name)
    # Some hits have words that even a fresh space lacks. They must not cause a refit each run.
    least = min(job.refit_below, (1.0 if known_words is None else known_words) - _WORSE_THAN_FRESH)
    if not (chosen.is_fresh or run.warnings) and found.result.known_words < least:
        chosen = job_space(run, refit=True)
        found = cluster(chosen.space, chosen.name)
    space = chosen.space
    if space.is_multilingual and not space.model and job.model == AUTO and not run.warnings:
        run.warnings.append(UNTAUGHT_LANGUAGES)
    return found, space, found.result.known_words if chosen.is_fresh else known_words


def other_model(job: Job, space: Space) -> list[str]:
    """Warns if the job names another model than the one whose space its topics were learnt in."""
    had, asked = space.model or NONE, _model_name(job.model)
    if asked in (AUTO, had, _FUNCTION + had, had.replace("the field ", FIELD)):
        return []
    return [f"This job's topics keep the model that they have ({had}) until --relearn."]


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
