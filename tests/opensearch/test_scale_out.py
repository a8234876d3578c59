"""`run --all`, and tasks on local processes and on Dask."""

import gc
import json
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from indexed import documents

from unbury.errors import UnburyError
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.workflows.run import run_job, run_jobs
from unbury.workflows.run_all import learning
from unbury.workflows.upkeep import forget
from unbury.workflows.workers import StoreAddress, Tasks, _perform

ALL = {"all": True, "size": 30, "slice_size": 100}
STRAYS = {f"stray{n}": {"title": "jaguar", "text": f"zz{'abcde'[n] * 3}"} for n in range(5)}


@pytest.fixture
def large(site, monkeypatch):
    monkeypatch.setattr(learning, "FIT_SAMPLE", 300)
    monkeypatch.setattr(learning, "_ARRIVALS", 100)
    return site.create(sources=documents(200) | STRAYS, settings={"number_of_shards": 2})


def tagged_documents(site, job=None):
    return {member for _, member, _ in site.tags(job)}


def topics_by_cluster(site, job=None):
    found = {}
    for _, member, cluster in site.tags(job):
        found.setdefault(cluster, []).append(member.rstrip("0123456789"))
    return found


def test_every_document_is_assigned_and_what_fits_nowhere_is_left_out(large):
    report = large.run(**ALL)
    tagged = topics_by_cluster(large)
    assert report["hits"] == 605 and len(tagged_documents(large)) >= 590
    assert all(len(set(topics)) == 1 and "stray" not in topics for topics in tagged.values())
    assert large.sizes() == {key: len(members) for key, members in tagged.items()}
    assert large.members() < large.tags() and 0 < len(large.members()) <= 30
    versions = large.versions()
    assert large.run(**ALL)["changes"] == [] and large.versions() == versions


def test_without_tagging_the_documents_are_only_counted(large):
    report = large.run(**ALL, tag_documents=False)
    assert sum(cluster["size"] for cluster in report["clusters"]) >= 590 and not large.tags()
    assert large.run(**ALL, dry_run=True)["hits"] == 605


def test_documents_that_match_no_more_lose_their_tags(large):
    large.run(**ALL)
    large.run(**ALL, query="predator sedan")
    assert not any(member.startswith("guitar") for _, member, _ in large.tags())
    forget(large.store, large.index)
    assert large.sources() == documents(200) | STRAYS


def test_a_stopped_run_resumes_with_the_slices_that_are_left(large):
    slices, stop_at = [], [3]

    def observe(url, body, send):
        if b'"slice"' in body and b'"version"' in body:
            if (number := json.loads(body)["slice"]["id"]) in stop_at:
                raise KeyboardInterrupt
            slices.append(number)
        return send()

    with large.watching(observe):
        with pytest.raises(KeyboardInterrupt):
            large.run(**ALL)
        assert large.status()["slices"] == {"done": 3, "of": 7}
        stop_at.clear()
        report = large.run(**ALL)
    assert slices == list(range(7)) and report["hits"] == 605
    assert report["tags"]["tagged"] == len(tagged_documents(large))
    assert large.status()["slices"] is None


def test_a_pool_runs_jobs_and_slices_and_one_failure_stops_no_other(large):
    names = [f"{large.index}-{n}" for n in range(4)]
    jobs = [
        large.job(name=names[0], index=f"{large.index}-missing"),
        large.job(name=names[1], size=60),
        large.job(name=names[2], size=60),
        large.job(name=names[3], **ALL),
    ]
    with Tasks(large.store, workers=2) as tasks:
        reports = {report.job: report for report in run_jobs(tasks, jobs)}
    assert "no such index" in reports[names[0]].error
    assert all(large.tags(name) == large.members(name) != set() for name in names[1:3])
    assert reports[names[3]].tags["tagged"] == len(tagged_documents(large, names[3])) >= 590
    assert large.status(names[0])["runs"][0]["outcome"] == "failed"


def test_no_credentials_travel_with_a_task(site, monkeypatch):
    monkeypatch.setattr(Store, "uuid", lambda _: "u")
    tasks = Tasks(Store(connect(url := "http://ann:hunter2@127.0.0.1:1/search")), url)
    assert tasks._address.url == "http://127.0.0.1:1/search"
    assert b"hunter2" not in pickle.dumps(tasks._address)


def test_a_worker_refuses_another_cluster(site):
    with pytest.raises(UnburyError, match="another cluster"):
        _perform(StoreAddress("", site.store.prefix, "the UUID of another store"), print, None)


@pytest.fixture
def dask_cluster(site, tmp_path):
    """A real scheduler and two workers, whose environment names the server."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    shared = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard"]
    loopback = ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *shared, *loopback]
            process = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file=str(file), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield client, workers


def test_dask_gives_the_local_result_though_a_worker_is_killed(large, dask_cluster):
    client, workers = dask_cluster
    local, spread = f"{large.index}-local", f"{large.index}-dask"
    expected = large.run(name=local, query="*", **ALL)

    def kill_a_busy_worker():
        for _ in range(1200):
            if large.tags(spread) and all(client.processing().values()):
                workers[0].kill()
                return True
            time.sleep(0.05)

    job = large.job(name=spread, query="*", writes_per_second=100, **ALL)
    with (
        ThreadPoolExecutor() as threads,
        Tasks(large.store, scheduler=client.scheduler.address) as t,
    ):
        killed = threads.submit(kill_a_busy_worker)
        report = run_job(large.store, job, tasks=t).to_dict()
        assert killed.result()
        (whole_job,) = run_jobs(t, [large.job(size=60)])
    assert large.tags(spread) == large.tags(local)
    assert [c["size"] for c in report["clusters"]] == [c["size"] for c in expected["clusters"]]
    assert whole_job.tags["tagged"] and large.tags() == large.members()


def test_a_dask_cluster_without_workers_is_named_and_given_up(site, caplog):
    import dask
    from distributed import LocalCluster

    with (
        LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
        Tasks(site.store, scheduler=cluster.scheduler_address) as tasks,
    ):
        assert tasks.width == 1
        with (
            dask.config.set({"distributed.comm.timeouts.connect": "500ms"}),
            pytest.raises(UnburyError, match="has no workers"),
        ):
            list(tasks.map(os.getenv, [1]))
    assert "no workers. Waiting 0.5 s" in caplog.text


def test_a_task_leaves_a_shared_workers_collector_alone(site):
    before = gc.get_threshold()
    gc.set_threshold(700)
    try:
        where = StoreAddress("", site.store.prefix, site.store.uuid())
        assert _perform(where, lambda *_: gc.get_threshold()[0], None) == 700
    finally:
        gc.set_threshold(*before)


def test_a_scheduler_address_that_is_wrong_is_one_clear_error(site):
    with (
        Tasks(site.store, scheduler="nonsense://x") as tasks,
        pytest.raises(UnburyError, match="Dask scheduler"),
    ):
        list(tasks.map(os.getenv, [1]))
