"""The page for jobs in a real browser: served, saved, and with --edit."""

import uuid

import httpx
import pytest
from nginx_proxy import basic, nginx
from opensearchpy.helpers import bulk
from playwright.sync_api import expect
from serving import serving
from tickets import BATTERY, PROBLEMS, problem_of, tickets

from unbury.opensearch.store.indices import Store
from unbury.opensearch.store.locks import Lease, Lock
from unbury.web.jobs.view import render_report
from unbury.workflows.corrections import Corrections
from unbury.workflows.jobs.job import Job
from unbury.workflows.overview import overview
from unbury.workflows.recorded import Recorded
from unbury.workflows.run import run_job

MARKUP = '</script><img src=x onerror="window.hacked=1">'
GREETING = "Good morning. " + "I have been with you for some years and hope you are well. " * 8
EDIT = {"Unbury-Edit": "1"}
STRAYS = {f"stray{n}": {"text": word} for n, word in enumerate(["zebra", "quartz", ""])}


def documents():
    """Six days of tickets whose subject says nothing. Batteries fail on the last."""
    made = tickets(30, 6, BATTERY)
    for day in range(1, 7):
        made |= tickets(8, day)
    for key, each in made.items():
        stars = 1 if problem_of(key) == "refund" else 4 + int(key[-1]) % 2
        each.update(text=f"{each['title']}: {each['text']}", title="Question", stars=stars)
        each.update(team="constructor", email=f"{key}@example.org")
    made["login060000"] |= {"at": "2026-03-06T17:45Z", "title": MARKUP}
    made["login060000"]["text"] = f"{GREETING}{made['login060000']['text']}. Goodbye"
    made["login060001"]["text"] += " since 1614, part 1"
    return made | STRAYS


@pytest.fixture(scope="module")
def store(client, request):
    """Its prefix is also the name of the index."""
    name = f"jobs{uuid.uuid4().hex[:10]}"
    request.addfinalizer(lambda: client.indices.delete(index=f"{name}*", expand_wildcards="all"))
    actions = ({"_index": name, "_id": key, "_source": doc} for key, doc in documents().items())
    bulk(client, actions, refresh=True)
    run(store := Store(client, name), "all/of it")
    return store


def run(store, name, **options):
    usual = {"all": True, "tag_documents": True, "time_field": "at", "fields": ["title", "text"]}
    job = Job.of(index=store.prefix, query="*", name=name, **usual | options)
    run_job(store, job)
    store.client.indices.refresh(index=store.prefix)


def topics(store, job):
    found = overview(store, job).topics
    return {problem_of(topic.examples[0].id): topic for topic in found}


@pytest.fixture(scope="module")
def server(opensearch_url, store):
    with serving(opensearch_url, "--prefix", store.prefix, "--edit") as address:
        yield address


@pytest.fixture(params=["served", "saved"])
def shown(request, page, server, store, tmp_path):
    if request.param == "served":
        page.goto(f"{server}/jobs")
        page.get_by_role("link", name="all/of it").click()
    else:
        (file := tmp_path / "report.html").write_text(render_report(store, "all/of it"), "utf-8")
        page.goto(file.as_uri())
    expect(page.locator("h1")).to_have_text("Topics of all/of it")
    return page


def visit(page, topic):
    page.locator(f'#tree a[href="#topic={topic.id}"]').click()
    expect(page.locator(".summary")).to_contain_text(topic.id)


def figure(page, name):
    return page.locator("dl div", has=page.locator("dt", has_text=name)).locator("dd")


def listed(page):
    expect(page.locator(".paging")).to_be_visible()
    return page.locator("#documents .id").all_inner_texts()


def test_the_overview_has_the_news_the_strays_and_what_drives_a_rating(shown, store):
    by_problem = topics(store, "all/of it")
    expect(shown.locator("article h3")).to_have_text([f"{by_problem['battery'].label} new"])
    expect(shown.locator("article time")).to_have_text(["6 Mar 2026, 09:00"] * 3)
    expect(shown.locator("#trend .bar")).to_have_text(["40", "40", "40", "40", "40", "70"])
    expect(shown.locator("#trend")).to_contain_text("3 documents with no date")
    expect(shown.locator("#trend .tick")).to_have_text(["0", "20", "40", "60", "80"])
    expect(shown.locator("#by tbody tr").first).to_contain_text(by_problem["refund"].label)
    expect(figure(shown, "in no topic")).to_have_text("3")
    shown.get_by_role("link", name="in no topic").click()
    assert set(listed(shown)) == STRAYS.keys()
    expect(shown.locator("#documents li").last).to_contain_text("No text")


