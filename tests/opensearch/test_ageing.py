"""`run --all` while its index changes: moved text, dead topics, other vectors, other subjects."""

import gzip
import json
from pathlib import Path

import pytest
from indexed import documents, unbury
from test_nights import members_of, night, topic_of
from tickets import BATTERY, PROBLEMS, tickets

from unbury.core.topic_set.api import TopicSet
from unbury.errors import UnburyError
from unbury.opensearch.store.records import read_state
from unbury.workflows.run_all import learning, taxonomy

RELEASED = Path(__file__).parents[1] / "released" / "7c4f999"
WITHOUT_SYNC = {name: told for name, told in PROBLEMS.items() if name != "sync"}


def since(day):
    return {"range": {"at": {"gte": f"2026-03-{day:02}"}}}


def renamed(sources, names):
    return {key: {names.get(k, k): v for k, v in each.items()} for key, each in sources.items()}


def retired(site):
    learnt = read_state(site.store, site.index).learnt
    return taxonomy.load_taxonomy(site.store, learnt.blob, {}).topic_set.retired


def strangers(number):
    """Tickets that share no word with each other, or with any topic."""
    word = "".join(chr(97 + int(digit)) for digit in f"{number:04}")
    return {"title": f"zq{word}", "text": f"xv{word} qj{word}"}


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, {"title": "subject", "text": "body"}),
        ({"new_only": True}, {"title": "subject", "text": "body"}),
        ({"new_only": True}, {"text": "body"}),
        ({"all": False, "size": 400}, {"title": "subject", "text": "body"}),
    ],
    ids=["full", "new-only", "one-field", "list"],
)
def test_text_that_a_rollover_moves_is_tagged(site, options, names):
    site.create(f"{site.index}-1", tickets(50), aliases={site.index: {}})
    night(site, **options)
    first, arrived = topic_of(site), renamed(tickets(10, 2), names)
    site.create(f"{site.index}-2", arrived, aliases={site.index: {}})
    report = night(site, **options)
    for problem, key in first.items():
        assert {k for k in arrived if k.startswith(problem)} <= members_of(site, key)
    if options.get("all", True):
        assert any("body" in warning for warning in report["warnings"])
        assert night(site, **options)["warnings"] == []


def test_a_rollover_to_an_index_without_text_fields_fails(site):
    site.create(f"{site.index}-1", tickets(30), aliases={site.index: {}})
    night(site)
    unreadable = {"dynamic": False, "properties": {"title": {"type": "keyword"}}}
    site.create(new := f"{site.index}-2", {}, aliases={site.index: {}}, mappings=unreadable)
    night(site)
    site.put(renamed(tickets(4, 2), {"title": "subject", "text": "body"}), new)
    tags = site.tags()
    for new_only in (True, False):
        with pytest.raises(UnburyError, match=f"{new} has matching documents but no text field"):
            night(site, new_only=new_only)
    assert site.tags() == tags
    night(site, relearn=True)
    assert night(site)["hits"] == 170


def test_a_further_field_beside_the_text_moves_nothing(site):
    night(site.create(sources=tickets(50)))
    learnt = read_state(site.store, site.index).learnt
    site.put({key: each | {"notes": "called back " * 20} for key, each in tickets(8, 2).items()})
    assert night(site)["warnings"] == []
    assert read_state(site.store, site.index).learnt.since == learnt.since


