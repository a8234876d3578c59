"""Sharing, going back, reading a pair, paging a topic, and the menu of indices."""

import random
import re

import pytest
from jaguars import FILLER, SENSES
from opensearchpy.helpers import bulk
from pages import TOPICS, open_file, ranks
from playwright.sync_api import expect
from serving import serving, unbury

from unbury import cluster
from unbury.web.page.passages import heading_and_text, passage
from unbury.web.page.render import render_file
from unbury.web.server import page_address

PHONE = {"width": 375, "height": 700}


@pytest.fixture(scope="module")
def articles():
    """Long, and with no title. What they are about comes last."""
    draw, hits = random.Random(0), []
    for number in range(45):
        filler = " and the ".join(draw.choices(FILLER.split(", "), k=60))
        own = " or the ".join(draw.sample([*SENSES.values()][number % 3].split(", "), 7))
        hits.append(
            {"id": number, "text": f"Start{number} {filler}. A jaguar has {own}. End{number}"}
        )
    return render_file(cluster(hits, query="jaguar", explain=True), hits, query="jaguar")


def test_the_address_holds_the_topic(searched):
    searched.locator(f"{TOPICS} .label").nth(1).click()
    members = ranks(searched)
    searched.reload()
    expect(searched.locator(TOPICS).nth(1)).to_have_attribute("aria-selected", "true")
    assert ranks(searched) == members
    searched.go_back()
    expect(searched.locator("#why")).to_have_text("All hits, in rank order")
    searched.goto(f"{searched.url}#topic=gone")
    searched.reload()
    expect(searched.locator("#why")).to_contain_text("no longer")


def test_back_restores_the_settings_that_the_address_leaves_out(searched):
    searched.get_by_label("Method").select_option("lingo")
    expect(searched.locator("#summary")).to_contain_text("lingo method")
    searched.get_by_label("Hits to cluster").select_option("100")
    searched.go_back()
    searched.go_back()
    expect(searched.locator("#summary")).to_contain_text("topics method")
    expect(searched.get_by_label("Hits to cluster")).to_have_value("200")


def test_a_pair_is_read_side_by_side_and_back_keeps_the_list(page, tmp_path, articles):
    open_file(page, tmp_path, articles)
    page.get_by_role("treeitem", name="Buried hits").locator(".label").click()
    listed = ranks(page)
    page.locator(".like button").first.click()
    low, top = page.locator("#pair article").all()
    expect(low).to_contain_text(re.compile(f"Start{listed[0] - 1} .* End{listed[0] - 1}$"))
    assert low.bounding_box()["y"] == top.bounding_box()["y"]
    words = [set(re.findall(r"[a-z]{4,}", e.locator(".whole").inner_text())) for e in (low, top)]
    for article in (low, top):
        assert {*article.locator("mark").all_inner_texts()} >= words[0] & words[1] - {"tart"}
    page.go_back()
    expect(page.locator("#pair")).to_be_hidden()
    assert ranks(page) == listed
    page.go_forward()
    page.reload()
    expect(low).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#pair")).to_be_hidden()
    assert ranks(page) == listed


def test_a_phone_shows_the_whole_reason_and_no_tooltip(browser, tmp_path, articles):
    with browser.new_page(viewport=PHONE, has_touch=True) as page:
        open_file(page, tmp_path, articles)
        marks = page.locator(".arcs .marks").last.bounding_box()
        page.touchscreen.tap(marks["x"] + marks["width"] - 1, marks["y"] + marks["height"] / 2)
        expect(page.locator("#hits li:focus")).to_be_visible()
        expect(page.locator("#tip")).to_be_hidden()
        page.locator(".like button").first.tap()
        cut = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
        assert page.locator(".like, #pair, #pair > *").evaluate_all(cut) == 0


