"""The served page and the saved file, in a headless browser."""

from dataclasses import replace
from html import escape

import pytest
from indexed import unbury
from jaguars import HOSTILE, documents
from pages import TOPICS, open_file, ranks
from playwright.sync_api import expect

from unbury import cluster
from unbury.results import Explanation
from unbury.web.page.view import render_file
from unbury.web.server import page_address


@pytest.fixture(scope="module")
def clustered():
    """Hits and their result, whose first topic has a sub-topic."""
    hits = [{"id": key} | doc for key, doc in documents().items() if "Jaguar" in doc["title"]]
    result = cluster(hits, query="jaguar", explain=True)
    first, *rest = result.clusters
    part = {"ids": first.ids[:3], "ranks": first.ranks[:3], "core_ranks": [], "children": []}
    child = replace(first, id="part", label="part", **part)
    return hits, replace(result, clusters=[replace(first, children=[child]), *rest])


def test_a_search_from_the_empty_page_and_back(page, server, index):
    page.goto(server)
    expect(page.locator("#notice")).to_contain_text("Pick an index")
    page.locator("#indices").select_option(index)
    page.get_by_label("Query").fill("jaguar")
    page.keyboard.press("Enter")
    expect(page.locator("#summary")).to_contain_text("stored space")
    assert f"index={index}&q=jaguar" in page.url
    page.get_by_role("button", name="Show more").click()
    assert ranks(page) == list(range(1, 91))
    page.go_back()
    expect(page.locator("#notice")).to_contain_text("Pick an index")


def test_a_topic_filters_the_hits_and_explains_itself(searched, http, index):
    view = http.get("/_unbury/view", params={"index": index, "q": "jaguar"}).json()
    topic = view["clusters"][1]
    searched.locator(f"{TOPICS} .label").nth(1).click()
    assert ranks(searched) == topic["ranks"]
    expect(searched.locator("#why")).to_contain_text(next(iter(topic["explanation"]["phrases"])))
    expect(searched.locator("#hits mark").first).to_be_visible()
    searched.get_by_role("treeitem", name="Buried hits").locator(".label").click()
    assert ranks(searched) == [hit["rank"] for hit in view["buried"]][:50]


def test_a_mark_on_a_strip_leads_to_its_hit(searched):
    marks = searched.locator(f"{TOPICS} .marks").first.bounding_box()
    searched.mouse.click(marks["x"] + marks["width"] - 1, marks["y"] + marks["height"] / 2)
    expect(searched.locator("#hits li").last).to_be_focused()


def test_loading_no_hits_and_errors(page, server, index, unique):
    held = []
    page.route("**/_unbury/view*", lambda route: held.append(route), times=1)
    with page.expect_request("**/_unbury/view*"):
        page.goto(page_address(server, index, "zebra"))
    expect(page.locator("main[aria-busy=true]")).to_contain_text("Searching")
    held[0].continue_()
    expect(page.locator("main[aria-busy=false]")).to_contain_text("Nothing matches “zebra”")
    page.goto(page_address(server, unique, "jaguar"))
    expect(page.get_by_role("alert")).to_contain_text(f"no such index [{unique}]")
    page.route("**/_unbury/view*", lambda route: route.abort())
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")


def test_a_query_never_names_a_file(http, index):
    view = http.get("/_unbury/view", params={"index": index, "q": "@jaguar"}).json()
    assert len(view["hits"]) == 90


def test_narrow_and_dark(searched):
    searched.set_viewport_size({"width": 340, "height": 700})
    searched.locator(f"{TOPICS} .label").first.click()
    assert searched.evaluate("document.documentElement.scrollWidth") == 340
    searched.emulate_media(color_scheme="dark")
    expect(searched.locator("body")).to_have_css("background-color", "rgb(19, 21, 24)")


def test_the_keyboard_reaches_topics_and_sub_topics(page, tmp_path, clustered):
    hits, result = clustered
    open_file(page, tmp_path, render_file(result, hits, query="jaguar"))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "ArrowDown", "ArrowRight", "Enter")
    assert ranks(page) == result.clusters[0].ranks[:3]
    press("ArrowLeft", "ArrowLeft")
    expect(page.locator(".sub").first).to_be_hidden()
    press("ArrowDown", " ")
    assert ranks(page) == result.clusters[1].ranks
    press("Escape")
    assert ranks(page) == list(range(1, 51))


def test_small_topics_share_one_row(page, tmp_path, clustered):
    hits, result = clustered
    large, other, _ = result.clusters
    small = [
        replace(other, id=f"s{n}", label=f"s{n}", ranks=other.ranks[n::10], children=[])
        for n in range(2)
    ]
    open_file(
        page, tmp_path, render_file(replace(result, clusters=[*small, large]), hits, query="")
    )
    expect(page.locator(TOPICS)).to_have_count(1)
    expect(page.get_by_role("treeitem", name="s1,")).to_be_hidden()
    expect(page.locator("#hits .chip", has_text="s1").first).to_be_visible()
    page.get_by_role("treeitem", name="2 small topics").locator(".label").click()
    assert ranks(page) == sorted(small[0].ranks + small[1].ranks)
    page.get_by_role("treeitem", name="s1,").locator(".label").click()
    page.reload()
    assert ranks(page) == small[1].ranks


def test_markup_in_documents_stays_text_when_served(page, server, client, unique):
    for number, title in enumerate([HOSTILE, escape(HOSTILE)] * 3):
        body = {"title": title, "text": "jaguar spots"}
        client.index(index=unique, id=f"{HOSTILE}{number}", body=body, refresh=True)
    page.goto(page_address(server, unique, f"jaguar {HOSTILE}"))
    expect(page.locator("#hits")).to_contain_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0


def test_markup_anywhere_stays_text_in_the_file(page, tmp_path, clustered):
    hits, result = clustered
    text = f"{HOSTILE}<!--<script>$data \\ (["
    why = Explanation({text: 2}, [text])
    topic = replace(result.clusters[0], label=text, synonyms=[text], broader=text, explanation=why)
    hits = [hit | {"title": escape(text)} for hit in hits]
    html = render_file(replace(result, clusters=[topic]), hits, query=text, index=text)
    open_file(page, tmp_path, html)
    page.locator(f"{TOPICS} .label").click()
    for place in ("h1", "#topics", "#why h2", "#why dl", "#hits mark"):
        expect(page.locator(place).first).to_contain_text(text)
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_search_command_writes_the_view(page, tmp_path, opensearch_url, index):
    file = tmp_path / "view.html"
    unbury("search", index, "jaguar", "--url", opensearch_url, "--prefix", index, "--html", file)
    page.goto(file.as_uri())
    page.locator(f"{TOPICS} .label").first.click()
    expect(page.locator("#why")).to_contain_text("Shared phrases")
