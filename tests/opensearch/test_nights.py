"""`run --all` from night to night: topics stay, new ones appear, and corrections last."""

import json
import sys
from collections import Counter

import pytest
from indexed import unbury
from tickets import BATTERY, PROBLEMS, problem_of, tickets

from unbury.errors import InputError, UnburyError
from unbury.opensearch.store import blobs
from unbury.opensearch.store.locks import Lease, Lock
from unbury.opensearch.store.records import read_state
from unbury.workflows.run_all import learning, taxonomy
from unbury.workflows.upkeep import forget


@pytest.fixture
def desk(site):
    return site.create(sources=tickets(60), settings={"number_of_shards": 2})


def night(site, **options):
    return site.run(**{"query": "*", "all": True, "size": 20} | options)


def topic_of(site):
    """Each problem's commonest top-level topic, by the tags."""
    recorded = site.recorded()
    pairs = Counter((problem_of(member), key) for _, member, key in site.tags() if key in recorded)
    return {problem: key for (problem, key), _ in reversed(pairs.most_common())}


def members_of(site, key):
    return {member for _, member, tagged in site.tags() if tagged == key}


def assert_counts_are_the_tags(site):
    assert site.sizes() == Counter(key for _, _, key in site.tags())


def trends(site):
    topics = json.loads(unbury("topics", site.index, "--json").stdout)["topics"]
    return [topic["trend"] for topic in topics if topic["trend"]]


def stop_at_the_first_tags(site, **options):
    def observe(url, body, send):
        answer = send()
        if site.is_tagging(url, body):
            raise KeyboardInterrupt
        return answer

    with site.watching(observe), pytest.raises(KeyboardInterrupt):
        night(site, **options)


def documents_read(site, **options):
    read = []

    def observe(url, body, send):
        answer = send()
        if '"_scroll_id"' in answer[2] and '"_source"' in answer[2]:
            read.extend(hit["_id"] for hit in json.loads(answer[2])["hits"]["hits"])
        return answer

    with site.watching(observe):
        return night(site, **options), read


