"""After a signal or a failure no write starts, and a killed worker costs only its own job."""

import os
import signal
import threading
import time

import pytest
from opensearchpy import TransportError

from unbury.errors import UnburyError
from unbury.opensearch import bulk
from unbury.opensearch.reading.scrolls import pages
from unbury.opensearch.reading.searches import Search
from unbury.opensearch.store.locks import Lease, Lock
from unbury.workflows import run
from unbury.workflows.workers import Tasks


def is_locked(site, job):
    return site.store.document(site.store.jobs, f"lock:job:{job}") is not None


@pytest.fixture
def interrupting():
    """SIGUSR1 acts as Ctrl-C, which a test in the background would ignore."""
    usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    yield
    signal.signal(signal.SIGUSR1, usual)


@pytest.fixture
def two_bulks(site, monkeypatch):
    monkeypatch.setattr(bulk, "_ITEMS", 15)
    return site.create()


def test_a_signal_waits_for_no_stalled_bulk_and_none_is_sent_again(two_bulks, interrupting):
    site, senders = two_bulks, []
    both, has_ended = threading.Barrier(2, timeout=30), threading.Event()

    def observe(url, body, send):
        if site.is_tagging(url, body) and threading.current_thread() not in senders:
            senders.append(threading.current_thread())
            if both.wait():
                signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            has_ended.wait(10)
            raise TransportError(503, "stalled", {})  # which the client itself would repeat
        return send()

    with site.watching(observe):
        with pytest.raises(KeyboardInterrupt):
            site.run()
        assert all(sender.daemon for sender in senders) and not is_locked(site, site.index)
        has_ended.set()
        while set(senders) & set(threading.enumerate()):
            time.sleep(0.01)
    assert not site.tags()


def test_a_bulk_is_not_sent_again_once_the_other_has_failed(two_bulks):
    site, senders = two_bulks, {}
    both = threading.Barrier(2, timeout=30)

    def observe(url, body, send):
        if not site.is_tagging(url, body) or threading.current_thread() in senders.values():
            return send()
        senders[is_first := b'"car0"' in body] = threading.current_thread()
        both.wait()
        if is_first:
            raise TransportError(500, "failed", {})
        senders[True].join(1)
        raise TransportError(503, "busy", {})

    with site.watching(observe), pytest.raises(UnburyError, match="500"):
        site.run()
    assert not site.tags()


def attempt_or_die(store, order):
    """Runs in a worker, in place of the job."""
    with run._lock(store, order).held():
        if order.job.query == "die":
            os.kill(os.getpid(), signal.SIGKILL)
    return order.job.name


def test_a_killed_worker_fails_its_own_job_and_the_others_run(site, monkeypatch):
    monkeypatch.setattr(run, "_attempt_on_worker", attempt_or_die)
    others = [f"{site.index}-{n}" for n in range(3)]
    jobs = [site.job(query="die"), *(site.job(name=name) for name in others)]
    with Tasks(site.store, workers=2) as tasks:
        reports = list(run.run_jobs(tasks, jobs))
    (failure,) = (report for report in reports if report not in others)
    assert len(reports) == 4 and failure.job == site.index and "killed" in failure.error
    assert site.status()["runs"][0]["error"] == failure.error and not is_locked(site, site.index)


def hold_and_interrupt(store, name):
    """Runs in a worker. The first task signals the parent, and any that goes on makes an index."""
    with Lock(store, Lease(f"job:{name}", 30)).held():
        if name.endswith("-0"):
            os.kill(os.getppid(), signal.SIGUSR1)
        time.sleep(10)
        store.client.indices.create(index=name)


def test_a_signal_stops_running_and_waiting_tasks_and_frees_their_locks(site, interrupting):
    names = [f"{site.index}-{n}" for n in range(4)]
    with pytest.raises(KeyboardInterrupt), Tasks(site.store, workers=2) as tasks:
        list(tasks.map(hold_and_interrupt, names))
    assert not site.client.indices.get(index=f"{site.index}-*")
    assert not any(is_locked(site, name) for name in names)


def test_tidying_up_after_a_signal_does_not_wait_long_for_the_server(site, monkeypatch):
    connection, waits = site.create().client.transport.get_connection(), []
    perform = connection.perform_request

    def watched(*arguments, timeout=None, **rest):
        waits.append(timeout)
        return perform(*arguments, timeout=timeout, **rest)

    with pytest.raises(KeyboardInterrupt), Lock(site.store, Lease(f"job:{site.index}", 30)).held():
        for _ in pages(site.client, Search.plain(site.index, {"match_all": {}})):
            monkeypatch.setattr(connection, "perform_request", watched)
            raise KeyboardInterrupt
    assert waits == [3, 3, 3] and not is_locked(site, site.index)
