import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest
from opensearchpy import OpenSearch

from unbury import UnburyError
from unbury.demo import conda, node
from unbury.demo.documents import docstrings

UNBURY = Path(sys.executable).with_name("unbury")


@contextmanager
def running_demo(*arguments, **environment):
    demo = subprocess.Popen(
        [UNBURY, "demo", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | environment,
        # A shell makes background jobs ignore Ctrl-C, and they would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with demo:
        try:
            yield demo
        finally:
            demo.kill()


def output_until(demo, last):
    output = ""
    while last not in output:
        line = demo.stdout.readline()
        assert line, output
        output += line
    return output


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return value


def node_of(demo):
    """The node's process and its folder, once Java runs."""

    def find():
        for child in psutil.Process(demo.pid).children():
            if child.name() == "java":
                return child, Path(child.environ()["OPENSEARCH_PATH_CONF"]).parent

    node.install_opensearch()
    return eventually(find)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_keep_shows_what_was_written_and_ends_on_ctrl_c(tmp_path):
    environment = {"OPENSEARCH_URL": "not a URL", "OPENSEARCH_PASSWORD_FILE": str(tmp_path / "no")}
    with running_demo("--keep", **environment) as demo:
        output = output_until(demo, "The web page:")
        url, *_, page = re.findall(r"http://127\.0\.0\.1:\d+(?:/\S+)?", output)
        client = OpenSearch(url)
        recorded = client.search(index="unbury-clusters", q="job:demo", size=100)["hits"]["hits"]
        assert len(recorded) >= 3
        for cluster in (hit["_source"] for hit in recorded):
            size, label = len(cluster["members"]), re.escape(cluster["label"])
            assert re.search(rf"(?m)^ *{size}  {label} .*[.|]{{20}}$", output)
            assert re.search(rf"(?m)^ *{size}  \[demo\] {label}$", output)
        assert "unbury-clusters" in output and "clusters.labels" in output
        assert httpx.get(page, trust_env=False).status_code == 200
        jobs_page = re.search(r"http\S+/jobs\?job=demo-all", output)[0]
        whole = httpx.get(jobs_page.replace("/jobs", "/_unbury/job"), trust_env=False).json()
        assert len(whole["topics"]) > 10 and whole["can_edit"]
        assert re.search(rf"(?m)^ *[\d,]+  {re.escape(whole['subjects'][0]['label'])}  ", output)

        process, folder = node_of(demo)
        demo.send_signal(signal.SIGINT)
        assert demo.wait(60) == 0
    assert has_ended(process) and not folder.exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_node_outlives_a_demo_stopped_early(ending):
    with running_demo() as demo:
        process, folder = node_of(demo)
        demo.send_signal(ending)
        assert "Traceback" not in demo.communicate(timeout=60)[0]
        assert demo.returncode != 0
    eventually(lambda: has_ended(process) and not folder.exists())


def test_on_a_users_server_it_leaves_no_data(opensearch_url, client):
    with running_demo("--url", opensearch_url) as demo:
        output = demo.communicate(timeout=180)[0]
    assert demo.returncode == 0, output
    [index] = set(re.findall(r"unbury-demo-\w+", output))
    assert output.count(f"[{index}] ") >= 3
    assert not client.indices.exists(index=index)
    for ours in ("unbury-clusters", "unbury-jobs", "unbury-spaces"):
        client.indices.refresh(index=ours)
        assert index not in str(client.search(index=ours, size=1000))


def test_an_empty_url_does_not_fall_back_on_the_environment():
    with running_demo("--url", "", OPENSEARCH_URL="not a URL") as demo:
        assert demo.communicate(timeout=60)[0] == "unbury: --url is empty.\n"
    assert demo.returncode == 2


def test_a_node_that_cannot_start_says_why(monkeypatch):
    configure = node._configure

    def misconfigure(home, folder, settings):
        configure(home, folder, settings)
        (folder / "config/jvm.options").write_text("-XX:+NoSuchOption")

    monkeypatch.setattr(node, "_configure", misconfigure)
    with pytest.raises(UnburyError, match="NoSuchOption"), node.throwaway_node():
        pass


def test_without_the_extra_the_error_names_it(monkeypatch, tmp_path):
    monkeypatch.setattr(conda, "cache_folder", lambda: tmp_path)
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(UnburyError, match=r'pip install "\.\[demo\]"'):
        node.install_opensearch()


def test_the_documents_are_prose():
    documents = docstrings()
    assert len(documents) > 2000
    assert {each["library"] for each in documents.values()} == {"nltk", "numpy", "scipy", "sklearn"}
    assert "decision tree" in documents["sklearn.tree.plot_tree"]["title"]
    assert not any("`" in each["text"] for each in documents.values())
