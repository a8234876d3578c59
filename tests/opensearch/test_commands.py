"""The commands as scripts and cron call them."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from indexed import documents, unbury


def test_search_prints_the_contracts_json_and_writes_nothing(site):
    site.create()
    result = unbury("search", site.index, "jaguar", "--json", "--prefix", f"{site.index}-own")
    report = json.loads(result.stdout)
    assert report["job"].startswith(site.index) and report.keys() >= {"clusters", "buried"}
    assert sorted(key for cluster in report["clusters"] for key in cluster["ids"]) == sorted(
        documents()
    )
    for cluster in report["clusters"]:
        assert cluster["indices"] == [site.index] * 10 and set(cluster["core"]) <= set(
            cluster["ids"]
        )
    assert not site.client.indices.exists(index=f"{site.index}-own-spaces")
    assert site.sources() == documents() and not result.stderr


def test_search_saves_a_page_and_explains(site, tmp_path):
    page = tmp_path / "page.html"
    printed = unbury("search", site.create().index, "jaguar", "--html", page, "--explain").stdout
    assert "luxury sedan" in page.read_text(encoding="utf-8")
    assert "luxury sedan" in printed and "shared: " in printed


def test_a_space_travels_as_a_file(site, tmp_path):
    file = tmp_path / "space"
    unbury("fit", site.create().index, "--save", file, "--no-store")
    assert site.index not in unbury("spaces", "list").stdout
    report = json.loads(unbury("run", site.index, "jaguar", "--space", file, "--json").stdout)
    assert report["space"] == str(file) and site.index not in unbury("spaces", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["search", "{index}-missing", "x"], 1, "no such index"),
        (["run", "{index}", '{{"mach": {{}}}}'], 1, "unknown query [mach]"),
        (["search", "{index}", '{{"match":'], 2, "not JSON"),
        (["search", "{index}", "x", "--size", "100001"], 2, "1 to 100,000"),
        (["search", "{index}", "x", "--url", "http://ann:hunter2@{closed}"], 1, "Cannot reach"),
        (["run", "{index}", "x", "--job", "a]b"], 2, "none of them ]"),
        (["run", "{index}"], 2, "either an index and a query"),
        (["fit", "{index}", "--query", "nothing"], 1, "no documents"),
        (["fit", "{index}", "--field", "body"], 2, "has: text, title"),
        (["run", "{index}", "caf\udce9"], 2, "not valid UTF-8"),
        (["forget", "{index}"], 1, "job"),
        (["run", "{index}", "x", "--writes-per-second", "inf"], 2, "a number from 1 up"),
        (["forget", "{index}", "--writes-per-second", "nan"], 2, "a number from 1 up"),
        (["run", "{index}", '{{"query": {{}}, "terminate_after": 5}}'], 2, "`terminate_after`"),
        (["run", "{index}", "x", "--new-only"], 2, "only with --all"),
        (["status", "--max-age", "soon"], 2, "not a duration"),
    ],
)
def test_what_goes_wrong_is_one_clear_line(site, arguments, code, cause):
    site.create()
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unheard.getsockname()[1]}"
        result = unbury(*(a.format(index=site.index, closed=closed) for a in arguments), code=code)
    (line,) = result.stderr.splitlines()
    assert cause in line and "hunter2" not in line and not result.stdout


def test_cron_hears_only_of_failures_and_the_other_jobs_run(site, tmp_path):
    site.create()
    (file := tmp_path / "jobs.toml").write_text(f"""
        [[job]]
        name = "{site.index}-broken"
        index = "{site.index}-missing"
        query = "x"
        [[job]]
        name = "{site.index}"
        index = "{site.index}"
        query = "jaguar"
        tag_documents = true
    """)
    command = [Path(sys.executable).with_name("unbury"), "run", "--jobs", file, "--workers", "1"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.count("\n") == 1 and f"{site.index}-broken failed" in done.stderr
    assert site.tags() == site.members() != set()

    assert unbury("run", "--jobs", file, "--job", site.index).output == ""
    report = json.loads(unbury("run", "--jobs", file, "--json", "--workers", 1, code=1).stdout)
    assert report["failed"] == 1 and report["jobs"][1]["tags"]["unchanged"] == 30
    unbury("status", site.index, "--max-age", "1h")
    assert "STALE" in unbury("status", site.index, "--max-age", "0s", code=1).stdout
    assert (
        "no such index"
        in unbury("status", f"{site.index}-broken", "--max-age", "1h", code=1).stdout
    )


def test_alerting_fails_when_no_job_has_ever_run(site):
    assert "No job" in unbury("status", "--prefix", site.index, "--max-age", "1d", code=1).stderr


@pytest.mark.parametrize("command", ["search", "run"])
def test_a_result_list_imports_nothing_that_it_does_not_use(site, opensearch_url, command):
    site.create().run()  # fits the space
    where = ["--url", opensearch_url, "--prefix", site.store.prefix, "--job", site.index]
    script = "import sys, unbury.cli\ntry: unbury.cli.main()\nfinally: print(*sys.modules)"
    printed = subprocess.check_output(
        [sys.executable, "-c", script, command, site.index, "jaguar", *where], text=True
    )
    slow = {"sklearn", "nltk", "scipy.linalg", "scipy.special"}
    assert "sedan" in printed and not slow & set(printed.split())
