"""`run --notify`, against a webhook on the loopback address."""

import logging
import re

import pytest
from indexed import unbury
from tickets import BATTERY, PROBLEMS, tickets

import unbury as library
from unbury.errors import InputError
from unbury.opensearch.store.records import read_state
from unbury.workflows import notifying

SECRET = "T0-s3cret"  # in the hook's URL
SURGE = {"parcel": PROBLEMS["parcel"]}


def night(site, url, **options):
    return site.run(**{"query": "*", "all": True, "time_field": "at", "notify": url} | options)


def posted(hook):
    """Takes the posts so far, and gives each as its topics' trends and recent documents."""
    posts, hook.posts = hook.posts, []
    return [[(topic["trend"], topic["recent"]) for topic in post["topics"]] for post in posts]


@pytest.fixture
def surge(site, hook):
    night(site.create(sources=tickets(30, 1) | tickets(30, 2)), hook.url)
    site.put(tickets(30, 3) | tickets(120, 3, SURGE) | tickets(14, 3, BATTERY))
    return site


@pytest.mark.parametrize("time_field", ["at", None])
def test_each_trend_is_posted_once(surge, hook, time_field):
    night(surge, hook.url, time_field=time_field, dry_run=True)
    assert not hook.posts
    for new_only in (False, False, True):
        night(surge, hook.url, time_field=time_field, new_only=new_only)
    assert hook.seen == (f"/hooks/{SECRET}?a=b", "application/json", "Basic bWU6VDAtczNjcmV0")
    assert posted(hook) == [[("rising", 120), ("new", 14)]]
    surge.put(tickets(30, 4) | tickets(200, 4, SURGE) | tickets(40, 4, BATTERY))
    night(surge, hook.url, time_field=time_field)
    assert not hook.posts


def test_a_topic_that_rises_again_later_is_posted_again(surge, hook):
    night(surge, hook.url)
    for day in range(4, 13):
        surge.put(tickets(30, day))
    surge.put(tickets(150, 12, SURGE))
    night(surge, hook.url)
    assert posted(hook)[1:] == [[("rising", 150)]]


@pytest.mark.parametrize("status", [500, 302, "silent", "closed"])
def test_a_failed_post_is_repeated_and_tells_no_secret(surge, hook, status, monkeypatch, caplog):
    monkeypatch.setattr(notifying, "_SECONDS", 0.5)
    caplog.set_level(logging.DEBUG)
    hook.status = status
    report = night(surge, hook.url)
    assert "The next run repeats it." in report["warnings"][-1]
    assert surge.status()["warnings"] == ["2 topics are yet to be posted."]
    stored = read_state(surge.store, surge.index), surge.recorded(), surge.job(notify=hook.url)
    assert SECRET not in f"{report}{stored}{caplog.text}"

    hook.status = 200
    for day in range(4, 11):  # by then neither topic has a trend
        surge.put(tickets(30, day))
    for _ in range(2):
        night(surge, hook.url)
    assert posted(hook) == [[("rising", 120), ("new", 14)]] * 2
    assert not surge.status()["warnings"]


def test_a_label_stays_text_in_a_chat(surge, hook, tmp_path):
    night(surge, None)
    label = "` <!channel> @all [a](b) &lt; *x*"
    unbury("pin", surge.index, surge.status()["trends"][0]["id"], label)
    (jobs := tmp_path / "jobs.toml").write_text(
        f'[[job]]\nname = "{surge.index}"\nindex = "{surge.index}"\nquery = "*"\nall = true\n'
        f'time_field = "at"\nnotify = "{hook.url}"\n'
    )
    assert SECRET not in unbury("run", "--jobs", jobs, "--verbose").output
    (post,) = hook.posts
    assert post["topics"][0]["label"] == label and post["text"] == post["content"]
    line = post["text"].split("\n")[1]
    assert re.fullmatch(r"Rising: `[^`<@&\[]+`, 120 documents since 2026-03-03, .* expected", line)


def test_a_message_fits_a_chat_however_many_topics_it_has():
    topic = {"id": "a", "parent": None, "label": "x" * 500, "trend": "rising"}
    topics = [topic | {"since": "2026-03-01T09:00", "recent": 10**9, "expected": 10**8}] * 300
    message = notifying._message("j" * 100, "index", topics)
    assert len(message["content"]) <= 2000 and message["text"].endswith("and 290 more")


def test_the_text_leaves_out_the_parts_of_a_topic_that_it_names():
    facts = {"trend": "new", "since": None, "recent": 9}
    family = {"a": None, "part of a": "a", "part of b": "b"}
    topics = [facts | {"id": key, "label": key, "parent": above} for key, above in family.items()]
    message = notifying._message("job", "index", topics)
    assert re.findall("New: `(.*)`", message["text"]) == ["a", "part of b"]
    assert message["topics"] == topics


def test_a_result_list_posts_its_new_topics(site, hook):
    site.create(sources=tickets(10))
    unbury("run", site.index, "*", "--job", site.index, "--notify", hook.url)
    site.put(tickets(10, 2, BATTERY))
    for _ in range(2):
        options = {"job": site.index, "prefix": site.store.prefix, "notify": hook.url}
        library.run(site.client, site.index, "*", **options)
    assert posted(hook) == [[("new", 10)]]


@pytest.mark.parametrize("url", ["", "file:///{}", "host/{}", "https:///{}", "http://a b/{}"])
def test_a_bad_url_is_refused_and_not_quoted(site, url):
    with pytest.raises(InputError, match="notify must be") as refusal:
        site.job(notify=url.format(SECRET))
    with pytest.raises(InputError, match="notify cannot be") as wrong_type:
        library.run(site.client, site.index, "*", notify=[SECRET])
    assert SECRET not in f"{refusal.value}{wrong_type.value}"
