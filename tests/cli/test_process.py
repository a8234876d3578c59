"""The import that runs beside a request."""

import sys
import threading

import pytest

from unbury.process import importing


@pytest.fixture
def slow_module(tmp_path, monkeypatch):
    """A module whose import ends only after the event is set."""
    (tmp_path / "slow_module.py").write_text("import sys\nreleased = sys.release.wait(10)\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "release", release := threading.Event(), raising=False)
    yield release
    del sys.modules["slow_module"]


def test_the_block_runs_during_the_import_and_waits_for_it(slow_module):
    with importing("slow_module"):
        slow_module.set()
    assert sys.modules["slow_module"].released


def test_a_failed_block_leaves_no_import_half_done(slow_module):
    with pytest.raises(KeyError), importing("slow_module"):
        slow_module.set()
        raise KeyError
    assert sys.modules["slow_module"].released
