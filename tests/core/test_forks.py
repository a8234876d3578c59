"""A process that forks while another of its threads is inside unbury."""

import multiprocessing
from functools import cached_property
from threading import Event, Thread

import pytest
from made_up_topics import documents_on

import unbury
from unbury.core import threads

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")


class Lazy:
    def __init__(self, compute):
        self.compute = compute

    @cached_property
    def value(self):
        with threads.one_thread():
            return self.compute()


def test_the_child_waits_for_no_lock_of_a_thread_that_it_lacks(monkeypatch):
    monkeypatch.setattr(threads, "_STARTED_WITH_ONE", False)
    monkeypatch.setattr(threads, "Lazy", Lazy, raising=False)  # as if it were one of our classes
    inside, forked = Event(), Event()

    def hold_the_locks():
        with threads._lock:
            inside.set()
            forked.wait()

    def work():
        assert Lazy(lambda: 1).value == 1 and not threads._callers

    (thread := Thread(target=lambda: Lazy(hold_the_locks).value)).start()
    inside.wait()
    (child := multiprocessing.get_context("fork").Process(target=work, daemon=True)).start()
    forked.set()
    thread.join()
    child.join(20)
    child.kill()
    assert child.exitcode == 0


def test_a_child_that_is_forked_during_assign_can_assign(monkeypatch):
    monkeypatch.setattr(threads, "_STARTED_WITH_ONE", False)
    documents = documents_on(range(4), 30)
    topic_set, done = unbury.learn(documents), Event()
    expected = topic_set.assign(documents)

    def keep_assigning():
        while not done.is_set():
            topic_set.assign(documents)

    def work():
        assert topic_set.assign(documents) == expected

    (thread := Thread(target=keep_assigning)).start()
    try:
        for _ in range(20):
            (child := multiprocessing.get_context("fork").Process(target=work, daemon=True)).start()
            child.join(20)
            child.kill()
            assert child.exitcode == 0
    finally:
        done.set()
        thread.join()