def test_a_topics_documents_come_latest_first_with_the_passage_that_matters(shown, store):
    visit(shown, topics(store, "all/of it")["login"])
    expect(shown.locator("#trend .bar")).to_have_text(["8"] * 6)
    seen, first = listed(shown), shown.locator("#documents li").first
    expect(first.locator(".title")).to_have_text(MARKUP)
    expect(first).to_contain_text("password reset")
    expect(first).not_to_contain_text("Good morning")
    first.get_by_role("button", name="More").click()
    expect(first).to_contain_text("Good morning")
    shown.get_by_role("button", name="Next").click()
    expect(shown.locator(".paging")).to_contain_text("11–20 of 48")
    seen += listed(shown)
    assert len(set(seen)) == 20 and [key[:7] for key in seen] == (
        ["login06"] * 8 + ["login05"] * 8 + ["login04"] * 4
    )
    expect(shown.locator("#by tbody th")).to_have_text(["4", "5"])
    expect(shown.locator("#by tbody td")).to_have_text(["", "24", "50%", "41%"] * 2)


def test_the_keyboard_finds_and_reads_a_topic(shown, store):
    parcel = topics(store, "all/of it")["parcel"]
    shown.keyboard.press("/")
    shown.keyboard.type("zzz")
    expect(shown.locator("#found")).to_have_text("No topic has these words.")
    shown.locator("#find").fill(parcel.keywords[0].upper())
    expect(shown.locator("#tree .topic:visible")).to_have_count(1)
    shown.keyboard.press("Enter")
    expect(shown.locator("h1")).to_be_focused()
    assert {problem_of(key) for key in listed(shown)} == {"parcel"}
    shown.locator("#find").fill("")
    for key in ("ArrowDown", "End", "Home", "Enter"):
        shown.keyboard.press(key)
    expect(shown.locator("h1")).to_have_text("Topics of all/of it")
    shown.keyboard.press("Escape")
    expect(shown.locator("#tree [aria-current]")).to_be_focused()


def test_it_fits_a_phone_and_prints_every_topic(shown, store):
    shown.set_viewport_size({"width": 375, "height": 700})
    expect(shown.locator("#by table")).to_be_visible()
    assert shown.evaluate("document.documentElement.scrollWidth") == 375
    shown.get_by_role("button", name="Topics", exact=True).click()
    expect(shown.locator("#find")).to_be_in_viewport()
    visit(shown, topics(store, "all/of it")["login"])
    assert listed(shown) and shown.evaluate("document.documentElement.scrollWidth") == 375
    shown.go_back()
    shown.emulate_media(media="print")
    every = sum(1 + len(topic.children) for topic in overview(store, "all/of it").topics)
    expect(shown.locator("#tree :is(.topic, .sub-topic):visible")).to_have_count(every)
    expect(shown.locator("button:visible")).to_have_count(0)


def test_a_report_holds_a_field_of_many_values_only_on_request(store):
    assert "@example.org" not in render_report(store, "all/of it")
    assert "@example.org" in render_report(store, "all/of it", by="email")


def test_a_report_is_saved_even_if_the_index_is_closed(store, caplog):
    store.client.indices.close(index=store.prefix)
    try:
        report = render_report(store, "all/of it")
    finally:
        store.client.indices.open(index=store.prefix)
    assert "swollen battery" in report and '"passage":' not in report
    assert "The report lacks documents" in caplog.text and "closed" in caplog.text


def test_the_commands_examples_are_recent_and_pass_over_a_title_that_says_nothing(store):
    for problem, topic in topics(store, "all/of it").items():
        assert all((PROBLEMS | BATTERY)[problem][0] in each.title for each in topic.examples)
        assert all(each.id.startswith(f"{problem}06") for each in topic.examples)


