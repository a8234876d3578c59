"""What teaches the spaces that commands and jobs fit, and what happens when it cannot be had."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from indexed import unbury as command
from tickets import BATTERY, PROBLEMS, problem_of, tickets

import unbury
from unbury.core.teaching import teachers
from unbury.core.teaching.teachers import DEFAULT_MODEL
from unbury.opensearch.store.locks import Lease, Lock, LockBusyError
from unbury.opensearch.store.spaces import list_manifests

UNBURY = Path(sys.executable).with_name("unbury")
SUBJECTS = [subject for subject, _ in (PROBLEMS | BATTERY).values()]


def by_subject(texts):
    return [[float(subject in text) + 0.01 for subject in SUBJECTS] for text in texts]


@pytest.fixture
def site(site, monkeypatch):
    monkeypatch.delenv("UNBURY_MODEL")
    return site.create(sources=tickets(20))


@pytest.fixture
def folder(tmp_path):
    """A copy of the default model, as a user's own."""
    (folder := tmp_path / "encoder").mkdir()
    for name in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copy(
            hf_hub_download(DEFAULT_MODEL, name, revision=teachers._DEFAULT_REVISION), folder
        )
    return folder


@pytest.fixture
def no_hub(tmp_path):
    """An environment with an empty cache, and a hub that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        yield {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "hub"), "NO_PROXY": "*"}


def process(*arguments, env=(), code=0):
    call = [UNBURY, *map(str, arguments)]
    done = subprocess.run(call, capture_output=True, text=True, env=os.environ | dict(env))
    assert done.returncode == code, done.stderr
    return done


def models(site):
    return sorted(each.model or "none" for each in list_manifests(site.store, site.index))


def fitted(site):
    return [each.fitted for each in list_manifests(site.store, site.index)]


def run(site, **options):
    return site.run(query="*", **options)


def test_a_run_teaches_by_default_says_so_and_is_quiet_under_cron(site):
    done = process("run", site.index, "*", "--job", site.index, "--all", "--quiet")
    assert (done.stdout, done.stderr) == ("", "")
    assert models(site) == [DEFAULT_MODEL] and site.status()["model"] == DEFAULT_MODEL
    assert f"taught by {DEFAULT_MODEL}" in command("status", site.index).stdout
    assert DEFAULT_MODEL in command("spaces", "list").stdout
    assert len(site.recorded()) == len(PROBLEMS)


def test_without_the_default_model_a_run_warns_once_and_soon(site, no_hub):
    started = time.monotonic()
    done = process("run", site.index, "*", "--all", "--json", env=no_hub)
    assert time.monotonic() - started < 20  # the client's own retries take longer
    (warning,) = json.loads(done.stdout)["warnings"]
    (line,) = done.stderr.splitlines()
    assert DEFAULT_MODEL in warning and warning in line and models(site) == ["none"]
    assert process("run", site.index, "*", "--all", "--quiet", env=no_hub).stderr == ""


def test_a_cached_model_needs_no_hub(site, no_hub):
    teachers.load(DEFAULT_MODEL)
    no_hub["HF_HUB_CACHE"] = sys.modules["huggingface_hub.constants"].HF_HUB_CACHE
    done = process("fit", site.index, "--json", env=no_hub)
    assert (json.loads(done.stdout)["model"], done.stderr) == (DEFAULT_MODEL, "")


@pytest.mark.parametrize("name", ["someone/encoder", "./no-such-folder", "field:nothing"])
def test_a_named_model_that_cannot_be_had_is_an_error_and_nothing_is_lost(site, no_hub, name):
    run(site, all=True, model=by_subject)
    before = fitted(site), site.tags(), site.sizes()
    again = "run", site.index, "*", "--job", site.index, "--all", "--tag-documents", "--relearn"
    for call in (("fit", site.index), again):
        done = process(*call, "--model", name, env=no_hub, code=1 + name.startswith("field"))
        (line,) = done.stderr.splitlines()
        assert name.removeprefix("field:") in line
    assert (fitted(site), site.tags(), site.sizes()) == before


def test_a_refit_keeps_the_model_or_else_the_space(site, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    command("fit", site.index, "--model", folder.name)
    monkeypatch.chdir("/")
    first = fitted(site)
    assert run(site, refit_after="0s")["warnings"] == []
    assert models(site) == [str(folder)] and (second := fitted(site)) > first

    shutil.rmtree(folder)
    teachers.load.cache_clear()
    site.put(tickets(400, 2, BATTERY))  # whose unknown words call for a refit too
    warnings = run(site, refit_after="0s")["warnings"]
    assert sum("is kept" in warning for warning in warnings) == 1 and fitted(site) == second


def test_a_function_teaches_and_its_name_is_never_taken_for_a_models(site, monkeypatch):
    monkeypatch.setattr("unbury.workflows.spaces.load", pytest.fail)
    space = unbury.fit_index(site.client, site.index, model=by_subject)
    first = fitted(site)
    (warning,) = run(site, refit_after="0s")["warnings"]
    assert "by_subject" in warning and fitted(site) == first
    unbury.run(site.client, site.index, "*", model=by_subject, refit_after="0s")
    assert models(site) == [space.model] and fitted(site) > first


def test_the_indexs_own_vectors_teach_also_at_a_refit(site):
    made = tickets(20)
    site.put({k: each | {"v": by_subject([each["title"]])[0]} for k, each in made.items()})
    assert unbury.fit_index(site.client, site.index, vectors="v").meanings
    first = fitted(site)
    assert run(site, refit_after="0s")["warnings"] == []
    assert models(site) == ["the field v"] and fitted(site) > first

    site.put(made)
    (warning,) = run(site, refit_after="0s")["warnings"]
    assert "vector field 'v'" in warning and models(site) == ["the field v"]


def test_jobs_with_different_models_leave_each_others_space_alone(site):
    for _ in range(2):
        first = fitted(site)
        run(site, name=f"{site.index}-a", model=by_subject)
        run(site, name=f"{site.index}-b", model=None)
    assert models(site) == ["by_subject", "none"] and fitted(site) == first


def test_a_job_stays_untaught_and_keeps_its_topics_until_relearn(site):
    run(site, all=True, model=None)
    tags = site.tags()
    assert run(site, all=True, refit_after="0s")["warnings"] == [] and models(site) == ["none"]
    (warning,) = run(site, all=True, model=by_subject)["warnings"]
    assert "--relearn" in warning and site.tags() == tags and site.status()["model"] is None
    run(site, all=True, relearn=True)
    assert site.status()["model"] == DEFAULT_MODEL


def test_a_set_that_is_outgrown_is_relearnt_with_the_jobs_model(site):
    run(site, all=True, model=by_subject)
    site.put(tickets(220, 2))
    run(site, all=True, model=by_subject)
    space = unbury.stored_topics(site.client, site.index).space
    assert space.model == "by_subject" and space.documents > 500


def test_a_job_file_names_a_folder_beside_it(site, folder):
    jobs = folder.with_name("jobs.toml")
    jobs.write_text(f'[[job]]\nindex = "{site.index}"\nquery = "*"\nmodel = "encoder"\n')
    command("run", "--jobs", jobs, "--workers=1")
    assert models(site) == [str(folder)]


def test_an_untaught_index_in_mixed_languages_is_reported(site):
    german = "Ich habe mein Passwort vergessen und kann mich nicht mehr bei dem Konto anmelden"
    english = "I have forgotten my password and I cannot sign in to the account any more"
    texts = [f"{text} {n}" for text in (german, english) for n in range(150)]
    site.put({f"mixed{n}": {"title": "", "text": text} for n, text in enumerate(texts)})
    for _ in range(2):
        (warning,) = run(site, all=True)["warnings"]
        assert "several languages" in warning
    assert run(site, all=True, model=None)["warnings"] == []


@pytest.mark.parametrize("model", ["", 3, ["a"]])
def test_a_wrong_model_is_refused(site, model):
    for call in (unbury.fit_index, lambda *a, **k: unbury.run(*a, "*", **k)):
        with pytest.raises(unbury.InputError, match="model must be"):
            call(site.client, site.index, model=model)


def test_the_locks_outlast_teaching_that_takes_many_leases(site):
    def slow(texts):
        until = time.monotonic() + 3
        while time.monotonic() < until:  # busy, as a model is
            pass
        with pytest.raises(LockBusyError), Lock(site.store, Lease(f"job:{site.index}", 0.5)).held():
            pass
        return by_subject(texts)

    run(site, model=slow, lock_seconds=1)
    assert models(site) == ["slow"]


def test_only_the_parent_of_the_workers_loads_the_model(site, tmp_path, importers):
    env, loaded = importers
    queries = '["password", "refund", "parcel", "screen"]'
    (jobs := tmp_path / "jobs.toml").write_text(f'[[job]]\nindex="{site.index}"\nqueries={queries}')
    call = [UNBURY, "run", "--jobs", jobs, "--workers=2", "--json"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, env=os.environ | env) as parent:
        reports = json.loads(parent.stdout.read())
    assert reports["failed"] == 0 and len(reports["jobs"]) == 4
    assert loaded() == [parent.pid] and models(site) == [DEFAULT_MODEL]


def test_searching_assigning_and_clustering_load_no_model(site, tmp_path, importers):
    env, loaded = importers
    (hits := tmp_path / "hits.json").write_text(json.dumps([*tickets(20).values()]))
    process("cluster", hits, env=env)
    process("search", site.index, "*", env=env)  # with no space
    run(site, all=True)
    process("search", site.index, "*", env=env)
    site.put(arrivals := tickets(10, 2, BATTERY))
    process("run", site.index, "*", "--job", site.index, "--all", "--tag-documents", env=env)
    assert {problem_of(key) for _, key, _ in site.tags() if key in arrivals} == {"battery"}
    assert loaded() == []
