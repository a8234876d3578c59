"""Whose credentials are used, what reaches OpenSearch, and the limits."""

import gzip
import json
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from urllib.parse import quote

import httpx
import psutil
import pytest
from indexed import unbury
from jaguars import request
from nginx_proxy import basic, nginx
from playwright.sync_api import expect
from serving import UNBURY, serving

from unbury.process import cores
from unbury.web.options import AT_ONCE, MAX_BODY_BYTES
from unbury.web.server import page_address

USERS = {"service": "s", "ann": "a", "bob": "b"}
ANN, BOB = ({"Authorization": basic(user, USERS[user])} for user in ("ann", "bob"))


@pytest.fixture(scope="module")
def proxy(opensearch_url, index):
    """Bob may read the documents but not the spaces. Paths are decoded on the way."""
    locations = f"""
        auth_basic x; auth_basic_user_file users;
        location / {{ proxy_pass {opensearch_url}/; }}
        location /{index}-spaces {{
            if ($remote_user = bob) {{ return 403; }}
            proxy_pass {opensearch_url};
        }}
    """
    with nginx(locations, USERS) as running:
        yield running


@pytest.fixture(scope="module")
def guarded(proxy, index):
    """A server whose URL and environment are full of credentials."""
    files = {"CA_CERT": "ca.pem", "CLIENT_CERT": "client.pem", "CLIENT_KEY": "client.key"}
    env = {f"OPENSEARCH_{name}": str(proxy.folder / file) for name, file in files.items()}
    options = ["--prefix", index, "--allow-host=Search.test", "--allow-origin=https://app.test"]
    with (
        serving(proxy.url.replace("//", "//service:s@"), *options, env=env) as address,
        httpx.Client(base_url=address, timeout=30, trust_env=False) as http,
    ):
        yield http


def test_only_the_callers_credentials_are_sent(guarded, proxy, index):
    routes = [f"/_unbury/view?index={index}&q=jaguar", "/_unbury/indices"]
    routes += [f"/{index}/_search_with_clusters?q=jaguar&field_mapping_title=_source.title"]
    for headers, status in ((ANN, 200), ({}, 401)):
        proxy.seen()
        replies = [guarded.get(route, headers=headers) for route in routes]
        assert [reply.status_code for reply in replies] == [status] * 3
        sent = {(authorization, certificate) for *_, authorization, certificate in proxy.seen()}
        assert sent == {(headers.get("Authorization", "-"), "NONE")}
    assert replies[0].headers["WWW-Authenticate"].startswith("Basic")
    assert guarded.get("/_health").json() == {"status": "ok"}


def test_a_browser_is_asked_to_log_in(guarded, browser, index):
    page = browser.new_page(http_credentials={"username": "bob", "password": USERS["bob"]})
    page.goto(f"{guarded.base_url}/?index={index}&q=jaguar")
    expect(page.locator("#summary")).to_contain_text("no stored space")


def test_a_space_serves_only_callers_who_may_read_it(guarded, index):
    def ask(headers):
        return guarded.post(
            f"/{index}/_search_with_clusters", json=request(), headers=headers
        ).json()

    with ThreadPoolExecutor(4) as clients:
        replies = list(clients.map(ask, [ANN, BOB] * 4))
    assert [bool(reply["info"]["space"]) for reply in replies] == [True, False] * 4
    assert all(reply["clusters"] for reply in replies)


def test_labels_and_explanations_hold_only_the_hits_words(http, index):
    search = request()["search_request"] | {"size": 25}
    body = request(search_request=search, field_mapping={"title": ["_source.title"]})
    reply = http.post(f"/{index}/_search_with_clusters", json=body).json()
    titles = " ".join(hit["_source"]["title"] for hit in reply["hits"]["hits"]).lower()
    said = [word for why in reply["buried_reasons"] for word in why["words"]]
    for cluster in reply["clusters"]:
        said += [*cluster["label"].split(", "), *cluster["explanation"]["phrases"]]
    assert reply["info"]["space"]
    assert said
    assert all(phrase.lower() in titles for phrase in said)


@pytest.mark.parametrize(
    "name",
    [
        "_scripts",
        "..",
        "{0}/_doc",
        "{0}/_refresh?",
        "{0}%2F_doc",
        "{0},_all/x",
        "{0}#",
        "a\\b",
        ",",
    ],
)
def test_an_index_name_cannot_choose_another_api(guarded, proxy, index, name):
    name = name.format(index)
    proxy.seen()
    path = f"/{quote(name, safe='').replace('.', '%2E')}/_search_with_clusters"
    by_path = guarded.post(path, json=request(), headers=ANN)
    by_page = guarded.get("/_unbury/view", params={"index": name, "q": "x"}, headers=ANN)
    for reply in (by_path, by_page):
        assert reply.json()["error"]["type"] == "invalid_index_name_exception"
    assert proxy.seen() == []