def test_jobs_without_tags_or_without_all_have_documents_too(page, server, store):
    for name, options in (("counted", {}), ("listed", {"all": False})):
        run(store, name, tag_documents=False, time_field=None, **options)
        page.goto(f"{server}/jobs?job={name}")
        visit(page, topics(store, name)["refund"])
        assert {problem_of(key) for key in listed(page)} == {"refund"}
        expect(page.locator("#documents time").first).to_contain_text("Mar 2026")
        expect(page.locator("#by")).to_contain_text("--tag-documents")
    page.goto(f"{server}/jobs?job=listed#topic=gone")
    expect(page.locator("#said")).to_contain_text("That topic is gone")
    page.goto(f"{server}/jobs?job=lsited")
    expect(page.locator("#said")).to_contain_text("listed")


def members(store, job, topic):
    found = Recorded(store, job).page(topic, 0, 100, rest=False, chars=0)
    return {each["id"] for each in found["documents"]}


def test_a_tab_does_not_undo_what_another_did_meanwhile(page, server, store):
    sync, login = (topics(store, "all/of it")[name].id for name in ("sync", "login"))
    Corrections(store, "all/of it").pin(sync, "First")
    page.goto(f"{server}/jobs?job=all/of it")
    expect(page.locator("#tree")).to_contain_text("First")
    Corrections(store, "all/of it").move(["sync010000"], login)
    page.locator("#undo").click()
    expect(page.locator("#said")).to_contain_text("nothing was undone")
    assert "sync010000" in members(store, "all/of it", login) - members(store, "all/of it", sync)
    page.locator("#undo").click()
    expect(page.locator("#said")).to_contain_text("Took back")
    assert "sync010000" in members(store, "all/of it", sync) - members(store, "all/of it", login)
    Corrections(store, "all/of it").pin(sync, None)


def test_a_correction_by_keyboard_waits_for_a_run(page, server, store):
    login = topics(store, "all/of it")["login"].id
    page.goto(f"{server}/jobs?job=all/of it#topic={login}")
    with Lock(store, Lease("job:all/of it", 30)).held():
        page.get_by_role("button", name="Rename…").press("Enter")
        page.keyboard.type("Part 1\n")
        expect(page.locator("#said")).to_contain_text("waits for it")
    expect(page.locator("h1")).to_have_text("Part 1")
    expect(page.locator("h1")).to_be_focused()
    expect(
        page.locator("#documents li", has_text="1614").locator("mark", has_text="1")
    ).to_have_count(1)
    Corrections(store, "all/of it").undo()


def test_the_page_corrects_topics_and_undoes(page, server, store):
    def answer(opener, confirm, *, name=None, topic=None, said):
        page.get_by_role("button", name=opener).click()
        if name:
            page.locator("dialog input").fill(name)
        if topic:
            page.locator("dialog select").select_option(topic.id)
        page.locator("dialog").get_by_role("button", name=confirm).click()
        expect(page.locator("#said, dialog .error").filter(has_text=said)).to_be_visible(
            timeout=30_000
        )

    run(store, "edited")
    was = topics(store, "edited")
    page.goto(f"{server}/jobs?job=edited")
    expect(page.locator("#undo")).to_be_disabled()
    visit(page, was["login"])
    answer("Rename…", "Rename", name=was["sync"].label, said="already has the label")
    page.keyboard.press("Escape")
    answer("Rename…", "Rename", name=MARKUP, said="Renamed")
    expect(page.locator("h1")).to_have_text(MARKUP)

    visit(page, was["sync"])
    answer("Merge…", "Merge", topic=was["screen"], said="Merged")
    expect(page.locator(".paging")).to_contain_text("of 96")
    page.locator("#undo").click()
    expect(page.locator(".paging")).to_contain_text("of 48")
    visit(page, was["sync"])
    answer("Merge…", "Merge", topic=was["screen"], said="Merged")
    answer("Split…", "Split", said="Split")
    assert len(overview(store, "edited").topics) >= len(was)

    visit(page, was["refund"])
    key = listed(page)[0]
    page.get_by_role("checkbox").first.check()
    answer("Move chosen…", "Move", topic=was["login"], said="Moved 1 document")
    expect(page.locator(".paging")).to_contain_text("of 47")
    assert key not in listed(page)
    assert key in members(store, "edited", was["login"].id)

    visit(page, was["parcel"])
    page.get_by_role("button", name="Hide").click()
    expect(page.locator("#said")).to_contain_text("Hid")
    run(store, "edited")
    tags = store.client.get(index=store.prefix, id=key)["_source"]["clusters"]["ids"]
    assert f"[edited] {was['login'].id}" in tags
    page.goto(f"{server}/jobs?job=edited")
    expect(figure(page, "hidden")).to_have_text("48")
    expect(figure(page, "in no topic")).to_have_text("3")
    page.get_by_role("button", name="Show again").click()
    expect(page.locator(".summary")).to_contain_text(was["parcel"].id)