def test_a_hit_with_no_title_shows_its_passage_once(page, tmp_path, articles):
    open_file(page, tmp_path, articles)
    first = page.locator("#hits li").first
    expect(first.locator(".snippet")).to_contain_text("A jaguar has")
    assert first.locator("h3").count() == 0 and "Start0" not in first.inner_text()


def test_passages():
    text = "Filler words. " * 40 + "Then racing games came. " + "More filler. " * 40
    assert passage(text, {"game": 1, "racing": 1, "filler": 1}).startswith("…Then racing games")
    assert passage(text, {}).startswith("Filler") and len(passage(text, {})) <= 241
    assert "猎物" in passage("字" * 500 + "猎物" + "字" * 500, {"猎物": 1})
    assert heading_and_text({"title": "A b", "text": "A b\nc"}, None) == ("A b", "c")
    assert heading_and_text({"text": "Short"}, None) == ("Short", "")


def test_a_topic_pages_through_all_its_documents(page, server, client, unique):
    draw = random.Random(0)
    actions = (
        {"_id": f"{n:03}{sense}", "text": ", ".join(draw.sample(SENSES[sense].split(", "), 6))}
        for n in range(120)
        for sense in ("car", "cat")
    )
    bulk(client, actions, index=unique, refresh=True)
    page.goto(page_address(server, unique, "*") + "&size=100")
    expect(page.locator(f"{TOPICS} .count").first).to_have_text("50 of 120")
    page.locator(f"{TOPICS} .label").first.click()
    page.route("**/_unbury/further*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Show more (70 left)").click()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    for left in (70, 20):
        page.get_by_role("button", name=f"Show more ({left} left)").click()
    expect(page.locator("#more")).to_be_hidden()
    listed = set(page.locator("#hits .source").all_inner_texts())
    assert len(listed) == 120 and len({name[3:] for name in listed}) == 1


@pytest.mark.parametrize(
    "body", ["", "[]", '{"filter":{},"members":[],"phrases":[],"start":10000}']
)
def test_a_wrong_request_for_more_is_refused(http, index, body):
    reply = http.post("/_unbury/further", params={"index": index, "q": "*"}, content=body)
    assert reply.status_code == 400


@pytest.mark.parametrize(
    ("query", "heading"),
    [("*", "Everything in"), ('{"term":{"lang":"x"}}', '{"query":{"term":{"lang":"x"}}} in')],
)
def test_a_saved_heading_names_the_search(page, tmp_path, opensearch_url, index, query, heading):
    file = tmp_path / "view.html"
    unbury("search", index, query, "--url", opensearch_url, "--prefix", index, "--html", file)
    page.goto(file.as_uri())
    expect(page.locator("h1")).to_have_text(f"{heading} {index}")
    expect(page.locator("main")).not_to_contain_text("“”")


def test_the_menu_comes_back_and_is_current(page, server, client, index, unique):
    page.route("**/_unbury/indices", lambda route: route.fulfill(status=502, json={}), times=1)
    page.clock.install()
    with page.expect_response("**/_unbury/indices"):
        page.goto(server)
    page.clock.run_for(3500)
    menu = page.locator("#indices")
    menu.select_option(label="Other…")
    client.index(index=unique, body={"price": 3}, refresh=True)
    page.get_by_label("Index, alias or pattern").fill(f"{index}*")
    page.get_by_label("Query").fill("jaguar")
    page.keyboard.press("Enter")
    expect(menu).to_be_visible()
    expect(menu).to_have_value(f"{index}*")
    menu.select_option(unique)
    expect(page.get_by_role("alert")).to_contain_text("no text to search. Choose another index.")


def test_the_first_search_fits_a_small_limit(browser, opensearch_url, index):
    with serving(opensearch_url, "--max-size", "60") as address, browser.new_page() as page:
        page.goto(page_address(address, index, "jaguar"))
        expect(page.locator("#summary")).to_contain_text("in 60 hits")
        assert page.locator("[name=size] option").all_inner_texts() == ["60 hits"]
