"""Counts by period, and `unbury topics` in each of its forms."""

import csv
import io
import json
import random
from html.parser import HTMLParser

import pytest
from indexed import unbury
from tickets import BATTERY, PROBLEMS, problem_of, tickets

from unbury.cli.topic_tables import _cell
from unbury.errors import InputError
from unbury.workflows.trends import Split, is_rising, recent_periods

DAYS = ["2026-03-01", "2026-03-02", "2026-03-03"]
SURGE = {"parcel": PROBLEMS["parcel"]}


def night(site, **options):
    return site.run(**{"query": "*", "all": True, "time_field": "at"} | options)


def listed(site):
    overview = json.loads(unbury("topics", site.index, "--json").stdout)
    return overview, {problem_of(topic["examples"][0]["id"]): topic for topic in overview["topics"]}


@pytest.fixture
def three_days(site):
    night(site.create(sources=tickets(30, 1) | tickets(30, 2)))
    site.put(tickets(30, 3) | tickets(120, 3, SURGE) | tickets(14, 3, BATTERY))
    return site


@pytest.mark.parametrize("time_field", ["at", None])
def test_the_new_and_the_rising_come_first(three_days, time_field):
    night(three_days, time_field=time_field)
    overview, topics = listed(three_days)
    assert [(name, t["trend"]) for name, t in topics.items()][:2] == [
        ("battery", "new"),
        ("parcel", "rising"),
    ]
    assert not any(topic["trend"] for topic in overview["topics"][2:])
    assert (topics["parcel"]["size"], topics["parcel"]["lift"]) == (180, 2.36)
    assert topics["parcel"]["examples"][0]["title"] == "late delivery"
    if time_field:
        assert (overview["periods"], overview["totals"]) == (DAYS, [150, 150, 254])
        assert (topics["parcel"]["counts"], topics["battery"]["counts"]) == (
            [30, 30, 120],
            [0, 0, 14],
        )
    printed = unbury("topics", three_days.index).stdout
    assert "rising 2.4x" in printed and "swollen battery" in printed.split("rising")[0]


@pytest.mark.parametrize(
    ("period", "starts"),
    [
        ("hour", [f"{day}T09:00" for day in DAYS]),
        ("week", ["2026-02-23", "2026-03-02"]),
        ("month", ["2026-03-01"]),
    ],
)
def test_new_only_counts_as_a_full_run_does(site, period, starts):
    night(site.create(sources=tickets(30, 1) | tickets(30, 2)), period=period)
    site.put(tickets(5, 3) | {"login99": {"title": "password reset", "text": "login locked"}})
    night(site, period=period, new_only=True)
    quick, _ = listed(site)
    night(site, period=period)
    full, _ = listed(site)
    assert quick["periods"] == full["periods"] == starts and quick["totals"] == full["totals"]
    assert {t["id"]: t["counts"] for t in quick["topics"]} == {
        t["id"]: t["counts"] for t in full["topics"]
    }


def test_new_only_counts_years_by_the_hour(site):
    hours = [hour * 3_600_000 for hour in range(70_000)]  # more than a reply may have buckets
    sources = tickets(20)
    for number, source in enumerate(sources.values()):
        source["at"] = hours[number :: len(sources)]
    site.create(sources=sources, mappings={"properties": {"at": {"type": "date"}}})
    night(site, period="hour")
    full, _ = listed(site)
    night(site, period="hour", new_only=True)
    quick, _ = listed(site)
    assert quick["periods"] == full["periods"] and quick["totals"] == [1] * 92
    assert {t["id"]: t["counts"] for t in quick["topics"]} == {
        t["id"]: t["counts"] for t in full["topics"]
    }


def test_the_time_field_must_hold_dates(site):
    with pytest.raises(InputError, match="no date field 'title'"):
        night(site.create(sources=tickets(5)), time_field="title")


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, _):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_labels_stay_text_in_the_spreadsheet_and_the_report(three_days, tmp_path):
    night(three_days)
    label, job = '=cmd|"<img src=x>", Größe', three_days.index
    unbury("pin", job, key := listed(three_days)[1]["login"]["id"], label)
    sheet = unbury("topics", job, "--csv", "--html", page := tmp_path / "report.html").stdout_bytes
    assert sheet.startswith(b"\xef\xbb\xbfid,")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))}
    assert [rows[key][name] for name in ("label", "size", DAYS[2])] == [f"'{label}", "90", "30"]
    report = Elements(page.read_text(encoding="utf-8"))
    assert label in report.text and not {"img", "script"} & {*report.tags}
    assert report.tags.count("article") == 2 and report.tags.count("svg") == len(rows) + 2


def test_a_result_lists_job_is_listed_too(site):
    site.create(sources=tickets(10)).run(query="*")
    overview, topics = listed(site)
    assert topics.keys() == PROBLEMS.keys() and (overview["documents"], overview["unplaced"]) == (
        50,
        0,
    )


@pytest.mark.parametrize(
    "text", ["=1", "+a", "-a", "@a", " =1", "a;=1", "\t=1", "0123456789", "12e4"]
)
def test_no_cell_is_a_formula_or_a_mangled_number(text):
    parts = _cell(text).split(";")
    assert not any(part.strip().startswith(tuple("=+-@")) or part[:1].isdigit() for part in parts)


def test_chance_alone_makes_hardly_any_topic_rise():
    draw, weights = random.Random(0), [1 / rank for rank in range(1, 401)]
    recent, earlier = (draw.choices(range(400), weights, k=size) for size in (2000, 10_000))
    splits = [Split(recent.count(topic), earlier.count(topic)) for topic in range(400)]
    assert sum(is_rising(split, Split(2000, 10_000)) for split in splits) <= 1


def test_the_last_few_periods_are_recent_and_more_if_they_are_thin():
    assert [recent_periods(t) for t in ([9, 9, 9], [9, 9, 1], [9] * 20, [9], [])] == [1, 2, 3, 1, 0]