def test_no_other_route_reaches_opensearch(guarded, proxy, index):
    proxy.seen()
    assert guarded.post(f"/{index}/_search", headers=ANN).status_code == 404
    assert guarded.put(f"/{index}/_search_with_clusters", headers=ANN).json()["status"] == 405
    assert proxy.seen() == []


def test_hosts_and_origins(guarded, http):
    hosts = {"search.test:80": 200, "[::1]:80": 200, "other.test": 400, "localhost.test": 400}
    assert {h: guarded.get("/", headers={"Host": h}).status_code for h in hosts} == hosts
    origin = {"Origin": "https://app.test"}
    assert "access-control-allow-origin" in guarded.get("/_algorithms", headers=origin).headers
    assert "access-control-allow-origin" not in http.get("/_algorithms", headers=origin).headers


def test_a_long_body_is_refused_with_or_without_a_length(http):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert http.post("/_search_with_clusters", content=content).json()["status"] == 413


def test_a_gzipped_body_is_read_up_to_the_same_limit(http, index):
    def status(body):
        route, headers = f"/{index}/_search_with_clusters", {"Content-Encoding": "gzip"}
        return http.post(route, content=body, headers=headers).status_code

    body = json.dumps(request()).encode()
    assert status(gzip.compress(body)) == 200
    assert status(gzip.compress(body + b" " * MAX_BODY_BYTES)) == 413
    assert status(body) == 400


def test_a_full_queue_is_refused_and_a_dead_engine_reported():
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        serving(f"127.0.0.1:{silent.getsockname()[1]}", "--queue", "1") as address,
        httpx.Client(base_url=address, timeout=30, trust_env=False) as http,
        ThreadPoolExecutor(AT_ONCE + 2) as clients,
    ):
        sent = [clients.submit(http.get, "/_unbury/indices") for _ in range(AT_ONCE + 2)]
        refused = next(as_completed(sent)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
        silent.close()
        assert sorted(each.result().status_code for each in sent) == [429] + [502] * (AT_ONCE + 1)
        assert http.get("/_health").status_code == 503


def test_a_fit_is_picked_up_without_a_restart(http, client, opensearch_url, index, unique):
    def space_other_than(old):
        for _ in range(100):
            reply = http.post(f"/{unique}/_search_with_clusters", json=request()).json()
            assert reply["clusters"]
            if reply["info"]["space"] != old:
                return reply["info"]["space"]
            time.sleep(0.1)
        pytest.fail("The server kept its space.")

    client.reindex(body={"source": {"index": index}, "dest": {"index": unique}}, refresh=True)
    space = space_other_than(None)
    assert space == ""
    for removed in ("other1", "other2"):
        client.delete(index=unique, id=removed, refresh=True)
        unbury("fit", unique, "--url", opensearch_url, "--prefix", index)
        space = space_other_than(space)
        assert space


def test_a_space_of_a_newer_format_is_passed_over(http, client, index, unique):
    client.reindex(body={"source": {"index": index}, "dest": {"index": unique}}, refresh=True)
    newer = {"format": 99, "kind": "space", "index": unique}
    client.index(index=f"{index}-spaces", body=newer, refresh=True)
    reply = http.post(f"/{unique}/_search_with_clusters", json=request()).json()
    assert (bool(reply["clusters"]), reply["info"]["space"]) == (True, "")


def test_workers_share_a_port_and_take_the_commands_settings(opensearch_url, index, browser):
    options = "--workers", "2", "--method", "lingo", "--max-size", "60"
    with serving(opensearch_url, *options) as address, browser.new_page() as page:
        route = f"{address}/{index}/_search_with_clusters"
        asked = request(search_request={"size": 60})
        reply = httpx.post(route, json=asked, timeout=30, trust_env=False)
        assert reply.json()["info"]["algorithm"] == "Lingo"
        page.goto(page_address(address, index, "jaguar"))
        expect(page.locator("#summary")).to_contain_text("in 60 hits", timeout=30_000)
        assert page.locator("[name=size] option").all_inner_texts() == ["60 hits"]


@pytest.mark.skipif(cores() < 2, reason="needs two cores")
def test_there_are_workers_by_default_and_they_end_with_a_killed_server(opensearch_url):
    command = [UNBURY, "serve", "--url", opensearch_url, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://\S+\d", process.stdout.readline())[0]
            assert httpx.get(f"{address}/_health", timeout=60, trust_env=False).is_success
            workers = psutil.Process(process.pid).children()
        finally:
            process.kill()
        process.communicate(timeout=60)  # the pipe closes once no worker holds it
    assert len(workers) >= 2


def test_a_busy_port_is_one_line(server, opensearch_url):
    done = unbury("serve", "--url", opensearch_url, "--port", server.rpartition(":")[2], code=1)
    assert "Address already in use" in done.stderr
    assert "Traceback" not in done.stderr
