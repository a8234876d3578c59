"""What callers see of the library: its types, and results as plain data."""

import json
import pickle
import subprocess
import sys
from importlib.metadata import version
from typing import get_type_hints

import msgspec
import pydantic
import pytest
from samples import nested_hits
from typer.testing import CliRunner

import unbury
from unbury.cli.commands import app

HITS = [{"_index": "i", "_id": hit["id"], "_source": hit} for hit in nested_hits()]


@pytest.fixture(scope="module")
def result():
    found = unbury.cluster(HITS, explain=True)
    assert found.buried and any(cluster.children for cluster in found.clusters)
    return found


def test_a_result_survives_each_serialiser(result):
    adapter = pydantic.TypeAdapter(unbury.Result)
    assert adapter.validate_json(adapter.dump_json(result)) == result
    assert msgspec.json.decode(msgspec.json.encode(result), type=unbury.Result) == result
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("explain", [False, True])
def test_to_dict_is_what_the_command_prints(explain):
    arguments = ["cluster", "-", "--json", *["--explain"] * explain]
    printed = json.loads(CliRunner().invoke(app, arguments, json.dumps(HITS)).stdout)
    own = {key: v for key, v in printed.items() if key not in ("job", "index", "query", "space")}
    assert unbury.cluster(HITS, explain=explain).to_dict() == own
    assert {*own["clusters"][0]["indices"], *own["buried_indices"]} == {"i"}


def test_without_subtopics_only_the_children_are_gone(result):
    flat = unbury.cluster(HITS, explain=True, subtopics=False)
    assert [c.to_dict() for c in flat.clusters] == [
        c.to_dict() | {"children": []} for c in result.clusters
    ]


def test_options_are_the_settings():
    assert get_type_hints(unbury.Options) == get_type_hints(unbury.Settings)


def test_every_export_exists_and_is_documented():
    exports = [getattr(unbury, name) for name in unbury.__all__]
    ours = [each for each in exports if getattr(each, "__module__", "").startswith("unbury")]
    # A dataclass without a docstring gets its signature as one.
    assert [e for e in ours if not e.__doc__ or e.__doc__.startswith(f"{e.__name__}(")] == []


def test_the_version_is_the_packages():
    assert unbury.__version__ == version("unbury")
    assert CliRunner().invoke(app, ["--version"]).stdout == f"unbury {unbury.__version__}\n"


def test_mypy_rejects_wrong_calls():
    lines = [
        "import unbury",
        "labels: list[str] = [c.label for c in unbury.cluster([], method='lingo').clusters]",
        "unbury.cluster([], metod='lingo')",
        "unbury.cluster([], method='lingua')",
        "unbury.clutser([])",
    ]
    command = [sys.executable, "-m", "mypy", "--config-file=", "--follow-imports=silent", "-c"]
    said = subprocess.run([*command, "\n".join(lines)], capture_output=True, text=True).stdout
    assert [line.split(":")[1] for line in said.splitlines() if ": error" in line] == [*"345"]