@pytest.mark.parametrize("sample", [30_000, 240], ids=["whole", "sampled"])
def test_old_documents_stay_put_while_a_new_topic_appears(desk, monkeypatch, sample):
    monkeypatch.setattr(learning, "FIT_SAMPLE", sample)
    monkeypatch.setattr(learning, "_ARRIVALS", sample // 3)
    night(desk)
    first, tags = topic_of(desk), desk.tags()
    assert len(set(first.values())) == len(PROBLEMS)
    desk.put(tickets(3, 2) | tickets(25, 2, {"sync": PROBLEMS["sync"]}) | tickets(15, 2, BATTERY))
    report = night(desk, refit_after="0s")
    now = topic_of(desk)
    assert desk.tags() > tags and now.items() > first.items() and len(set(now.values())) == 6
    noted = {
        (c["kind"], c["id"], c.get("was")) for c in report["changes"] if c["id"] in now.values()
    }
    assert noted == {("new", now["battery"], None), ("grown", now["sync"], 60)}
    assert_counts_are_the_tags(desk)


def test_both_levels_are_tagged_and_counted(site):
    kinds = {
        "a": "invoice card statement",
        "b": "voucher gift coupon",
        "c": "paypal wallet transfer",
    }
    shared = "refund money charged billing"
    parts = {f"refund{k}": ("refund request", f"{shared} {words}") for k, words in kinds.items()}
    others = {name: told for name, told in PROBLEMS.items() if name != "refund"}
    site.create(sources=tickets(80, problems=others | parts))
    report = night(site)
    parent = next(cluster for cluster in report["clusters"] if cluster["children"])
    child = parent["children"][0]
    assert members_of(site, child["id"]) < members_of(site, parent["id"])
    labels = site.sources()[min(members_of(site, child["id"]))]["clusters"]["labels"]
    assert {f"[{site.index}] {each['label']}" for each in (parent, child)} <= set(labels)
    assert_counts_are_the_tags(site)


def test_new_only_reads_what_arrived_or_changed_and_nothing_else(desk, monkeypatch):
    monkeypatch.setattr("unbury.opensearch.reading.changes._BLOCK", 16)
    night(desk)
    topics = topic_of(desk)
    assert documents_read(desk, new_only=True)[1] == []
    arrived = tickets(2, 2)
    desk.client.delete(index=desk.index, id="sync010001")
    desk.put(arrived)
    edit = {"doc": tickets(1)["parcel010000"]}
    desk.client.update(index=desk.index, id="login010000", body=edit, refresh=True)
    report, read = documents_read(desk, new_only=True)
    assert sorted(read) == sorted([*arrived, "login010000"]) and report["tags"]["tagged"] == 11
    assert "login010000" in members_of(desk, topics["parcel"]) - members_of(desk, topics["login"])
    assert report["hits"] == 309 and documents_read(desk, new_only=True)[1] == []
    assert_counts_are_the_tags(desk)
    assert [run["new_only"] for run in desk.status()["runs"]] == [True, False]


def test_new_only_misses_no_write_that_lands_during_a_run(desk):
    late = tickets(1, 2)
    with desk.before_tagging(lambda: desk.put(late)):
        night(desk)
    night(desk, new_only=True)
    assert {member for _, member, _ in desk.tags()} >= late.keys()
    assert_counts_are_the_tags(desk)


def test_new_only_untags_what_left_the_query_and_meets_new_indices(site):
    site.create(f"{site.index}-1", tickets(60), aliases={site.index: {}})
    open_only = {"bool": {"must_not": {"term": {"closed": True}}}}
    night(site, query=open_only)
    site.client.update(index=f"{site.index}-1", id="login010000", body={"doc": {"closed": True}})
    site.client.indices.refresh(index=site.index)
    site.create(f"{site.index}-2", tickets(1, 2), aliases={site.index: {}})
    report, read = documents_read(site, query=open_only, new_only=True)
    assert (report["tags"]["tagged"], report["tags"]["untagged"], len(read)) == (5, 1, 5)
    assert_counts_are_the_tags(site)


def test_new_only_leaves_the_work_to_a_run_that_is_at_it(desk):
    night(desk)
    command = "run", desk.index, "*", "--job", desk.index, "--all", "--lock-seconds", 0.5
    with Lock(desk.store, Lease(f"job:{desk.index}", 30)).held():
        assert "Skipped" in unbury(*command, "--new-only").stdout
        unbury(*command, code=1)


def test_relearning_keeps_ids_and_reports_no_growth(desk):
    night(desk)
    first = topic_of(desk)
    report = night(desk, relearn=True, fields=["text"])
    assert topic_of(desk) == first
    assert not [change for change in report["changes"] if change["kind"] in ("grown", "shrunk")]


def test_corrections_show_at_once_reach_the_documents_and_outlast_relearning(desk):
    night(desk)
    was, job = topic_of(desk), desk.index
    unbury("merge", job, was["refund"], was["parcel"])
    unbury("hide", job, was["sync"])
    unbury("pin", job, was["refund"], "Orders")
    listed = json.loads(unbury("topics", job, "--json").stdout)
    assert tuple(listed["topics"][0][key] for key in ("id", "label", "size")) == (
        was["refund"],
        "Orders",
        120,
    )
    assert len(listed["topics"]) == 3 and list(listed["hidden"]) == [was["sync"]]
    assert was["refund"] in unbury("pin", job, was["parcel"], "Parcels", code=2).stderr

    expected = {name: was[name] for name in ("login", "screen", "refund")} | {
        "parcel": was["refund"]
    }
    for options in ({"new_only": True}, {}, {"relearn": True}):
        assert not [c for c in night(desk, **options)["changes"] if c["kind"] == "grown"]
        assert topic_of(desk) == expected and desk.recorded()[was["refund"]]["label"] == "Orders"
        assert f"[{job}] Orders" in desk.sources()["parcel010000"]["clusters"]["labels"]
        assert_counts_are_the_tags(desk)
    unbury("hide", job, was["sync"], "--remove")
    night(desk)
    assert topic_of(desk)["sync"] == was["sync"] and not trends(desk)


def test_a_result_list_cannot_be_merged_but_hands_its_ids_and_pins_to_all(desk):
    desk.run(query="*", size=300)
    was = topic_of(desk)
    assert "--all" in unbury("merge", desk.index, was["login"], was["sync"], code=2).stderr
    unbury("pin", desk.index, was["login"], "Access")
    night(desk)
    assert topic_of(desk) == was and desk.recorded()[was["login"]]["label"] == "Access"


def test_own_categories_by_examples_and_by_query(desk):
    examples = ["cracked screen glass flickers", "touch display panel has dead pixels"]
    categories = [
        {"label": "Displays", "examples": examples},
        {"label": "Customs", "query": "customs"},
    ]
    customs = {key for key, source in tickets(60).items() if "customs" in source["text"]}
    for options in ({}, {"relearn": True}):
        report = night(desk, categories=categories, **options)
        ids = {cluster["label"]: cluster["id"] for cluster in report["clusters"]}
        assert members_of(desk, ids["Customs"]) == customs
        assert Counter(map(problem_of, members_of(desk, ids["Displays"]))) == {"screen": 60}
        assert_counts_are_the_tags(desk)
    assert "job file" in unbury("hide", desk.index, ids["Customs"], code=2).stderr
    assert not [change for change in night(desk)["changes"] if change["kind"] == "grown"]
    assert not members_of(desk, ids["Customs"]) and ids["Customs"] not in desk.recorded()
    with pytest.raises(InputError, match="either examples or a query"):
        night(desk, categories=[{"label": "Empty"}])


def test_users_synonyms_count_for_every_document(desk):
    desk.put({"login990000": {"title": "pwd", "text": "pwd otp"}})
    night(desk, synonyms=["pwd => password", "otp => authenticator"])
    assert "login990000" in members_of(desk, topic_of(desk)["login"])


@pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])
def test_keep_tags_leaves_documents_behind_a_moving_window_alone(desk, whole):
    def window(day):
        query = {"range": {"at": {"gte": f"2026-03-{day:02}"}}}
        trends = {"time_field": "at"} if whole else {}
        return night(desk, query=query, all=whole, size=300, keep_tags=True, **trends)

    window(1)
    before = desk.tags()
    desk.put(tickets(20, 2))
    report = window(2)
    assert desk.tags() > before and report["hits"] == 100 and not report["tags"]["untagged"]
    if whole:
        assert report["clusters"][0]["periods"] == {"2026-03-01": 60, "2026-03-02": 20}
        unbury("merge", desk.index, *(cluster["id"] for cluster in report["clusters"][:2]))
        assert window(2)["clusters"][0]["periods"] == {"2026-03-01": 120, "2026-03-02": 40}
    forget(desk.store, desk.index)
    assert desk.sources() == tickets(60) | tickets(20, 2)


