"""From run to run: stable topics, pins, history, locks, and dying at any point."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import count

import pytest
from indexed import TOPICS, documents

from unbury.errors import InputError, UnburyError
from unbury.opensearch.store import locks, records
from unbury.opensearch.store.locks import Lease, Lock, LockLostError
from unbury.workflows import journal
from unbury.workflows.corrections import Corrections

WITHOUT_GUITARS = {
    "bool": {"must": {"match": {"title": "jaguar"}}, "must_not": {"match": {"title": "guitar"}}}
}


def named(report):
    """Topic -> its cluster's ID and label."""
    return {c["ids"][0].rstrip("0123456789"): (c["id"], c["label"]) for c in report["clusters"]}


def kinds(report):
    return sorted((change["kind"], change["id"]) for change in report["changes"])


def test_topics_keep_their_ids_while_they_grow_go_and_come_back(site):
    first = named(site.create().run())
    site.put(documents(5, 10, {"cat": TOPICS["cat"]}))
    site.put(
        documents(topics={"os": ("apple release", "mac kernel update desktop finder unix dock")})
    )
    report = site.run(query=WITHOUT_GUITARS)
    now = named(report)
    assert (now["cat"], now["car"]) == (first["cat"], first["car"])
    assert kinds(report) == [
        ("gone", first["guitar"][0]),
        ("grown", first["cat"][0]),
        ("new", now["os"][0]),
    ]
    assert site.status()["changes"] == report["changes"]
    assert named(site.run()) == first | now
    assert site.tags() == site.members()


def test_topics_keep_their_ids_when_every_document_is_replaced(site):
    first = named(site.create().run())
    site.client.indices.delete(index=site.index)
    assert named(site.create(sources=documents(start=100)).run()) == first


def test_a_pinned_label_stays_until_it_is_removed(site):
    key, label = named(site.create().run())["cat"]
    Corrections(site.store, site.index).pin(key, "Big cats")
    assert (site.recorded()[key]["label"], site.recorded()[key]["coverage"]) == ("Big cats", None)
    assert named(site.run())["cat"] == (key, "Big cats")
    assert f"[{site.index}] Big cats" in site.sources()["cat0"]["clusters"]["labels"]
    Corrections(site.store, site.index).pin(key, None)
    assert site.recorded()[key]["coverage"] is None
    assert named(site.run())["cat"] == (key, label)
    with pytest.raises(InputError, match="Unknown cluster"):
        Corrections(site.store, site.index).pin("nothing", "x")


def test_pin_refuses_another_topics_label_and_a_topic_that_is_there_no_more(site):
    first = named(site.create().run())
    with pytest.raises(InputError, match=f"is the label of {first['car'][0]}"):
        Corrections(site.store, site.index).pin(first["cat"][0], first["car"][1].upper())
    site.put({f"guitar{n}": documents(20)[f"car{n + 10}"] for n in range(10)})
    report = site.run()
    assert ("merged", first["guitar"][0]) in kinds(report)
    with pytest.raises(InputError, match=f"has merged into {first['car'][0]}"):
        Corrections(site.store, site.index).pin(first["guitar"][0], "Guitars")
    assert not any(cluster["pinned"] for cluster in site.run()["clusters"])


def test_a_label_that_is_banned_later_is_not_kept(site):
    key, label = named(site.create().run())["cat"]
    again = named(site.run(banned_labels=[label]))["cat"]
    assert again[0] == key and label not in again[1]


def test_explanations_are_recorded_unasked(site):
    assert "explanation" not in site.create(sources=documents(25)).run()["clusters"][0]
    recorded = site.recorded().values()
    assert all(cluster["explanation"]["phrases"] for cluster in recorded)
    assert any(cluster["buried_reasons"] for cluster in recorded)


def test_history_is_bounded_and_holds_failures(site, monkeypatch):
    monkeypatch.setattr(journal, "HISTORY", 3)
    site.create()
    for _ in range(3):
        site.run(tag_documents=False)
    with pytest.raises(UnburyError):
        site.run(query={"no_such_query": {}})
    runs = site.status()["runs"]
    assert [run["outcome"] for run in runs] == ["failed", "ok", "ok"]
    assert "no_such_query" in runs[0]["error"]


def test_two_queries_never_share_a_default_name(site):
    site.create()
    jobs = [site.run(name="", query=query)["job"] for query in ("jaguar", "sedan guitar")]
    assert [len(site.recorded(job)) for job in jobs] == [3, 2]


def lock(site, seconds=0.5, **lease):
    return Lock(site.store, Lease(f"job:{site.index}", seconds, **lease))


def test_racing_holders_never_overlap(site):
    inside, most = [], []

    def work(number):
        with lock(site, 20).held():
            inside.append(number)
            time.sleep(0.02)
            most.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(5) as threads:
        list(threads.map(work, range(5)))
    assert most == [1] * 5


def test_a_living_holder_keeps_a_second_run_out(site):
    with lock(site.create(), 30).held(), pytest.raises(UnburyError, match="still working"):
        site.run(lock_seconds=0.5)
    assert not site.recorded()


def test_a_dead_holders_lock_expires(site):
    lock(site)._update(locks._TAKE, take=True)
    assert len(site.create().run()["clusters"]) == 3


def test_a_holder_that_was_only_slow_finds_out_before_it_writes_again(site, monkeypatch):
    monkeypatch.setattr(Lock, "_keep_alive", lambda *_: None)  # as in a frozen process
    with ExitStack() as stack:

        def observe(url, body, send):
            answer = send()
            if url == "/_bulk" and b'"unfinished"' in body:
                stack.enter_context(successor.held())
            return answer

        successor = lock(site, 30)
        with site.create().watching(observe), pytest.raises(LockLostError):
            site.run(lock_seconds=2)
        assert site.sources() == documents() and not site.recorded()
        successor.renew()  # the loser's release left it alone


def test_a_retried_task_takes_over_from_its_first_attempt(site):
    with (
        lock(site, 30, run="r").held() as first,
        lock(site, 30, run="r").held(),
        pytest.raises(LockLostError),
    ):
        first.renew()


class Killed(BaseException):
    pass


def test_dying_after_any_write_leaves_clusters_and_the_next_run_repairs_all(site):
    site.create().run(query="predator sedan")

    def die_at(limit):
        writes = count(1)

        def observe(url, body, send):
            answer = send()
            if url == "/_bulk" and next(writes) == limit:
                raise Killed
            return answer

        with site.watching(observe), suppress(Killed):
            return site.run(query="guitar")

    for limit in count(1):
        finished = die_at(limit)
        assert site.recorded()
        site.run(query="predator sedan")
        assert site.tags() == site.members() and len(site.tags()) == 20
        if finished:
            break
    assert limit > 5 and records.read_state(site.store, site.index).runs[0].outcome == "ok"
