"""Runs a tagging job on three nodes with replicas, while the documents' owner keeps writing.
In each round one node is killed as tags are being written, and comes back with its data.
Exits with 1 if any promise is broken.

The first to go is the cluster manager, and then each node has its turn.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle, islice
from threading import Event

from faults import TOPICS, Owner, audit, job_for, report
from opensearchpy import OpenSearch, exceptions, helpers
from three_nodes import NAMES, Cluster, three_nodes

from unbury.errors import UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.workflows.run import run_job

INDEX, PREFIX = "shop", "unbury"
LASTING = list(TOPICS)[:3]  # in every query, so their IDs must last
PASSING = list(TOPICS)[3:]  # take turns, so that every run has tags to write and to remove


@dataclass
class Runs:
    """Each run has a new client, as each from cron would."""

    url: str
    tally: Counter[str]
    tagging: Event = field(default_factory=Event)
    passing: Iterator[str] = field(default_factory=lambda: cycle(PASSING))

    def attempt(self) -> None:
        client = connect(self.url)
        for connection in client.transport.connection_pool.connections:
            self._watch(connection)
        try:
            run_job(Store(client, PREFIX), job_for(INDEX, [*LASTING, next(self.passing)]))
            self.tally["runs that succeeded"] += 1
        except UnburyError as error:
            print(f"A run failed: {error}", file=sys.stderr)
            self.tally["runs that failed"] += 1
        finally:
            client.close()

    def _watch(self, connection) -> None:
        perform = connection.perform_request

        def watched(method, url, params=None, body=None, **rest):
            if url.endswith("/_bulk") and b'{"update":' in body:
                self.tagging.set()
            try:
                return perform(method, url, params, body, **rest)
            except exceptions.ConnectionError:
                self.tally["requests to a dead node"] += 1
                raise

        connection.perform_request = watched


@contextmanager
def repeating(step, pause: float) -> Iterator[None]:
    """Repeats a step in the background, and at the end raises what stopped it."""
    done = Event()

    def repeat() -> None:
        while not done.wait(pause):
            step()

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(repeat)
        try:
            yield
        finally:
            done.set()
            running.result()


def kill_and_bring_back(cluster: Cluster, name: str, runs: Runs, delay: float) -> None:
    primaries = cluster.primaries(name)
    runs.tally.update(f"kills of a primary of {index}" for index in primaries)
    runs.tally.update({"kills": 1, "kills of the cluster manager": name == cluster.manager()})
    runs.tagging.clear()
    if not runs.tagging.wait(120):
        raise TimeoutError("No run writes tags any more.")
    time.sleep(delay)
    cluster.nodes[name].kill()
    cluster.start(name)


def lasting_ids(store: Store, owner: Owner) -> set[tuple[str, str]]:
    """The IDs of the clusters of lasting topics, each with the topic of most of its members."""
    found = set()
    for hit in helpers.scan(store.client, index=store.clusters):
        members = hit["_source"]["members"]
        ((topic, _),) = Counter(owner.truth[key]["title"] for key in members).most_common(1)
        found.add((topic, hit["_source"]["cluster_id"]))
    return {(topic, cluster_id) for topic, cluster_id in found if topic in LASTING}


def unequal_copies(client: OpenSearch) -> int:
    """Documents that a replica holds otherwise than its primary."""
    primary, replica = (
        {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=INDEX, preference=copy)}
        for copy in ("_primary", "_replica")
    )
    return sum(primary.get(key) != replica.get(key) for key in primary.keys() | replica.keys())


def node_fault_run(cluster: Cluster, rounds: int, seed: int) -> Counter[str]:
    draw, url = random.Random(seed), ",".join(cluster.urls)
    runs = Runs(url, tally := Counter[str]())
    store = Store(connect(url), PREFIX)
    # With no retries of the client's own, the owner sees each write that fails.
    owner = Owner(OpenSearch(cluster.urls, timeout=120, max_retries=0), INDEX, seed, replicas=1)
    run_job(store, job_for(INDEX, list(TOPICS)))
    before = lasting_ids(store, owner)
    cluster.wait_until_whole()

    first = NAMES.index(cluster.manager())
    with repeating(owner.write, 0.05), repeating(runs.attempt, 0.2):
        for name in islice(cycle(NAMES), first, first + rounds):
            kill_and_bring_back(cluster, name, runs, delay=draw.uniform(0, 0.1))

    store.client.indices.refresh(index=INDEX)
    run_job(store, job_for(INDEX, LASTING))
    tally.update(audit(store, owner))
    tally["BROKEN: documents unlike their replica"] = unequal_copies(store.client)
    tally["BROKEN: IDs lost"] = len(before - lasting_ids(store, owner))
    tally["IDs followed"] = len(before)
    tally["owner's writes"] = owner.writes
    tally["owner's writes that had to be repeated"] = len(owner.uncertain)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with three_nodes() as nodes:
        report(node_fault_run(nodes, options.rounds, options.seed))
