"""No container runs here, but the commands and the job file in docker/ must stay valid."""

import re
import shlex
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from unbury.cli.commands import app
from unbury.workflows.jobs.job_files import read_jobs

DOCKER = Path(__file__).parents[2] / "docker"
JOBS, CRON_JOB = yaml.safe_load_all((DOCKER / "cronjob.yaml").read_text())
CALLS = [
    CRON_JOB["spec"]["jobTemplate"]["spec"]["template"]["spec"]["containers"][0]["args"],
    yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]["demo"]["command"],
    *map(shlex.split, re.findall(r"\* .*unbury (\w[^>\n]*)", (DOCKER / "crontab").read_text())),
]


@pytest.mark.parametrize("call", CALLS, ids=" ".join)
def test_the_command_is_understood(call):
    name, *arguments = call
    context = get_command(app).commands[name].make_context(name, arguments)
    assert not context.args


def test_the_job_file_is_understood(tmp_path):
    (path := tmp_path / "jobs.toml").write_text(JOBS["data"]["jobs.toml"])
    assert [job.name for job in read_jobs(path)] == ["solar"]
