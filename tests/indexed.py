"""A small collection with three plain topics on a real server, and ways to look at it."""

import random
from contextlib import contextmanager
from dataclasses import dataclass

import msgspec
from opensearchpy import helpers
from typer.testing import CliRunner

from unbury.cli.commands import app
from unbury.opensearch.store.indices import Store
from unbury.workflows.jobs.job import Job
from unbury.workflows.run import run_job
from unbury.workflows.upkeep import status


def unbury(*arguments, code=0):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


TOPICS = {
    "cat": ("rainforest predator", "prey habitat jungle spotted hunting cubs territory amazon"),
    "car": ("luxury sedan", "engine dealer horsepower leather coupe warranty gearbox mileage"),
    "guitar": ("electric guitar", "pickups fender strings tremolo fretboard amplifier neck chords"),
}


def documents(each=10, start=0, topics=TOPICS, word="jaguar"):
    """ID -> source. An ID starts with its topic."""
    made = {}
    for topic, (phrase, words) in topics.items():
        for number in range(start, start + each):
            draw = random.Random(f"{topic}{number}")
            text = " and ".join(draw.sample(words.split(), draw.randint(4, 6)))
            made[f"{topic}{number}"] = {"title": f"{word} {phrase}", "text": f"{text} {number}"}
    return made


@dataclass
class Site:
    """One index, and a store that the tests share. The job is named like the index."""

    store: Store
    index: str

    @property
    def client(self):
        return self.store.client

    def create(self, index=None, sources=None, **body):
        body["settings"] = {"number_of_replicas": 0, **body.get("settings", {})}
        self.client.indices.create(index=index or self.index, body=body)
        self.put(documents() if sources is None else sources, index)
        return self

    def put(self, sources, index=None, **meta):
        actions = (
            {"_index": index or self.index, "_id": key, "_source": source, **meta}
            for key, source in sources.items()
        )
        helpers.bulk(self.client, actions, refresh=True)

    def job(self, **options):
        usual = {"index": self.index, "query": "jaguar", "name": self.index, "tag_documents": True}
        return Job.of(**usual | options)

    def run(self, dry_run=False, **options):
        job = self.job(**options)
        return run_job(self.store, job, dry_run).to_dict(job.settings.explain)

    def status(self, job=None):
        (found,) = status(self.store, job or self.index)
        return msgspec.to_builtins(found, enc_hook=vars)

    def hits(self, query=None, index=None, **body):
        body |= {"query": query or {"match_all": {}}, "size": 10_000, "version": True}
        return self.client.search(index=index or self.index, body=body)["hits"]["hits"]

    def sources(self, index=None):
        self.client.indices.refresh(index=index or self.index)
        return {hit["_id"]: hit["_source"] for hit in self.hits(index=index)}

    def versions(self):
        self.client.indices.refresh(index=self.index)
        return {hit["_id"]: hit["_version"] for hit in self.hits()}

    def recorded(self, job=None):
        """Cluster ID -> its document in the aggregation index."""
        hits = self.hits({"term": {"job": job or self.index}}, self.store.clusters)
        return {hit["_source"]["cluster_id"]: hit["_source"] for hit in hits}

    def tags(self, job=None, field="clusters"):
        """The (index, ID, cluster) triples that the documents' tags state."""
        prefix = f"[{job or self.index}] "
        self.client.indices.refresh(index=self.index)
        return {
            (hit["_index"], hit["_id"], tag.removeprefix(prefix))
            for hit in self.hits()
            for tag in hit["_source"].get(field, {}).get("ids", ())
            if tag.startswith(prefix)
        }

    def members(self, job=None):
        """The same triples, as the aggregation index states them."""
        return {
            (index, member, key)
            for key, cluster in self.recorded(job).items()
            for index, member in zip(cluster["indices"], cluster["members"], strict=True)
        }

    def sizes(self, job=None):
        """ID -> size, for topics and sub-topics, as the aggregation index states them."""
        recorded = self.recorded(job)
        children = (child for cluster in recorded.values() for child in cluster["children"])
        return {key: c["size"] for key, c in recorded.items()} | {
            c["id"]: c["size"] for c in children
        }

    def is_tagging(self, url, body):
        return url == "/_bulk" and b'{"update":' in body

    @contextmanager
    def watching(self, observe):
        """Calls observe(url, body, send) in place of each request, to act at a chosen moment."""
        connection = self.client.transport.get_connection()
        perform = connection.perform_request

        def watched(method, url, params=None, body=None, **rest):
            return observe(url, body or b"", lambda: perform(method, url, params, body, **rest))

        connection.perform_request = watched
        try:
            yield
        finally:
            del connection.perform_request

    def before_tagging(self, act):
        """Calls `act` once, just before the first tags are sent."""
        pending = [act]

        def observe(url, body, send):
            if pending and self.is_tagging(url, body):
                pending.pop()()
            return send()

        return self.watching(observe)