def test_a_lost_topic_set_stops_the_job_and_keeps_its_tags(desk, monkeypatch, tmp_path):
    night(desk, size=300)
    first, tags = topic_of(desk), desk.tags()
    query = {"query": {"term": {"name": f"sweep:{desk.index}"}}}
    desk.client.delete_by_query(index=desk.store.spaces, body=query, refresh=True)
    night(desk, size=300)  # from the local copy, which it stores again
    assert desk.client.delete_by_query(index=desk.store.spaces, body=query, refresh=True)["deleted"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "another machine"))
    taxonomy._latest.clear()
    with pytest.raises(UnburyError, match="--relearn"):
        night(desk)
    assert desk.tags() == tags
    night(desk, relearn=True)
    assert topic_of(desk) == first


def test_a_job_may_start_on_an_empty_index(site):
    mappings = {"properties": {"title": {"type": "text"}, "text": {"type": "text"}}}
    assert night(site.create(sources={}, mappings=mappings))["clusters"] == []
    site.put(tickets(60))
    assert len(night(site, new_only=True)["clusters"]) == len(PROBLEMS)
    assert not trends(site)


def test_a_set_from_a_handful_of_documents_is_learnt_again_once_there_are_many(site):
    night(site.create(sources=tickets(5)))
    first = topic_of(site)
    site.put(tickets(60, 2))
    night(site)
    assert topic_of(site) == first and read_state(site.store, site.index).learnt.documents == 325


