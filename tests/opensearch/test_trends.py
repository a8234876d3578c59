"""Counts by period, and `unbury topics` in each of its forms."""

import csv
import io
import json

import pytest
from indexed import unbury
from tickets import BATTERY, PROBLEMS, problem_of, tickets

from unbury.cli.topics import spreadsheet_cell
from unbury.errors import InputError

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
        ("parcel", "rising"),
        ("battery", "new"),
    ]
    assert not any(topic["trend"] for topic in overview["topics"][2:])
    assert (topics["parcel"]["size"], topics["parcel"]["lift"]) == (180, pytest.approx(4, 0.05))
    assert topics["parcel"]["examples"][0]["title"] == "late delivery"
    if time_field:
        assert (overview["periods"], overview["totals"]) == (DAYS, [150, 150, 254])
        assert (topics["parcel"]["counts"], topics["battery"]["counts"]) == (
            [30, 30, 120],
            [0, 0, 14],
        )
    printed = unbury("topics", three_days.index).stdout
    assert printed.index("rising ") < printed.index("swollen battery")


def flags(site):
    return {name: topic["trend"] for name, topic in listed(site)[1].items() if topic["trend"]}


@pytest.mark.parametrize("time_field", ["at", None])
def test_a_trend_outlasts_reruns_and_stray_documents(three_days, time_field):
    night(three_days, time_field=time_field)
    night(three_days, time_field=time_field)
    assert flags(three_days) == {"parcel": "rising", "battery": "new"}
    dates = ["2026-03-04T00:01Z", "2026-09-09", *(f"{year}-01-01" for year in range(2200, 2300))]
    strays = zip(tickets(101, 4, {"login": PROBLEMS["login"]}).items(), dates[:2], strict=False)
    three_days.put({key: source | {"at": at} for (key, source), at in strays})
    if time_field:  # more periods in the future than are kept
        strays = zip(tickets(20, 5).items(), dates[2:], strict=True)
        three_days.put({key: source | {"at": at} for (key, source), at in strays})
    for new_only in (True, False):
        night(three_days, time_field=time_field, new_only=new_only)
        assert flags(three_days) == {"parcel": "rising", "battery": "new"}
        assert listed(three_days)[0]["totals"] == ([150, 150, 254, 1] if time_field else [])


def test_a_topic_is_new_for_a_week_of_data(three_days):
    night(three_days)
    for days, trends in ((range(4, 10), {"battery": "new"}), ([10], {})):
        for day in days:
            three_days.put(tickets(30, day))
        night(three_days)
        assert flags(three_days) == trends


def test_status_and_the_aggregation_index_have_the_trend(three_days):
    night(three_days)
    (job,) = json.loads(unbury("status", three_days.index, "--json").stdout)["jobs"]
    rising, new = job["trends"]
    assert (rising["trend"], rising["recent"], rising["expected"]) == ("rising", 120, 30)
    assert (new["trend"], new["since"]) == ("new", DAYS[2])
    assert (job["clusters"][0]["trend"], job["clusters"][0]["lift"]) == ("rising", 4)
    filters = [{"term": {"job": job["job"]}}, {"term": {"trend": "rising"}}]
    watched = {"bool": {"filter": [*filters, {"range": {"lift": {"gte": 3}}}]}}
    for _ in range(2):  # a correction writes the clusters too
        (hit,) = three_days.hits(watched, three_days.store.clusters)
        assert hit["_source"]["cluster_id"] == rising["id"]
        unbury("pin", job["job"], rising["id"], "Parcels")


def test_a_topic_is_reported_gone_once_however_many_strays_wake_it(site):
    def gone_after_deleting(sources):
        site.client.delete_by_query(
            index=site.index, body={"query": {"ids": {"values": [*sources]}}}, refresh=True
        )
        return [c["size"] for c in night(site)["changes"] if c["kind"] == "gone"]

    night(site.create(sources=tickets(30) | tickets(30, 1, BATTERY)))
    assert gone_after_deleting(tickets(30, 1, BATTERY)) == [30]
    for day in (2, 3):
        site.put(stray := tickets(1, day, BATTERY))
        woken = night(site)
        assert woken["clusters"][-1]["size"] == 1 and not woken["changes"]
        assert not gone_after_deleting(stray)


@pytest.mark.parametrize(
    ("period", "starts"),
    [
        ("hour", [f"{day}T{hour:02}:00" for day in DAYS for hour in range(24)][9:-14]),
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


def test_labels_stay_text_in_the_spreadsheet(three_days):
    night(three_days)
    label, job = '=cmd|"<img src=x>", Größe', three_days.index
    unbury("pin", job, key := listed(three_days)[1]["login"]["id"], label)
    sheet = unbury("topics", job, "--csv").stdout_bytes
    assert sheet.startswith(b"\xef\xbb\xbfid,")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))}
    assert [rows[key][name] for name in ("label", "size", DAYS[2])] == [f"'{label}", "90", "30"]
    assert rows[key]["subject"] == three_days.recorded()[key]["subject"]["label"]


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
    parts = spreadsheet_cell(text).split(";")
    assert not any(part.strip().startswith(tuple("=+-@")) or part[:1].isdigit() for part in parts)
