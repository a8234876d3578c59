"""No container runs here, but the commands and the job file in docker/ must stay valid."""

import os
import re
import shlex
import subprocess
import sys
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


def test_the_images_step_fetches_all_that_an_offline_fit_needs(tmp_path):
    steps = re.findall(r"(?m)^RUN (.*)", (DOCKER / "Dockerfile").read_text().replace("\\\n", ""))
    (step,) = (step for step in steps if "DEFAULT_MODEL" in step)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {k: v for k, v in os.environ.items() if k not in ("HF_HUB_CACHE", "UNBURY_MODEL")}
    subprocess.run(
        ["sh", "-c", step], env=env | {"PATH": path, "HF_HOME": tmp_path / "a"}, check=True
    )

    copied = (tmp_path / "a").rename(tmp_path / "b")
    texts = [
        {"text": f"the {pet} was fed in the {place}"}
        for pet in ("cat", "dog")
        for place in ("house", "garden")
    ]
    fit = [sys.executable, "-c", f"import unbury; print(unbury.fit({texts}).model)"]
    printed = subprocess.check_output(fit, env=env | {"HF_HOME": copied, "HF_HUB_OFFLINE": "1"})
    assert printed.strip() == b"Xenova/all-MiniLM-L6-v2"


def test_the_job_file_is_understood(tmp_path):
    (path := tmp_path / "jobs.toml").write_text(JOBS["data"]["jobs.toml"])
    assert [job.name for job in read_jobs(path)] == ["solar"]
