"""Sharing, going back, reading a pair, paging a topic, and the menu of indices."""

import json
import random
import re

import pytest
from indexed import unbury
from jaguars import FILLER, SENSES
from opensearchpy.helpers import bulk
from pages import TOPICS, open_file, ranks
from playwright.sync_api import expect

from unbury import cluster
from unbury.core.hits.display import passage
from unbury.web.page.view import render_file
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
    lost = searched.get_by_text("no longer")
    expect(lost).to_have_count(1)
    searched.goto(f"{searched.url}-too")
    expect(lost).to_have_text("The topic that the address names is no longer among these hits.")
    searched.locator(TOPICS).first.press("Escape")
    expect(lost).to_have_count(0)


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


@pytest.fixture
def two_topics(client, unique):
    """An index with 120 documents on each of two topics."""
    draw = random.Random(0)
    actions = (
        {
            "_id": f"{n:03}{sense}",
            "text": ", ".join(draw.sample(SENSES[sense].split(", "), 6)),
            "pack": n // 2,
        }
        for n in range(120)
        for sense in ("car", "cat")
    )
    bulk(client, actions, index=unique, refresh=True)
    return unique


def open_first_topic(page, server, index, query="*"):
    page.goto(page_address(server, index, query) + "&size=100")
    page.locator(f"{TOPICS} .label").first.click()


def test_a_topic_lists_each_document_once_while_they_are_updated(page, server, client, two_topics):
    page.set_viewport_size(PHONE)
    open_first_topic(page, server, two_topics)
    expect(page.locator(f"{TOPICS} .count").first).to_have_text("50 of 120")
    expect(page.locator(f"{TOPICS} .count span").first).to_be_visible()
    page.get_by_role("button", name="Show more (70 left)").click()
    expect(page.locator("#hits .source")).to_have_count(100)
    for key in page.locator("#hits .source").all_inner_texts()[50:60]:  # moves them to the end
        client.update(index=two_topics, id=key, body={"doc": {"pack": -1}})
    client.indices.refresh(index=two_topics)
    page.get_by_role("button", name="Show more (20 left)").click()
    expect(page.locator("#more")).to_be_hidden()
    listed = page.locator("#hits .source").all_inner_texts()
    assert len(listed) == len(set(listed)) == 120 and len({name[3:] for name in listed}) == 1
    expect(page.locator("#hits .further")).to_have_count(1)
    expect(page.locator("#hits li").nth(50)).to_contain_text("members end here")


def test_show_more_keeps_the_focus_when_it_fails(page, server, two_topics):
    open_first_topic(page, server, two_topics)
    page.route("**/_unbury/further*", lambda route: route.abort(), times=1)
    page.locator("#more").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("#more")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#hits li").nth(51)).to_be_focused()
    expect(page.get_by_role("alert")).to_be_hidden()


def test_show_more_is_not_offered_at_the_limit(page, server, two_topics):
    def lower_the_limit(route):
        view = route.fetch().json()
        assert view["most_listed"] == 10_000
        route.fulfill(json=view | {"most_listed": 100})

    page.route("**/_unbury/view*", lower_the_limit)
    open_first_topic(page, server, two_topics)
    page.locator("#more").click()
    expect(page.get_by_role("alert")).to_contain_text("The list ends after 100 hits")
    expect(page.locator("#more")).to_be_hidden()


def test_a_collapsed_search_counts_what_it_lists(page, server, two_topics):
    body = '{"query": {"match_all": {}}, "collapse": {"field": "pack"}}'
    open_first_topic(page, server, two_topics, body)
    expect(page.locator(f"{TOPICS} .count").first).to_have_text(str(len(ranks(page))))
    expect(page.locator("#more")).to_be_hidden()


def test_a_closed_index_and_a_wrong_query_are_explained(page, server, client, two_topics):
    page.goto(page_address(server, two_topics, '{"range": {"pack": {"gt": "x"}}}'))
    expect(page.get_by_role("alert")).to_contain_text("answered 400: failed to create query")
    client.indices.close(index=two_topics)
    page.goto(page_address(server, two_topics, "*"))
    expect(page.get_by_role("alert")).to_contain_text(f"{two_topics} is closed. Open it")


def test_the_address_of_a_pair_names_its_documents(searched):
    searched.get_by_role("treeitem", name="Buried hits").locator(".label").click()
    searched.locator(".like button").first.click()
    pair = searched.locator("#pair .tags bdi")
    expect(pair).to_have_count(2)
    low, top = pair.all_inner_texts()

    def reload_with(change):
        def answer(route):
            view = route.fetch().json()
            change(view, view["buried"][0]["rank"] - 1)
            route.fulfill(json=view)

        searched.route("**/_unbury/view*", answer, times=1)
        searched.reload()

    def move_to_another_rank(view, at):
        reason, hits = view["buried"][0], view["hits"]
        hits.append(hits[at])
        hits[at] = hits[at] | {"id": "new"}
        view["texts"][len(hits)], reason["rank"] = "", len(hits)

    reload_with(move_to_another_rank)
    expect(pair).to_have_text([low, top])
    reload_with(lambda view, at: view["hits"][at].update(id="new"))
    expect(searched.locator("#lost")).to_contain_text("The pair that the address names")
    expect(searched.locator("#pair")).to_be_hidden()


MORE = {"filter": {"match_all": {}}, "listed": {}, "phrases": [], "language": "no such"}


def test_further_hits_show_the_passage_with_the_content_words_of_their_language(
    http, client, unique
):
    text = "Die Sache mit dem Wetter ist eine andere. " * 9 + "Mein Akku brennt."
    client.index(index=unique, body={"text": text}, refresh=True)
    search = {"index": unique, "q": "*"}
    language = http.get("/_unbury/view", params=search).json()["language"]
    asked = MORE | {"phrases": ["die mit dem Akku"], "language": language}
    (hit,) = http.post("/_unbury/further", params=search, json=asked).json()["hits"]
    assert language == "german" and "Akku" in hit["snippet"]


@pytest.mark.parametrize(
    "body",
    ["", "[]", json.dumps(MORE | {"listed": {"i": ["1"] * 10_000}}), json.dumps(MORE)],
    ids=len,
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
