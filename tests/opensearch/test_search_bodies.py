"""Every part of a search body is obeyed or refused by name, and so is a search pipeline."""

import json

import pytest
from indexed import documents, unbury

from unbury.errors import InputError, UnburyError
from unbury.workflows.jobs.job_files import read_jobs
from unbury.workflows.upkeep import forget

JAGUAR = {"query": {"match": {"title": "jaguar"}}}
NO_GUITARS = {"bool": {"must_not": {"match": {"title": "guitar"}}}}
FILTERING = {"request_processors": [{"filter_query": {"query": NO_GUITARS}}]}
TRUNCATING = {"response_processors": [{"truncate_hits": {"target_size": 5}}]}
SHORT = {"type": "boolean", "script": "emit(!params._source.title.contains('guitar'))"}


def tagged_topics(site):
    return {member.rstrip("0123456789") for _, member, _ in site.tags()}


@pytest.fixture
def pipeline(site):
    def put(body, default=False):
        site.client.search_pipeline.put(id=site.index, body=body)
        if default:
            setting = {"index.search.default_pipeline": site.index}
            site.client.indices.put_settings(index=site.index, body=setting)

    yield put
    site.client.search_pipeline.delete(id=site.index, ignore=404)


@pytest.mark.parametrize(
    "body",
    [
        JAGUAR | {"search_pipeline": FILTERING},
        JAGUAR | {"post_filter": NO_GUITARS, "sort": ["_doc"]},
        {"derived": {"wanted": SHORT}, "query": {"term": {"wanted": True}}},
        {
            "query": {"function_score": {"functions": [{"filter": NO_GUITARS, "weight": 3}]}},
            "min_score": 2,
        },
    ],
    ids=["search_pipeline", "post_filter", "derived", "min_score"],
)
def test_all_and_fit_obey_the_whole_body(site, body):
    site.create().run(all=True)
    report = site.run(query=body, all=True, size=5)
    assert report["hits"] == 20 and tagged_topics(site) == {"cat", "car"}
    fitted = unbury("fit", site.index, "--query", json.dumps(body), "--json")
    assert json.loads(fitted.stdout)["documents"] == 20


@pytest.mark.parametrize(
    ("part", "body"),
    [
        ("collapse", JAGUAR | {"collapse": {"field": "title.keyword"}}),
        ("from", JAGUAR | {"from": 10}),
        ("knn", JAGUAR | {"knn": {"field": "v", "query_vector": [1], "k": 3}}),
        ("retriever", {"retriever": {"standard": JAGUAR}}),
        ("hybrid", {"query": {"hybrid": {"queries": [JAGUAR["query"]]}}}),
        ("not_yet_invented", JAGUAR | {"not_yet_invented": 1}),
    ],
)
def test_all_refuses_what_gives_one_page_only(site, part, body):
    site.create().run(all=True)
    tags = site.tags()
    with pytest.raises(InputError, match=f"`{part}`"):
        site.run(query=body, all=True)
    assert site.tags() == tags


@pytest.mark.parametrize(
    ("body", "learnt"), [({"size": 12}, 12), ({"collapse": {"field": "title.keyword"}}, 3)]
)
def test_a_fit_query_that_picks_among_its_matches_is_learnt_from_its_hits(site, body, learnt):
    fitted = unbury("fit", site.create().index, "--query", json.dumps(JAGUAR | body), "--json")
    assert json.loads(fitted.stdout)["documents"] == learnt


@pytest.mark.parametrize("whole", [False, True], ids=["list", "all"])
def test_a_default_pipeline_filters_the_hits_but_hides_no_tag(site, pipeline, whole):
    site.create().run(all=whole)
    pipeline(FILTERING, default=True)
    assert site.run(all=whole)["tags"]["untagged"] == 10
    assert site.run(all=whole, search_pipeline="none")["tags"]["tagged"] == 10
    forget(site.store, site.index)
    site.client.indices.put_settings(index=site.index, body={"index.search.default_pipeline": None})
    assert site.sources() == documents()


def test_a_named_pipeline_is_used(site, pipeline):
    site.create()
    pipeline(FILTERING)
    site.run(all=True, search_pipeline=site.index)
    assert tagged_topics(site) == {"cat", "car"}


def test_a_pipeline_that_cuts_hits_short_breaks_only_all_and_is_named(site, pipeline):
    site.create().run()
    pipeline(TRUNCATING, default=True)
    assert site.run(refit_after="0s")["tags"]["untagged"] == 25
    with pytest.raises(UnburyError, match="--search-pipeline"):
        site.run(all=True)
    assert site.run(all=True, search_pipeline="none")["hits"] == 30


def test_each_of_the_queries_keeps_its_bodys_size(tmp_path):
    queries = ['{"size": 7, "query": {"match_all": {}}}', "solar"]
    (file := tmp_path / "jobs.toml").write_text(f'[[job]]\nindex = "i"\nqueries = {queries}')
    assert [job.size for job in read_jobs(file)] == [7, 200]
    assert [job.size for job in read_jobs(file, {"size": 9})] == [9, 9]


def test_a_malformed_body_is_an_error_of_one_line(site):
    site.create()
    for body in (
        {"retriever": {"a": 1}},
        {"retriever": {"a": {"rank_window_size": "x"}}},
        {"query": 1},
    ):
        assert "answered 400" in unbury("search", site.index, json.dumps(body), code=1).stderr
    body = json.dumps(JAGUAR | {"from": "x"})
    assert "`from` must be" in unbury("fit", site.index, "--query", body, code=2).stderr
