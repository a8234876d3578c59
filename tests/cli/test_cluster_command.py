"""`unbury cluster`, and through it the options and printing that all commands share."""

import json
import os
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st
from indexed import documents
from typer.main import get_command
from typer.testing import CliRunner

from unbury.cli.commands import app
from unbury.cli.terminal import printable
from unbury.settings import Settings

UNBURY = Path(sys.executable).with_name("unbury")


@pytest.fixture
def hits(tmp_path):
    file = tmp_path / "hits.jsonl"
    file.write_text("\n".join(json.dumps({"id": key} | s) for key, s in documents().items()))
    return file


def cluster(*arguments):
    result = CliRunner().invoke(app, ["cluster", *map(str, arguments), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def labels(report):
    return " ".join(cluster["label"] for cluster in report["clusters"]).lower()


def test_every_setting_is_an_option_of_every_command_that_clusters():
    for name in ("search", "run", "cluster"):
        options = {option.name for option in get_command(app).commands[name].params}
        assert options >= {setting.name for setting in fields(Settings)}


def test_options_and_their_files_reach_the_clustering(hits, tmp_path):
    assert "sedan" in labels(cluster(hits, "--query", "jaguar"))
    (words := tmp_path / "words.txt").write_bytes(b"\xef\xbb\xbfsedan\r\n\r\n")
    for option in ("--banned-labels", "--stop-words"):
        assert "sedan" not in labels(cluster(hits, option, words))
    report = cluster(hits, "--method", "lingo", "--no-wordnet", "--top", 2, "--size", 25)
    assert (report["method"], len(report["clusters"]), report["hits"]) == ("lingo", 2, 25)
    assert "explanation" not in report["clusters"][0]
    assert cluster(hits, "--explain")["clusters"][0]["explanation"]["phrases"]


def test_a_bad_synonym_names_its_file_and_line(hits, tmp_path):
    (file := tmp_path / "synonyms.txt").write_text("# cars\n\na => b => c\n")
    result = CliRunner().invoke(app, ["cluster", str(hits), "--synonyms", str(file)])
    assert result.exit_code == 2 and "synonyms.txt, line 3" in result.stderr


def test_titles_are_printed_as_text_in_an_ascii_locale():
    title = "\x1b]0;owned\x07 [bold]Café 東京[/bold] \u202e\x9b2J"
    lines = (json.dumps(s | {"title": f"{title} {s['title']}"}) for s in documents().values())
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii", "COLUMNS": "200"}
    done = subprocess.run(
        [UNBURY, "cluster", "-"],
        input="\n".join(lines).encode(),
        env=ascii_only,
        capture_output=True,
        check=True,
    )
    printed = done.stdout.decode("ascii")
    assert "[bold]Caf\\xe9" in printed and printed.replace("\n", "").isprintable()


@settings(derandomize=True)
@given(st.text(st.characters()))
def test_printable_text_is_one_harmless_line(text):
    shown = printable(text)
    assert len(shown.splitlines()) <= 1 and not {"\x1b", "\x9b", "\x07"} & set(shown)
    assert shown == text or not text.isprintable()


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from unbury.cli.commands import app;"
        "app(['run', '--help'], standalone_mode=False);"
        "sys.exit(' '.join({'numpy', 'scipy', 'opensearchpy'} & sys.modules.keys()) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_ctrl_c_while_the_commands_are_imported_is_quiet():
    script = """
import sys

class Interrupting:
    def find_spec(self, name, *_):
        if name == "typer":
            raise KeyboardInterrupt

sys.meta_path.insert(0, Interrupting())
from unbury.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


@pytest.mark.parametrize("arguments", [["--method"], ["--"], ["one-too-many"]])
def test_usage_errors_quote_what_was_typed_as_plain_text(arguments):
    result = CliRunner().invoke(app, ["cluster", "-", *arguments, "[/bold]\x1b]0;title\x07"])
    assert result.exit_code == 2 and "[/bold]" in result.stderr
    assert result.stderr.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("module", "unneeded"),
    [("workflows.search", "numpy"), ("workflows.run", "numpy"), ("web.jobs.view", "scipy.special")],
)
def test_a_command_waits_for_no_import_that_it_can_do_without(module, unneeded):
    script = f"import sys, unbury.{module}; sys.exit({unneeded!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_crash_prints_no_local_variables():
    script = """
import unbury.cli.clustering

def read_hits(path):
    password = path.upper()
    raise RuntimeError("a bug")

unbury.cli.clustering.read_hits = read_hits
unbury.cli.main()
"""
    command = [sys.executable, "-c", script, "cluster", "secret"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.startswith("Traceback (most recent call last):")
    assert "SECRET" not in done.stderr
