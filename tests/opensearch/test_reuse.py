"""A job's topic set elsewhere: in a file, in Python, and on another index."""

import sys

import pytest
from indexed import Site, unbury as command
from test_nights import night, topic_of
from tickets import BATTERY, problem_of, tickets

import unbury
from unbury.opensearch.store.spaces import list_manifests


@pytest.fixture
def exported(site, tmp_path):
    """The file of a corrected set, and the topic of each problem."""
    night(site.create(sources=tickets(30)))
    ids = topic_of(site)
    command("pin", site.index, ids["login"], "Signing in")
    command("merge", site.index, ids["refund"], ids["parcel"])
    command("hide", site.index, ids["sync"])
    command("topics", site.index, "--export", file := tmp_path / "tickets.topics")
    return file, ids | {"parcel": ids["refund"], "sync": None}


@pytest.fixture
def other(site):
    return Site(site.store, f"{site.index}-other")


def tag(site, file, *flags, code=0):
    job = site.index, "*", "--job", site.index, "--all", "--tag-documents", "--workers=1"
    return command("run", *job, "--topics", file, *flags, code=code)


def by_problem(site):
    tops = site.recorded().keys()
    return {(problem_of(key), topic) for _, key, topic in site.tags() if topic in tops}


def test_the_file_and_python_give_the_corrected_set(site, exported):
    file, ids = exported
    topic_set = unbury.stored_topics(site.client, site.index)
    assert topic_set == unbury.load_topics(file)
    assert {t.id: t.label for t in topic_set.topics}[ids["login"]] == "Signing in"
    made = tickets(3, 2)
    for key, path in zip(made, topic_set.assign(made.values()), strict=True):
        assert next(iter(path), None) == ids[problem_of(key)]


def test_another_index_is_tagged_with_the_set_as_it_is(exported, other):
    file, ids = exported
    other.create(sources=tickets(10, 2) | tickets(40, 2, BATTERY))
    expected = {(problem, key) for problem, key in ids.items() if key}
    for flags in ([], ["--new-only"], ["--relearn"], []):
        other.put(tickets(5, 3 + len(flags), BATTERY))
        tag(other, file, *flags)
        assert by_problem(other) == expected
    assert other.recorded()[ids["login"]]["label"] == "Signing in"
    assert unbury.stored_topics(other.client, other.index) == unbury.load_topics(file)
    assert list_manifests(other.store, other.index) == []

    other.put(tickets(5, 6, BATTERY))
    night(other)  # without the file, the set goes on and learns what is new
    assert expected < by_problem(other)


def test_corrections_there_last_until_the_file_changes(site, exported, other):
    file, ids = exported
    tag(other.create(sources=tickets(10, 2)), file)
    command("pin", other.index, ids["screen"], "Theirs")
    other.put(tickets(2, 3))
    tag(other, file)
    assert other.recorded()[ids["screen"]]["label"] == "Theirs"

    command("pin", site.index, ids["screen"], "Ours")
    command("topics", site.index, "--export", file)
    tag(other, file, "--new-only")
    assert other.recorded()[ids["screen"]]["label"] == "Ours"
    assert f"[{other.index}] Ours" in other.sources()["screen020000"]["clusters"]["labels"]


def test_a_first_run_that_was_stopped_loses_no_pin(exported, other):
    file, ids = exported
    other.create(sources=tickets(10, 2))
    with other.before_tagging(sys.exit), pytest.raises(SystemExit):
        night(other, topics=file)
    night(other, topics=file)
    assert other.recorded()[ids["login"]]["label"] == "Signing in"


def test_text_in_other_fields_must_be_named(exported, other):
    file, ids = exported
    other.create(
        sources={k: {"subject": s["title"], "body": s["text"]} for k, s in tickets(10, 2).items()}
    )
    assert "--field" in tag(other, file, code=2).stderr
    tag(other, file, "--field=subject", "--field=body")
    assert by_problem(other) == {(problem, key) for problem, key in ids.items() if key}


def test_wrong_calls_are_refused_and_write_nothing(site, exported, other, tmp_path):
    file, _ = exported
    other.create(sources=tickets(10, 2))
    (cut := tmp_path / "cut.topics").write_bytes(file.read_bytes()[:-100])
    for arguments in (
        [cut],
        [tmp_path / "none"],
        [file, "--model=a/b"],
        [file, "--vector-field=v"],
    ):
        assert len(tag(other, *arguments, code=2).stderr.splitlines()) == 1
    assert "only with all" in command("run", other.index, "*", "--topics", file, code=2).stderr
    assert other.tags() == set()

    other.run(query="*")
    with pytest.raises(unbury.InputError, match="never run with --all"):
        unbury.stored_topics(site.client, other.index)
    with pytest.raises(unbury.UnburyError, match="Unknown job"):
        unbury.stored_topics(site.client, "nobody")
    with pytest.raises(unbury.InputError, match="save_topics"):
        unbury.run(site.client, other.index, "*", all=True, topics=unbury.load_topics(file))


def test_an_export_says_which_categories_it_lacks(site, tmp_path):
    categories = [{"label": "Couriers", "query": {"match": {"text": "courier"}}}]
    night(site.create(sources=tickets(30)), categories=categories)
    assert "Couriers" in command("topics", site.index, "--export", tmp_path / "a.topics").stderr
