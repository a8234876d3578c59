"""Runs two tagging jobs, one with --all, through kills, dropped connections, 429s and races, while
the documents' owner keeps writing. Exits with 1 if any promise is broken.

The seed fixes the faults and the owner's writes. How they interleave is up to the machine.
"""

import multiprocessing
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from itertools import groupby

from faulty_proxy import FaultyProxy, Mishaps
from indices import arguments, scratch, server
from opensearchpy import OpenSearch, TransportError, helpers

from unbury.errors import UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import read_clusters, read_state
from unbury.workflows.corrections import Corrections
from unbury.workflows.jobs.job import Job
from unbury.workflows.run import run_job
from unbury.workflows.run_all.taxonomy import load_taxonomy

TOPICS = {
    "cat": "rainforest predator prey habitat jungle spotted hunting cubs territory",
    "car": "luxury sedan engine dealer horsepower leather coupe warranty gearbox",
    "guitar": "electric pickups fender strings tremolo fretboard amplifier neck chords",
    "bread": "sourdough loaf flour yeast oven crust dough knead starter",
    "boat": "regatta mast keel rudder harbour anchor spinnaker crew tide",
}
DOCUMENTS = 400
NEW_ONLY = {"new_only": True}
PINNED = "Our first topic"
REFUSED = 3  # the exit code of a run that ended with a clear error


class Owner:
    """Writes its own documents, with its own routing, and knows what each must hold."""

    def __init__(self, client: OpenSearch, index: str, seed: int, replicas: int = 0) -> None:
        self.client, self.index, self.draw = client, index, random.Random(seed)
        self.truth = {str(number): self._compose() for number in range(DOCUMENTS)}
        self.writes = 0
        self.uncertain: set[str] = set()
        settings = {"number_of_shards": 3, "number_of_replicas": replicas}
        client.indices.create(index=index, body={"settings": settings})
        actions = (
            {"_index": index, "_id": key, "routing": _routing(key), "_source": source}
            for key, source in self.truth.items()
        )
        helpers.bulk(client, actions, refresh=True)

    def write(self) -> None:
        key, choice = str(self.draw.randrange(DOCUMENTS)), self.draw.random()
        if key in self.uncertain:
            return
        self.writes += 1
        where = {"index": self.index, "id": key, "routing": _routing(key)}
        if key not in self.truth or choice < 0.4:
            self.truth[key] = self._compose()
            self._insist(self.client.index, **where, body=self.truth[key])
        elif choice < 0.9:
            self.truth[key]["stock"] = self.writes
            change = {"doc": {"stock": self.writes}, "detect_noop": False}
            self._insist(self.client.update, **where, body=change, retry_on_conflict=9)
        else:
            del self.truth[key]
            self._insist(self.client.delete, **where, ignore=404)

    def _insist(self, send: Callable[..., object], **request: object) -> None:
        """Repeats a failed write until it is confirmed. The failed one may still arrive later, so
        its document gets no other write, and holds the same in any order."""
        for _ in range(600):
            try:
                send(**request)
                return
            except TransportError as error:
                if isinstance(error.status_code, int) and error.status_code < 500:
                    raise
            self.uncertain.add(str(request["id"]))
            time.sleep(0.1)
        raise TimeoutError("The server confirmed no write of the owner's.")

    def _compose(self) -> dict[str, object]:
        topic = self.draw.choice(list(TOPICS))
        text = " ".join(self.draw.sample(TOPICS[topic].split(), 6))
        return {"title": topic, "text": text, "price": self.draw.randrange(9999) / 100, "stock": 0}


def _routing(key: str) -> str:
    return f"customer{int(key) % 7}"


def job_for(index: str, topics: list[str], refit: bool = False) -> Job:
    age = "0s" if refit else None
    options = {"size": DOCUMENTS, "tag_documents": True, "lock_seconds": 1, "refit_after": age}
    return Job.of(index=index, query=" ".join(topics), name="job", **options)


def whole_job(index: str, **options: object) -> Job:
    usual = {"all": True, "slice_size": 150, "tag_documents": True, "lock_seconds": 1}
    return Job.of(index=index, query="*", name="whole", size=20, **usual | options)


def draw_job(index: str, draw: random.Random, whole: bool) -> Job:
    if whole:
        return whole_job(index, **draw.choice(({}, {}, NEW_ONLY, NEW_ONLY, {"relearn": True})))
    return job_for(index, draw.sample(list(TOPICS), 3), refit=draw.random() < 0.1)


def attempt(url: str, job: Job) -> None:
    try:
        run_job(Store(connect(url), f"{job.index}-unbury"), job)
    except UnburyError:
        sys.exit(REFUSED)


