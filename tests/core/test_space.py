import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from samples import assert_topics_found, topic_hits
from scipy.sparse import csr_array
from sklearn.utils.extmath import randomized_svd

import unbury
from unbury.core.space import fit as fitting
from unbury.core.space.lsi import truncated_svd


@pytest.fixture(scope="module")
def space():
    return unbury.fit(topic_hits(60, seed=1))


def test_a_saved_space_gives_the_same_result(space, tmp_path):
    unbury.save_space(space, tmp_path / "a.space")
    loaded = unbury.load_space(tmp_path / "a.space")
    assert loaded.checksum == space.checksum
    assert unbury.cluster(topic_hits(), space=loaded) == unbury.cluster(topic_hits(), space=space)
    assert [path.name for path in tmp_path.iterdir()] == ["a.space"]


@settings(derandomize=True, deadline=None)
@given(st.data())
def test_a_cut_or_changed_space_is_never_loaded(space, data):
    stored = space.to_bytes()
    at = data.draw(st.integers(0, len(stored) - 1))
    for broken in stored[:at], stored[:at] + bytes([stored[at] ^ 1]) + stored[at + 1 :]:
        with pytest.raises(unbury.InputError):
            unbury.Space.from_bytes(broken)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["é", "漢字", "c++", "oak", "elm", "7"])).map(" ".join)))
def test_any_space_survives_its_bytes(texts):
    stored = unbury.fit([{"text": text} for text in texts]).to_bytes()
    assert unbury.Space.from_bytes(stored).to_bytes() == stored


def test_a_newer_format_is_refused_by_name(space):
    newer = space.to_bytes().replace(b"\n\x02\0\0\0", b"\n\x03\0\0\0", 1)
    with pytest.raises(unbury.InputError, match="format version 3"):
        unbury.Space.from_bytes(newer)


def test_a_space_whose_parts_disagree_is_refused_despite_its_checksum(space):
    narrow = replace(space.themes, steps=space.themes.steps[:, :5])
    for change in (
        {"terms": space.terms[1:]},
        {"df": space.df[1:]},
        {"forms": {"sedan": len(space.terms)}},
        {"forms": ["sedan"]},
        {"themes": narrow},
        {"documents": 0},
    ):
        with pytest.raises(unbury.InputError, match="space is damaged"):
            unbury.Space.from_bytes(replace(space, **change).to_bytes())


def test_a_result_does_not_depend_on_what_a_space_has_seen(space):
    fresh = unbury.Space.from_bytes(space.to_bytes())
    first, second = (unbury.cluster(topic_hits(), space=fresh, explain=True) for _ in range(2))
    assert first == second


def test_a_space_holds_no_word_of_a_single_document():
    documents = [*topic_hits(), {"text": "hunter2secret sedans"}, {"text": "hunter2secret sedans"}]
    stored = unbury.fit(documents).to_bytes()
    assert b"hunter2" not in stored
    assert b"sedans" not in stored
    assert b"sedan" in stored


def test_too_frequent_terms_have_no_direction():
    space = unbury.fit({**hit, "title": "everywhere"} for hit in topic_hits(60))
    assert not space.basis.steps[space.terms.index("everywher")].any()
    assert space.basis.steps[space.terms.index("sedan")].any()


@pytest.mark.parametrize("size", [0, 1, 2, 24])
def test_a_corpus_may_be_smaller_than_the_dimensions(size):
    space = unbury.fit(topic_hits()[:size], dimensions=256)
    assert space.dimensions <= size
    assert_topics_found(unbury.cluster(topic_hits(), space=space))


def test_a_long_stream_is_sampled_the_same_way_each_time(monkeypatch):
    monkeypatch.setattr(fitting, "FIT_SAMPLE", 50)
    documents = sorted(topic_hits(100), key=lambda hit: hit["id"])
    one, other = unbury.fit(iter(documents)), unbury.fit(iter(documents))
    assert one.checksum == other.checksum
    assert one.documents <= 50
    assert {"sedan", "rainforest", "atari"} <= set(one.terms)


@pytest.mark.parametrize("rows", [30, 400])
def test_the_svd_agrees_with_scikit_learns(rows):
    rng = np.random.default_rng(0)
    matrix = (rng.random((rows, 8)) ** 4 @ rng.random((8, 120)) ** 4).astype(np.float32)
    basis, values = truncated_svd(csr_array(matrix), 5)
    _, expected, directions = randomized_svd(matrix, 5, random_state=0)
    assert values == pytest.approx(expected, rel=1e-3)
    assert np.abs(directions @ basis).diagonal() == pytest.approx(1, abs=1e-2)


def test_a_space_does_not_depend_on_the_number_of_threads():
    code = """
import random, unbury
rng = random.Random(0)
texts = [" ".join(f"w{rng.randrange(1500)}x" for _ in range(20)) for _ in range(1500)]
print(unbury.fit([{"text": text} for text in texts], language="english").checksum)
"""
    checksums = {
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"OPENBLAS_NUM_THREADS": threads}
        )
        for threads in "12"
    }
    assert len(checksums) == 1
