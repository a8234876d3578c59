"""Writes this folder's fixtures with a checkout of commit 7c4f999, on the node at OPENSEARCH_URL:

    OLD_CHECKOUT/.venv/bin/python tests/released/7c4f999/make.py OLD_CHECKOUT

They stand for what users have stored, so never write them again with a later version.
"""

import gzip
import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

from opensearchpy import OpenSearch, helpers
from texts import LATER, PROBLEMS, log_lines, tickets

import unbury

HERE, CHECKOUT = Path(__file__).parent, Path(sys.argv[1])
PREFIX, INDEX = "shop", "shop-tickets"
INDICES = [INDEX, *(f"{PREFIX}-{part}" for part in ("clusters", "jobs", "spaces"))]
SET_BY_THE_SERVER = ("uuid", "version", "creation_date", "provided_name", "replication")


def save(name, content):
    (HERE / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))


def save_set(name, topic_set, documents):
    unbury.save_topics(topic_set, HERE / f"{name}.topics")
    topics = [each for top in topic_set.all_topics for each in (top, *top.children)]
    described = {t.id: [t.label, t.size, t.pinned, t.hidden] for t in topics}
    save(name, {"topics": described, "documents": documents, "paths": topic_set.assign(documents)})


def commonest(problem, topic_of):
    """The topic that has the most tickets about the problem."""
    return Counter(t for key, t in topic_of if key.startswith(problem)).most_common(1)[0][0]


def write_tickets():
    first = tickets(PROBLEMS, range(1, 6), 6)
    later = tickets(PROBLEMS, [6], 4) + tickets(LATER, [6], 20)
    space = unbury.fit(first, fields=["text"], dimensions=24)
    unbury.save_space(space, HERE / "tickets.space")
    invoices = unbury.Category("Invoices", PROBLEMS["invoice"][:2])
    topics = unbury.learn(first, space=space, fields=["text"], categories=[invoices])
    topics = topics.update(first + later)
    placed = [(d["id"], p[0]) for d, p in zip(first, topics.assign(first), strict=True) if p]
    topics = topics.pin(commonest("login", placed), "Signing in")
    topics = topics.merge(commonest("late", placed), commonest("damaged", placed))
    topics = topics.hide(commonest("spam", placed))
    save_set("tickets", topics, first + later + tickets(PROBLEMS | LATER, [7], 8))


def write_manual():
    """The project's own pages are real prose, with numbers, code, links and negations."""
    pages = [page.read_text() for page in sorted((CHECKOUT / "docs").glob("*.md"))]
    paragraphs = [text for page in pages for text in page.split("\n\n") if text[:1].isalpha()]
    documents = [{"id": str(n), "text": text} for n, text in enumerate(paragraphs)]
    topics = unbury.learn(documents, space=unbury.fit(documents, dimensions=16))
    save_set("manual", topics, documents)


def write_log():
    lines = log_lines(240)
    save_set("log", unbury.learn(lines), lines + log_lines(60))


def command(*arguments):
    return subprocess.check_output([CHECKOUT / ".venv/bin/unbury", *arguments])


def run(job):
    printed = command("run", "--jobs", HERE / "jobs.toml", "--workers=1", "--job", job, "--json")
    return json.loads(printed)["jobs"][0]["clusters"]


def write_jobs(client):
    def add(documents):
        actions = ({"_id": each.pop("id"), "_source": each} for each in documents)
        helpers.bulk(client, actions, index=INDEX, refresh=True)

    add(tickets(PROBLEMS, range(1, 7), 6))
    command("fit", INDEX, "--dimensions=24")
    command("pin", "parcels", run("parcels")[0]["id"], "Lost in the post")
    placed = [(key, cluster["id"]) for cluster in run("tickets") for key in cluster["ids"]]
    command("pin", "tickets", commonest("login", placed), "Signing in")
    command("merge", "tickets", commonest("late", placed), commonest("damaged", placed))
    command("hide", "tickets", commonest("spam", placed))
    add(tickets(PROBLEMS, [7], 6) + tickets(LATER, [7], 20))
    run("parcels")
    run("tickets")
    overview = json.loads(command("topics", "tickets", "--json"))
    save("jobs", {"overview": overview, "indices": {name: dump(client, name) for name in INDICES}})


def dump(client, index):
    client.indices.refresh(index=index)
    found = client.indices.get(index=index)[index]
    settings = {k: v for k, v in found["settings"]["index"].items() if k not in SET_BY_THE_SERVER}
    sources = {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=index)}
    return {"settings": settings, "mappings": found["mappings"], "documents": sources}


if __name__ == "__main__":
    write_tickets()
    write_manual()
    write_log()
    os.environ["UNBURY_PREFIX"] = PREFIX
    with OpenSearch(os.environ["OPENSEARCH_URL"], timeout=60) as client:
        try:
            write_jobs(client)
        finally:
            client.indices.delete(index=INDICES, ignore_unavailable=True)
