"""The walk-through's commands work in their order, from the first run to an alert."""

import json
import re
import shlex
from pathlib import Path

from fastapi.testclient import TestClient
from indexed import Site, unbury
from tickets import PROBLEMS, problem_of, tickets

from unbury.opensearch.store.indices import Store
from unbury.web.app import create_app
from unbury.web.options import Options

PAGE = (Path(__file__).parents[2] / "docs" / "walkthrough.md").read_text(encoding="utf-8")
BAGS = {"bag": ("lost bag", "suitcase luggage carousel missing claim belt porter trolley")}
EVERY = PROBLEMS | BAGS
# The page's topics, and the invented problems that stand in for them.
TOPICS = {"e229f6bff6": "bag", "a37d36f916": "login", "ce5e21d2a2": "sync"}
TOPICS |= {"d9cf4f6115": "login", "f9af1fff0a": "screen"}
MOVED = {"1041": "parcel010000", "1187": "parcel010001"}


def of_day(day, problems=EVERY, each=20):
    return {
        key: {
            "text": f"{ticket['title']}: {ticket['text']}",
            "created": ticket["at"],
            "airline": "United" if problem_of(key) == "bag" else "Delta",
            "sentiment": "negative",
        }
        for key, ticket in tickets(each, day, problems).items()
    }


def section(title, language="sh"):
    text = PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


def test_from_the_first_run_to_an_alert(site, hook, opensearch_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNBURY_PREFIX", prefix := f"{site.index}-unbury")
    site.store = Store(site.client, prefix)
    keywords = {"properties": dict.fromkeys(("airline", "sentiment"), {"type": "keyword"})}  # noqa: RUF024
    site.create(sources=of_day(1) | of_day(2), mappings=keywords)
    archive = Site(site.store, f"{site.index}-archive").create(sources=of_day(9), mappings=keywords)
    names = {"run tickets": f"run {site.index}", "run archive": f"run {archive.index}"}
    names |= {'index = "tickets"': f'index = "{site.index}"'}
    names |= {"https://chat.example.org/hooks/KEY": hook.url}
    names |= {"unbury-clusters": site.store.clusters} | MOVED

    def as_here(text):
        return re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], text)

    def follow(title):
        said = []
        for line in as_here(section(title)).splitlines():
            _, *arguments = shlex.split(line, comments=True)
            alone = ["--workers", "1"] * (arguments[0] == "run")  # a pool is slow to start
            said.append(unbury(*arguments, *alone).stdout)
        return said

    def label_of(place, key):
        return place.sources()[key].get("clusters", {}).get("topics")

    assert "6 topics in 240 documents." in follow("Find the topics")[0]
    topics = site.recorded("tickets")
    ids = {problem_of(doc): key for _, doc, key in site.tags("tickets") if key in topics}
    names |= {shown: ids[problem] for shown, problem in TOPICS.items()}

    assert ids["bag"] in follow("Read them")[0] and ids["bag"] in Path("tickets.html").read_text()

    by_airline, among_matches = follow("Compare them")
    assert re.search(rf"{ids['bag']} +40 .*United: 100% \(6.0x\)", by_airline)
    assert "1 topic in 40 documents" in among_matches

    follow("Correct them")
    assert label_of(site, "bag010000") == label_of(site, "parcel010000") == ["[tickets] Lost bags"]
    assert label_of(site, "login010000") == label_of(site, "sync010000")
    assert not label_of(site, "screen010000")

    follow("Tag a second index")
    assert label_of(archive, "bag090000") == ["[archive] Lost bags"]

    _, address, _, body = shlex.split(section("Tag a ticket before it is indexed"))
    http = TestClient(create_app(opensearch_url, Options(prefix=prefix)))
    (tags,) = http.post(f"http://{address}", content=body).json()["tags"]
    assert tags["clusters"]["topics"] == ["[tickets] Lost bags"]

    Path("jobs.toml").write_text(as_here(section("Be told", "toml")))
    head, query = as_here(section("Be told", "http")).split("\n", 1)

    def alerts():
        found = site.client.search(index=head.split()[1].split("/")[0], body=json.loads(query))
        return [hit["_source"]["label"] for hit in found["hits"]["hits"]]

    assert alerts() == []
    site.put(of_day(3) | of_day(3, BAGS, each=90))
    _, status = follow("Be told")
    assert alerts() == ["Lost bags"] and re.search(r"rising \S+ +Lost bags", status)
    assert [post["text"].count("Rising: `Lost bags`") for post in hook.posts] == [1]
