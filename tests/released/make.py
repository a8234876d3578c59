"""Writes this folder's fixtures with the command of commit d90ac6b, on a throw-away node:

    PYTHONPATH=tests python tests/released/make.py OLD_CHECKOUT/.venv/bin/unbury

They stand for what users have stored, so never write them again with a later version.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

from indexed import documents
from opensearchpy import OpenSearch, helpers

from unbury.demo.node import throwaway_node

HERE = Path(__file__).parent
PREFIX, INDEX = "released", "released-jaguars"
RUN = ("run", "--jobs", HERE / "jobs.toml", "--workers", "1", "--job")
SET_BY_THE_SERVER = ("uuid", "version", "creation_date", "provided_name", "replication")


def write(command, client):
    def unbury(*arguments):
        return json.loads(subprocess.check_output([command, *arguments, "--json"]))

    actions = (
        {"_index": INDEX, "_id": key, "_source": source} for key, source in documents().items()
    )
    helpers.bulk(client, actions, refresh=True)
    unbury("fit", INDEX, "--save", HERE / "jaguars.space")
    for job, label in (("top", "Big cats"), ("whole", "Wild cats")):
        clusters = unbury(*RUN, job)["jobs"][0]["clusters"]
        (cats,) = (cluster["id"] for cluster in clusters if "cat0" in cluster["ids"])
        subprocess.check_call([command, "pin", job, cats, label])
        unbury(*RUN, job)

    with subprocess.Popen([command, *RUN, "stopped", "--writes-per-second", "2"]) as run:
        tagged = {"query": {"prefix": {"clusters.ids": "[stopped] "}}}
        while client.count(index=INDEX, body=tagged)["count"] < 15:
            time.sleep(0.1)
        run.kill()


def dump(client, index):
    client.indices.refresh(index=index)
    found = client.indices.get(index=index)[index]
    settings = {k: v for k, v in found["settings"]["index"].items() if k not in SET_BY_THE_SERVER}
    sources = {hit["_id"]: hit["_source"] for hit in helpers.scan(client, index=index)}
    for key in sources:
        if key.startswith("lock:"):  # the killed run's, to be expired by any clock
            sources[key] |= {"host": "example", "expires": 1}
    return {"settings": settings, "mappings": found["mappings"], "documents": sources}


if __name__ == "__main__":
    with throwaway_node() as url, OpenSearch(url) as client:
        os.environ.update(OPENSEARCH_URL=url, UNBURY_PREFIX=PREFIX)
        write(sys.argv[1], client)
        for index in (INDEX, *(f"{PREFIX}-{part}" for part in ("clusters", "jobs", "spaces"))):
            (HERE / f"{index}.json").write_text(json.dumps(dump(client, index)) + "\n")
