"""A small index with a stored space, a real `unbury serve` in front of it, and a browser."""

import shutil
import uuid

import httpx
import pytest
from indexed import unbury
from jaguars import documents
from opensearchpy.helpers import bulk
from playwright.sync_api import expect, sync_playwright
from serving import serving

from unbury.web.server import page_address

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="session")
def index(client, opensearch_url, request):
    """Also the prefix of unbury's own indices."""
    name = f"web{uuid.uuid4().hex[:10]}"
    request.addfinalizer(lambda: client.indices.delete(index=f"{name}*", expand_wildcards="all"))
    actions = ({"_index": name, "_id": key, "_source": doc} for key, doc in documents().items())
    bulk(client, actions, refresh=True)
    unbury("fit", name, "--url", opensearch_url, "--prefix", name, "--field=title", "--field=text")
    return name


@pytest.fixture(scope="session")
def server(opensearch_url, index):
    with serving(opensearch_url, "--prefix", index, "--max-size", "500") as address:
        yield address


@pytest.fixture(scope="session")
def http(server):
    with httpx.Client(base_url=server, timeout=30, trust_env=False) as http:
        yield http


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        pytest.skip("THE WEB PAGE WAS NOT TESTED: put Chromium or Chrome on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, server):
    """Fails a test that meets a script error, a refused resource or another host."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda line: "Content Security" in line.text and problems.append(line.text))
    page.on("request", lambda r: r.url.startswith((server, "file:")) or problems.append(r.url))
    yield page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert problems == []


@pytest.fixture
def searched(page, server, index):
    page.goto(page_address(server, index, "jaguar"))
    expect(page.locator("#summary")).to_contain_text("in 90 hits")
    return page