def rename(address, store, **options):
    body = {"action": "rename", "topic": topics(store, "all/of it")["sync"].id, "label": "Mine"}
    route = f"{address}/_unbury/job/corrections?job=all/of it"
    return httpx.post(route, json=body, trust_env=False, timeout=30, **options)


def is_renamed(store):
    return topics(store, "all/of it")["sync"].label == "Mine"


def test_without_the_flag_nothing_is_written(opensearch_url, store, browser):
    with serving(opensearch_url, "--prefix", store.prefix) as address:
        reply = rename(address, store, headers=EDIT)
        page = browser.new_page()
        page.goto(f"{address}/jobs?job=all/of it")
        visit(page, topics(store, "all/of it")["sync"])
        assert listed(page) and not page.locator("main > .actions, #undo:visible, .move").count()
    assert reply.status_code == 403 and "--edit" in reply.text and not is_renamed(store)


def test_a_write_needs_the_callers_credentials_and_our_own_page(opensearch_url, store):
    """Bob may only read. The server's URL holds a login that may write."""
    locations = f"""
        auth_basic x; auth_basic_user_file users;
        location / {{ proxy_pass {opensearch_url}; }}
        location ~ /_(bulk|update) {{
            if ($remote_user = bob) {{ return 403; }}
            proxy_pass {opensearch_url};
        }}
    """
    ann, bob = ({"Authorization": basic(user, "pw")} for user in ("ann", "bob"))
    options = "--prefix", store.prefix, "--edit", "--allow-origin=https://app.test"
    with (
        nginx(locations, dict.fromkeys(("service", "ann", "bob"), "pw")) as proxy,
        serving(
            proxy.url.replace("//", "//service:pw@"),
            *options,
            env={"OPENSEARCH_CA_CERT": str(proxy.folder / "ca.pem")},
        ) as address,
        httpx.Client(base_url=address, trust_env=False) as http,
    ):
        for route in ("jobs", "job", "job/documents", "job/fields", "job/by"):
            asked = {"url": f"/_unbury/{route}", "params": {"job": "all/of it", "field": "stars"}}
            assert [http.get(**asked, headers=h).status_code for h in ({}, bob)] == [401, 200]
        foreign = [ann, ann | EDIT | {"Sec-Fetch-Site": "same-site"}]
        replies = [rename(address, store, headers=h) for h in (EDIT, bob | EDIT, *foreign)]
        assert [reply.status_code for reply in replies] == [401, 403, 403, 403]
        asking = {"Origin": "https://app.test", "Access-Control-Request-Method": "POST"}
        asking["Access-Control-Request-Headers"] = "unbury-edit"
        assert http.options("/_unbury/job/corrections", headers=asking).status_code == 400
        assert not is_renamed(store)

        proxy.seen()
        assert rename(address, store, headers=ann | EDIT).status_code == 200
        assert {login for *_, login, _ in proxy.seen()} == {ann["Authorization"]}
    assert is_renamed(store)
    Corrections(store, "all/of it").undo()


@pytest.mark.parametrize(
    ("route", "cause"),
    [
        ("job?job=x/../../_cluster", "cannot be served"),
        ("job/documents?job=all/of it&topic=none", "topic"),
        ("job/documents?job=all/of it&start=-1", "whole number"),
        ("job/documents?job=all/of it&start=9999", "latest 10,000"),
        ("job/by?job=all/of it&field=starz", "stars"),
    ],
)
def test_a_bad_request_names_its_cause(server, route, cause):
    reply = httpx.get(f"{server}/_unbury/{route}", trust_env=False)
    assert reply.status_code == 400 and cause in reply.json()["error"]["reason"]
