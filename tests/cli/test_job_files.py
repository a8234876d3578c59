import pytest
from hypothesis import given, settings, strategies as st

from unbury.cli.jobs import _jobs_in
from unbury.errors import InputError
from unbury.workflows.jobs.job import Job
from unbury.workflows.jobs.job_files import FILE_KEYS, read_jobs
from unbury.workflows.jobs.queries import words_of

JOB = '[[job]]\nindex = "news"\nquery = "solar"\n'
FILE = """
version = 1
[defaults]
index = "news"
size = 500
stop_words = "stop.txt"

[[job]]
name = "watch"
queries = "queries.txt"

[[job]]
query = "@body.json"
method = "lingo"
size = 50

[[job]]
query = { range = { day = { gte = 2026-01-01 } } }
fields = "title"
"""
BESIDE = {
    "jobs.toml": FILE,
    "stop.txt": "reuters\n",
    "queries.txt": "solar  power\n\n# later\n@someone\nsolar power\nénergie\n",
    "body.json": '{\n"query": {"match": {"text": "wind"}}, "aggs": {}}',
}


def saved(folder, encode=str.encode):
    folder.mkdir()
    for name, text in BESIDE.items():
        (folder / name).write_bytes(encode(text))
    return folder / "jobs.toml"


def test_defaults_files_and_queries(tmp_path):
    jobs = read_jobs(saved(tmp_path / "clean"))
    assert [job.query for job in jobs] == [
        "solar power",
        "@someone",
        "énergie",
        {"query": {"match": {"text": "wind"}}},
        {"query": {"range": {"day": {"gte": "2026-01-01"}}}},
    ]
    assert [job.size for job in jobs] == [500, 500, 500, 50, 500]
    assert jobs[0].name.startswith("watch-") and jobs[3].name.startswith("news-")
    assert jobs[3].settings.method == "lingo" and jobs[4].fields == ("title",)
    assert all(job.settings.stop_words == ["reuters"] for job in jobs)


def test_files_saved_on_windows_give_the_same_jobs(tmp_path):
    windows = saved(
        tmp_path / "windows", lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert read_jobs(windows) == read_jobs(saved(tmp_path / "clean"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (JOB + JOB + "tag_docments = true", "job 2: Unknown key 'tag_docments'.*'tag_documents'"),
        (JOB + 'tag_documents = "false"', "tag_documents cannot be 'false'"),
        (JOB + 'method = "lngo"', "Did you mean 'lingo'"),
        (JOB + 'language = "germn"', "Did you mean 'german'"),
        (JOB + 'refit_after = "weekly"', "not a duration"),
        (JOB + "size = 0", "size must be"),
        (JOB + 'synonyms = "missing.txt"', "missing.txt"),
        (JOB + 'queries = ["a"]', "either query or queries"),
        (JOB + JOB, "2 jobs are called"),
        (JOB + "size = ", "line 4|end of document"),
        ('version = "1"\n' + JOB, "without quotes"),
        ("version = 2\n" + JOB, "version is 2"),
        (JOB.replace("[[job]]", "[[jobs]]"), "Did you mean 'job'"),
        (JOB.replace("[[job]]", "[job]"), r"\[\[job\]\]"),
        ("size = 5\n" + JOB, r"must stand under \[defaults\]"),
        ('[[job]]\nquery = "x"', "no index"),
        ("", "no job"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, text, cause):
    (file := tmp_path / "jobs.toml").write_text(text)
    with pytest.raises(InputError, match=f"jobs.toml.*({cause})"):
        read_jobs(file)


VALUES = [
    "0",
    "-1",
    "2.5",
    "nan",
    "true",
    '""',
    '"x"',
    '"\\u0000"',
    "[]",
    '["x"]',
    "[1]",
    "{a = 1}",
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.sampled_from(FILE_KEYS), st.sampled_from([*VALUES, "2026-01-01"]))
def test_any_value_of_any_key_gives_a_job_or_a_clear_error(tmp_path_factory, key, value):
    options = {"index": '"news"', "queries" if key == "queries" else "query": '"x"', key: value}
    file = tmp_path_factory.getbasetemp() / "any.toml"
    file.write_text("\n".join(["[[job]]", *(f"{k} = {v}" for k, v in options.items())]))
    try:
        assert read_jobs(file)[0].name
    except InputError as error:
        assert str(file) in str(error)


def test_a_default_name_follows_the_query_and_not_its_layout():
    def name(query, index="logs-*"):
        return Job.of(index=index, query=query).name

    assert name('{"term": {"a": 1}}') == name('{ "query":{"term":{"a":1}} }') != name("a")
    assert name("a") != name("a", "logs-") and name("a").startswith("logs-")


def test_the_words_of_query_dsl_are_found():
    must = [{"match": {"title": {"query": "solar"}}}, {"multi_match": {"query": "power"}}]
    body = {"query": {"bool": {"must": must, "must_not": {"match": {"title": "wind"}}}}}
    assert words_of(body) == "solar power"


def test_a_flags_query_file_is_looked_for_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/jobs.toml").write_text(JOB)
    (tmp_path / "fit.json").write_text('{"match": {"text": "sun"}}')
    (job,) = _jobs_in(tmp_path / "sub/jobs.toml", {"fit_query": "@fit.json"})
    assert job.fit_query == {"query": {"match": {"text": "sun"}}}
