"""Learns spaces from an index, stores them, and refits those that have aged."""

import logging
from dataclasses import dataclass
from datetime import datetime

from unbury.core.space.fit import fit
from unbury.core.space.model import Space
from unbury.errors import UnburyError, unknown
from unbury.files import load_space
from unbury.limits import FIT_SAMPLE
from unbury.opensearch.collection import Collection
from unbury.opensearch.reading import sample
from unbury.opensearch.store import spaces
from unbury.opensearch.store.indices import Store, now
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.spaces import Manifest
from unbury.workflows.jobs.job import Job, duration
from unbury.workflows.jobs.queries import Query
from unbury.workflows.search import search_body

log = logging.getLogger(__name__)

_WAIT_FOR_FIT_SECONDS = 1800


@dataclass(frozen=True)
class Recipe:
    """What a space is learnt from."""

    collection: Collection
    query: Query | None = None
    language: str | None = None
    dimensions: int = 256

    @property
    def name(self) -> str:
        source = self.collection
        return spaces.space_name(source.index, source.fields, self.language, self.query)


@dataclass(frozen=True)
class JobSpace:
    space: Space
    name: str
    settled: bool  # a refit would bring nothing: it is a file, or was fitted during this call


def learn(store: Store, recipe: Recipe) -> Space:
    source = recipe.collection
    log.info("Reading %s to fit a space", source.index)
    documents = sample(store.client, source.index, search_body(source, recipe.query), FIT_SAMPLE)
    if not documents:
        what = "The fit query matches" if recipe.query else f"{source.index} holds"
        raise UnburyError(f"{what} no documents to fit a space on.")
    log.info("Fitting a space on %s documents", f"{len(documents):,}")
    paths = source.paths_in(documents)
    return fit(documents, language=recipe.language, fields=paths, dimensions=recipe.dimensions)


def fit_and_store(
    store: Store, recipe: Recipe, since: datetime | None = None, lease: Lease | None = None
) -> tuple[Manifest, Space]:
    """A space that another run has fitted `since` then is taken as it is."""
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


def space_for(
    store: Store,
    job: Job,
    collection: Collection,
    started: datetime,
    lease: Lease | None,
    refit: bool = False,
) -> JobSpace:
    """The job's space, fitted first if it is missing or due. With no lease, nothing is stored."""
    if job.space:
        return JobSpace(load_space(job.space), str(job.space), settled=True)
    recipe = Recipe(collection, job.fit_query, job.settings.language)
    if stored := spaces.find_space(store, recipe.name):
        manifest, space = stored
        fresh = manifest.fitted >= started
        aged = job.refit_after and started - manifest.fitted > duration(job.refit_after)
        if fresh or not (refit or aged):
            return JobSpace(space, recipe.name, settled=fresh)
        recipe = Recipe(collection, recipe.query, recipe.language, manifest.asked_dimensions)
    space = fit_and_store(store, recipe, started, lease)[1] if lease else learn(store, recipe)
    return JobSpace(space, recipe.name, settled=True)


def delete_space(store: Store, name: str) -> None:
    if (manifest := spaces.find_manifest(store, name)) is None:
        if names := [manifest.name for manifest in spaces.list_manifests(store)]:
            raise unknown("space", name, names)
        raise UnburyError(f"{store.spaces} holds no space.")
    store.prepare()
    with Lock(store, Lease(f"space:{name}", Job.lock_seconds)).held() as lock:
        spaces.remove(lock, manifest)