@pytest.mark.parametrize("sample", [30_000, 180], ids=["whole", "sampled"])
def test_a_dead_topic_retires_and_returns_with_its_id_pin_and_age(site, monkeypatch, sample):
    monkeypatch.setattr(learning, "FIT_SAMPLE", sample)
    monkeypatch.setattr(learning, "_ARRIVALS", sample // 3)
    night(site.create(sources=tickets(50)), query=since(1))
    sync = topic_of(site)["sync"]
    unbury("pin", site.index, sync, "Calendars")
    first_seen = site.recorded()[sync]["first_seen"]
    for day in (2, 3):
        site.put(tickets(50, day, WITHOUT_SYNC))
        night(site, query=since(day))
    assert sync in retired(site) and sync not in site.recorded()
    assert not set(retired(site)) & site.sizes().keys()

    site.put(tickets(2, 3, {"sync": PROBLEMS["sync"]}))
    assert sync not in {change["id"] for change in night(site, query=since(3))["changes"]}

    site.put(tickets(50, 4))
    night(site, query=since(4))
    back = site.recorded()[topic_of(site)["sync"]]
    assert (back["cluster_id"], back["label"], back["first_seen"]) == (
        sync,
        "Calendars",
        first_seen,
    )


def test_a_full_set_says_so_and_learns_again_once_a_topic_dies(site):
    report = night(site.create(sources=tickets(50)), query=since(1), top=5)
    assert any("Raise top" in warning for warning in report["warnings"])
    site.put(tickets(50, 2, WITHOUT_SYNC | BATTERY))
    night(site, query=since(2), top=5)
    assert len(set(topic_of(site).values())) == 5 and "battery" in topic_of(site)


def test_relearning_takes_vectors_of_a_new_length(site):
    def embedded(length):
        made = tickets(40)
        for number, source in enumerate(made.values()):
            source["v"] = [float(number // 40 == axis) + number / 1e4 for axis in range(length)]
        return made

    night(site.create(sources=embedded(5)), vector_field="v")
    first = topic_of(site)
    site.put(embedded(8))
    report = night(site, vector_field="v", relearn=True)
    assert topic_of(site) == first
    assert not {"grown", "shrunk"} & {change["kind"] for change in report["changes"]}


@pytest.mark.parametrize("before", ["set", "lost set", "list"])
@pytest.mark.parametrize("same_ids", [False, True], ids=["new-ids", "same-ids"])
def test_no_correction_passes_to_another_subject(site, monkeypatch, tmp_path, before, same_ids):
    old = tickets(30)
    night(site.create(sources=old), all=before != "list", size=150)
    first = topic_of(site)
    for problem in ("login", "refund", "parcel"):
        unbury("pin", site.index, first[problem], f"Our {problem}")
    if before != "list":
        unbury("hide", site.index, first["sync"])
    if before == "lost set":
        query = {"query": {"term": {"name": f"sweep:{site.index}"}}}
        site.client.delete_by_query(index=site.store.spaces, body=query, refresh=True)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
        taxonomy._latest.clear()

    everything = {"query": {"match_all": {}}}
    site.client.delete_by_query(index=site.index, body=everything, refresh=True)
    others = documents(50, word="the")
    site.put(dict(zip(old, others.values(), strict=True)) if same_ids else others)
    report = night(site, relearn=True)
    assert not any(each["pinned"] for top in report["clusters"] for each in (top, *top["children"]))
    assert sum(cluster["size"] for cluster in report["clusters"]) >= 140


@pytest.mark.parametrize("new_only", [False, True], ids=["full", "new-only"])
def test_the_run_and_status_say_when_arrivals_stop_fitting(site, new_only):
    night(site.create(sources=tickets(50)))
    unbury("hide", site.index, topic_of(site)["sync"])
    night(site)
    site.put(tickets(60, 2, {"sync": PROBLEMS["sync"]}))
    assert night(site, new_only=new_only)["warnings"] == []  # hidden is not unplaced

    site.put({f"odd{n}": strangers(n) for n in range(30)} | tickets(2, 3))
    (warning,) = night(site, new_only=new_only)["warnings"]
    assert warning.startswith("75% of the new documents fit no topic")
    night(site, new_only=new_only)  # a run that finds nothing new clears nothing
    (status,) = json.loads(unbury("status", site.index, "--json").stdout)["jobs"]
    assert (status["unplaced_arrivals"], status["warnings"]) == (0.75, [warning])
    assert "75% of the new documents" in unbury("status").stdout

    site.put(tickets(8, 4))
    assert night(site, new_only=new_only)["warnings"] == site.status()["warnings"] == []


def test_a_run_warns_of_a_category_that_loses_its_example(site):
    example = "refund request, money charged twice"
    categories = [
        {"label": "Refunds", "examples": [example]},
        {"label": "Billing", "examples": [example, "invoice card statement"]},
    ]
    report = night(site.create(sources=tickets(30)), categories=categories)
    assert any("Refunds" in warning and "Billing" in warning for warning in report["warnings"])


def test_calibrating_a_released_set_moves_no_document_and_is_no_growth(site, monkeypatch):
    released = TopicSet.from_bytes((RELEASED / "manual.topics").read_bytes())
    monkeypatch.setattr(learning, "learn", lambda *_, **__: released)
    stored = json.loads(gzip.decompress((RELEASED / "manual.json.gz").read_bytes()))["documents"]
    night(site.create(sources={each.pop("id"): each for each in stored}))
    tags = site.tags()
    site.put({"odd": strangers(0)})
    report = night(site)
    assert len({member for _, member, _ in site.tags()} - {member for _, member, _ in tags}) >= 5
    assert site.tags() > tags and "grown" not in {change["kind"] for change in report["changes"]}
    arrived = read_state(site.store, site.index).assigned.arrived
    assert not arrived.keys() & {key for _, _, key in tags}
