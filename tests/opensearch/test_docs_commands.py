"""The manual's commands and queries work as they are printed."""

import json
import re
import shlex
from pathlib import Path

import pytest
from indexed import documents
from typer.main import get_command
from typer.testing import CliRunner

from unbury.cli.commands import app
from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.records import OUTCOMES
from unbury.workflows.jobs.job_files import FILE_KEYS

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE_ID = "3f2a91c0d4"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)


@pytest.fixture
def as_here(site, tmp_path, monkeypatch):
    """Puts this test's names in place of the manual's."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNBURY_PREFIX", prefix := f"{site.index}-unbury")
    site.store = Store(site.client, prefix)
    site.create(sources=documents(word="solar power"))

    def translate(text):
        if EXAMPLE_ID in text:
            text = text.replace(EXAMPLE_ID, min(site.recorded("solar")))
        return re.sub(r"\bnews\b", site.index, text).replace("unbury-clusters", site.store.clusters)

    return translate


@pytest.mark.parametrize("name", ["first-run.md", "jobs.md", "scale.md", "whole-index.md"])
def test_the_commands_run(as_here, name):
    for job_file in blocks(name, "toml"):
        Path("jobs.toml").write_text(as_here(job_file))
    lines = "".join(blocks(name, "sh")).splitlines()
    assert lines
    for line in lines:
        program, *arguments = shlex.split(as_here(line))
        alone = ["--workers", "1"] if arguments[0] == "run" else []  # a pool is slow to start
        result = CliRunner().invoke(app, arguments + alone, catch_exceptions=False)
        assert (program, result.exit_code) == ("unbury", 0), f"{line}\n{result.output}"


def test_the_queries_find_something(site, as_here):
    site.run(name="solar", query="solar power")
    requests = blocks("stored-data.md", "http")
    assert len(requests) == 4
    for request in requests:
        head, body = as_here(request).split("\n", 1)
        answer = site.client.search(index=head.split()[1].split("/")[0], body=json.loads(body))
        if "aggregations" in answer:
            assert len(answer["aggregations"]["topics"]["buckets"]) >= 3
        else:
            assert answer["hits"]["total"]["value"] in (3, 10), request


def test_every_key_of_the_json_is_documented(site):
    report = site.create().run(explain=True)
    assert not [
        key for key in (*report, *report["clusters"][0]) if f"`{key}`" not in page("commands.md")
    ]


def commands(group, path="unbury"):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def test_every_command_option_and_job_key_is_documented():
    reference = page("commands.md")
    manual = "".join(page(file.name) for file in DOCS.glob("*.md"))
    missing = [key for key in FILE_KEYS if f"| `{key}` |" not in reference]
    missing += [count for count in OUTCOMES if f"`{count}`" not in page("stored-data.md")]
    for path, command in commands(get_command(app)):
        assert command.help
        missing += [path] * (f"`{path}" not in reference)
        flags = (flag for option in command.params for flag in option.opts if flag[0] == "-")
        missing += [
            f"{path} {flag}" for flag in flags if not re.search(rf"{flag}(?![\w-])", manual)
        ]
    assert not missing


def test_the_sidebar_pages_past_the_clustered_hits(site, as_here, capsys, opensearch_url):
    site.put(documents(each=90, word="solar power"))
    sidebar, own_test = blocks("applications.md", "python")
    exec(as_here(sidebar), names := {})
    printed = capsys.readouterr().out
    assert re.findall(r"\((\d+)\)", printed) == ["90"] * 3
    paged = re.findall(r"'([a-z]+)(\d+)'", printed)
    assert len(set(paged)) == 90 and len({topic for topic, _ in paged}) == 1
    site.put({f"odd{n}": {"title": "Solar power sundial", "text": f"gnomon {n}"} for n in range(3)})
    *_, (label, count, link) = names["sidebar"]("solar power sundial")
    assert (label, count) == ("Smaller topics", 3)
    assert {hit["_id"] for hit in names["page"](link, 0)} == {"odd0", "odd1", "odd2"}
    exec(own_test, names)
    names["test_the_server_answers"](opensearch_url)