def test_embeddings_in_the_index_count(site):
    made = tickets(120, problems={"all": ("ticket", "one two three four five six seven eight")})
    for number, source in enumerate(made.values()):
        source["embedding"] = {"v": [float(number % 3 == axis) + number / 1e4 for axis in range(3)]}
    site.create(sources=made)
    report = night(site, vector_field="embedding.v")
    axes = [{int(key[-4:]) % 3 for key in members_of(site, c["id"])} for c in report["clusters"]]
    assert sorted(map(sorted, axes)) == [[0], [1], [2]] and report["tags"]["tagged"] == 120


def test_the_run_after_a_stopped_one_also_tags_what_arrived_since(desk, monkeypatch):
    with monkeypatch.context() as stopped, pytest.raises(SystemExit):
        stopped.setattr(
            "unbury.workflows.tagging.Tagging.untag_unmatched", lambda *_, **__: sys.exit()
        )
        night(desk)
    desk.put(tickets(10, 2))
    assert night(desk)["hits"] == len({member for _, member, _ in desk.tags()}) == 350
    assert_counts_are_the_tags(desk)


def test_a_label_pinned_while_the_first_run_is_stopped_lasts(desk):
    desk.run(query="*", size=300, tag_documents=False)
    key = min(desk.recorded())
    stop_at_the_first_tags(desk)
    unbury("pin", desk.index, key, "Mine")
    night(desk)
    assert desk.recorded()[key]["label"] == "Mine"


def test_renamed_fields_wipe_no_tag(site):
    site.create(old := f"{site.index}-1", tickets(60), aliases={site.index: {}})
    night(site, size=300)
    first, renamed = topic_of(site), {"title": "subject", "text": "body"}
    copies = {
        key: {renamed.get(k, k): v for k, v in s.items()} for key, s in site.sources().items()
    }
    site.client.indices.delete(index=old)
    site.create(f"{site.index}-2", copies, aliases={site.index: {}})
    with pytest.raises(UnburyError, match=r"reads title, text, which .* no longer has"):
        night(site, new_only=True)
    assert topic_of(site) == first
    night(site, relearn=True)
    assert topic_of(site) == first


def test_equal_ids_in_two_indices_confuse_neither_pins_nor_examples(site):
    for problem in PROBLEMS:
        sources = tickets(60, problems={problem: PROBLEMS[problem]}).values()
        site.create(f"{site.index}-{problem}", dict(enumerate(sources)), aliases={site.index: {}})

    def homes():
        return {(index, key) for index, _, key in site.tags() if key in site.recorded()}

    site.run(query="*", size=300)
    first = homes()
    night(site)
    assert homes() == first
    for topic in json.loads(unbury("topics", site.index, "--json").stdout)["topics"]:
        for example in topic["examples"]:
            assert (example["index"], topic["id"]) in first
            assert example["title"] == PROBLEMS[example["index"].rpartition("-")[2]][0]


def test_new_only_does_not_hide_that_documents_were_rejected(site):
    lenient = {"properties": {"year": {"type": "long", "ignore_malformed": True}}}
    site.create(sources=tickets(60), mappings=lenient)
    site.put({"login99": tickets(1)["login010000"] | {"year": "none"}})
    lenient["properties"]["year"]["ignore_malformed"] = False
    site.client.indices.put_mapping(index=site.index, body=lenient)
    with pytest.raises(UnburyError, match="no longer fit"):
        night(site)
    night(site, new_only=True)
    assert "left out" in unbury("status", site.index, "--max-age", "1d", code=1).stderr


def test_nothing_stored_holds_a_word_of_a_single_document(desk):
    desk.put({"login010000": tickets(1)["login010000"] | {"title": "password reset Zanzibar"}})
    night(desk)
    for index in (desk.store.clusters, desk.store.jobs):
        assert "zanzibar" not in str(desk.sources(index)).lower()
    state = desk.client.get(index=desk.store.jobs, id=f"job:{desk.index}")["_source"]
    assert (
        b"zanzibar"
        not in blobs.read_blob(desk.store, blobs.Blob(**state["learnt"]["blob"])).lower()
    )
    forget(desk.store, desk.index)
    assert not desk.store.ids(desk.store.spaces, name=f"sweep:{desk.index}")