def play_round(proxy: FaultyProxy, index: str, draw: random.Random, tally: Counter[str]) -> None:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["unbury.workflows.run"])
    racing, whole = draw.random() < 0.25, draw.random() < 0.5
    processes = []
    proxy.writers.clear()
    for _ in range(1 + racing):
        name = f"run{len(proxy.mishaps)}"
        job = draw_job(index, draw, whole)
        process = context.Process(target=attempt, args=(proxy.address(name), job))
        proxy.mishaps[name] = Mishaps(
            random.Random(draw.random()),
            drops=draw.choice((0, 0, 0.1, 0.4)),
            busy=draw.choice((0, 0, 0.05, 0.3)),
            kill_at=draw.choice((0, draw.randint(1, 140 if whole else 70))),
            kill=process.kill,
        )
        process.start()
        processes.append(process)
    for process in processes:
        process.join()
        endings = {0: "runs that succeeded", REFUSED: "runs that failed", -9: "runs killed"}
        tally[endings.get(process.exitcode or 0, "BROKEN: runs that crashed")] += 1
    turns = [name for name, _ in groupby(proxy.writers)]
    tally.update({"races": racing, "rounds with --all": whole})
    tally.update({"BROKEN: runs that overlapped": len(turns) > len(set(turns))})


def audit(store: Store, owner: Owner) -> dict[str, int]:
    store.client.indices.refresh(index=owner.index)
    hits = list(helpers.scan(store.client, index=owner.index))
    sources = {hit["_id"]: hit["_source"] for hit in hits}
    tags = {
        (key, tag)
        for key, source in sources.items()
        for values in source.pop("clusters", {}).values()
        for tag in values
        if tag.startswith("[job] ")
    }
    recorded = {
        (member, f"[job] {tag}")
        for cluster in read_clusters(store, "job")
        for member in cluster["members"]
        for tag in filter(None, (cluster["cluster_id"], cluster["label"], cluster["broader"]))
    }
    keys = sources.keys() | owner.truth.keys()
    return {
        "tags at the end": len(tags),
        "BROKEN: documents changed, lost or revived": sum(
            sources.get(key) != owner.truth.get(key) for key in keys
        ),
        "BROKEN: duplicate documents": len(hits) - len(sources),
        "BROKEN: tags unlike the aggregation index": len(tags ^ recorded),
    }


def audit_whole(store: Store, index: str, first: set[str]) -> dict[str, int]:
    """Two clean runs with --new-only: one to finish a stopped run, and one to catch up."""
    for _ in range(2):
        store.client.indices.refresh(index=index)
        run_job(store, whole_job(index, **NEW_ONLY))
    learnt = read_state(store, "whole").learnt
    topic_set = load_taxonomy(store, learnt.blob, {}).topic_set
    hits = list(helpers.scan(store.client, index=index))
    tags = [
        {tag[8:] for tag in hit["_source"].get("clusters", {}).get("ids", ()) if "[whole]" in tag}
        for hit in hits
    ]
    tagged = Counter(key for held in tags for key in held)
    clusters = read_clusters(store, "whole")
    sizes = {child["id"]: child["size"] for cluster in clusters for child in cluster["children"]}
    sizes |= {cluster["cluster_id"]: cluster["size"] for cluster in clusters}
    wrong = sum(held != set(path) for held, path in zip(tags, topic_set.assign(hits), strict=True))
    return {
        "documents that --all tagged": sum(map(bool, tags)),
        "BROKEN: --all: tags unlike the topic set's": wrong,
        "BROKEN: --all: sizes unlike the tags": len(sizes.items() ^ tagged.items()),
        "BROKEN: --all: IDs or pins lost": len(first - sizes.keys())
        + (PINNED not in str(clusters)),
    }


def fault_run(url: str, rounds: int, seed: int) -> Counter[str]:
    client, draw, done = connect(url), random.Random(seed), threading.Event()
    tally = Counter({"rounds": rounds, "BROKEN: runs that crashed": 0})
    with scratch(client) as index, FaultyProxy(client) as proxy:
        store, owner = Store(client, f"{index}-unbury"), Owner(client, index, seed)
        run_job(store, job_for(index, list(TOPICS)))
        first = {cluster.id for cluster in run_job(store, whole_job(index)).found.result.clusters}
        Corrections(store, "whole").pin(min(first), PINNED)

        def write_and_watch() -> None:
            while not done.wait(0.02):
                owner.write()
                empty = not (read_clusters(store, "job") and read_clusters(store, "whole"))
                tally["BROKEN: moments without clusters"] += empty

        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        (writing := threading.Thread(target=write_and_watch)).start()
        try:
            for _ in range(rounds):
                play_round(proxy, index, draw, tally)
            tally["BROKEN: the owner's writes failed"] = int(not writing.is_alive())
        finally:
            done.set()
            writing.join()
            proxy.shutdown()
        tally.update(audit_whole(store, index, first))
        run_job(store, job_for(index, list(TOPICS)[:3]))
        tally.update(proxy.injected | Counter({"owner's writes": owner.writes}))
        tally.update(audit(store, owner))
    return tally


def report(counts: Counter[str]) -> None:
    for what, number in sorted(counts.items(), key=lambda item: item[0].swapcase()):
        print(f"{number:8,}  {what}")
    sys.exit(any(number for what, number in counts.items() if what.startswith("BROKEN")))


if __name__ == "__main__":
    parser = arguments(__doc__, sets=False)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with server(options.url) as url:
        report(fault_run(url, options.rounds, options.seed))
