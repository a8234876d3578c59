"""The aggregation index: a document for each of a job's top-level clusters."""

from unbury.opensearch.mappings import Json
from unbury.opensearch.store.indices import CLUSTERS_VERSION, Store, decode, delete, put
from unbury.opensearch.store.locks import Lock


def read_clusters(store: Store, job: str) -> list[Json]:
    found = (
        decode(hit, dict, CLUSTERS_VERSION) for hit in store.documents(store.clusters, job=job)
    )
    return sorted(found, key=lambda cluster: cluster["rank"])


def write_clusters(lock: Lock, documents: list[Json]) -> None:
    index = lock.store.clusters
    lock.write(
        *(put(index, _key(d["job"], d["cluster_id"]), d, CLUSTERS_VERSION) for d in documents)
    )


def replace_clusters(lock: Lock, job: str, documents: list[Json]) -> None:
    """Writes the new clusters before it deletes the old, so that there always are some."""
    index = lock.store.clusters
    gone = lock.store.ids(index, job=job) - {_key(job, d["cluster_id"]) for d in documents}
    write_clusters(lock, documents)
    lock.write(*(delete(index, key) for key in gone))


def _key(job: str, cluster_id: str) -> str:
    return f"{job}:{cluster_id}"
