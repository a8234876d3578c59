"""The route that gives documents their tags before they are indexed."""

import time
from urllib.parse import quote

import httpx
import pytest
from indexed import Site, unbury as command
from nginx_proxy import basic, nginx
from serving import serving
from tickets import BATTERY, tickets

import unbury
from unbury.opensearch.connection import connect
from unbury.opensearch.store.indices import Store
from unbury.web.options import MAX_ASSIGNED

JOB = "help desk/é"
ROUTE = f"/_unbury/jobs/{quote(JOB, safe='')}/assign"
LOGIN = tickets(1, 9)["login090000"]


@pytest.fixture(scope="module")
def site(opensearch_url, index):
    site = Site(Store(connect(opensearch_url), index), f"{index}-tickets")
    run(site.create(sources=tickets(30)))
    return site


def run(site, **options):
    return site.run(**{"name": JOB, "query": "*", "all": True, "tag_field": "about"} | options)


def assign(http, *documents, route=ROUTE, **more):
    return http.post(route, json={"documents": documents}, **more)


def test_the_next_run_finds_nothing_to_write(site, http):
    made = tickets(4, 2) | tickets(1, 2, BATTERY) | {"blank": {}}
    reply = assign(http, *made.values()).json()
    topic_set = unbury.stored_topics(site.client, JOB, prefix=site.store.prefix)
    assert reply["topics"] == [*map(list, topic_set.assign(made.values()))]
    assert all(reply["topics"][:20]) and reply["tags"][20:] == [{}, {}]
    site.put({key: made[key] | tags for key, tags in zip(made, reply["tags"], strict=True)})
    versions = site.versions()
    for new_only in (True, False):
        assert run(site, new_only=new_only)["tags"]["unchanged"] >= 20
        assert site.versions() == versions


def test_other_jobs_tags_stay_and_the_jobs_own_are_replaced(site, http):
    about = {"ids": ["[other] 1", f"[{JOB}] old"], "labels": ["[other] One"]}
    reply = assign(http, LOGIN | {"about": about}, {"_id": "a", "_source": {"about": about}}).json()
    placed, unplaced = (tags["about"]["ids"] for tags in reply["tags"])
    assert {*placed} == {"[other] 1", *(f"[{JOB}] {key}" for key in reply["topics"][0])}
    assert unplaced == ["[other] 1"]


def test_a_correction_is_picked_up_within_a_second(site, http, opensearch_url):
    topic = assign(http, LOGIN).json()["topics"][0][0]
    command("pin", JOB, topic, "Signing in", "--url", opensearch_url, "--prefix", site.store.prefix)
    time.sleep(1)
    assert assign(http, LOGIN).json()["tags"][0]["about"]["topics"] == [f"[{JOB}] Signing in"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "must be"),
        (b"\xff", "must be"),
        (b"[" * 100_000, "must be"),
        (b'{"documents": ["text"]}', "documents[0]"),
        (b'{"documents": [], "docs": 1}', "docs"),
        (b'{"documents": [{"about": "mine"}]}', "document 1"),
        (b'{"documents": [%s{}]}' % (b"{}," * MAX_ASSIGNED), "the limit"),
    ],
    ids=lambda value: value[:12],
)
def test_a_wrong_body_is_refused(site, http, body, cause):
    reply = http.post(ROUTE, content=body)
    assert reply.status_code == 400 and cause in reply.json()["error"]["reason"]


def test_odd_documents_and_jobs(site, http):
    odd = b'{"documents": [{"text": "\\ud800"}, {"text": [1, {"a": null}]}, {"_source": 3}]}'
    assert http.post(ROUTE, content=odd).json()["topics"] == [[], [], []]
    assert assign(http).json()["topics"] == []
    assert assign(http, LOGIN, route="/_unbury/jobs/nobody/assign").status_code == 404
    run(site, name="list", all=False, tag_documents=False)
    assert "--all" in assign(http, LOGIN, route="/_unbury/jobs/list/assign").text


def test_a_job_that_has_become_a_result_list_assigns_nothing(site, http):
    run(site, name="former")
    run(site, name="former", all=False)
    assert "--all" in assign(http, LOGIN, route="/_unbury/jobs/former/assign").text


def test_only_a_caller_who_may_read_the_set_is_answered(site, opensearch_url, index):
    denied = {"bob": "spaces", "eve": "jobs"}
    locations = (
        f"auth_basic x; auth_basic_user_file users; location / {{ proxy_pass {opensearch_url}; }}"
    )
    for user, part in denied.items():
        refusal = f"if ($remote_user = {user}) {{ return 403; }}"
        locations += f"location /{index}-{part} {{ {refusal} proxy_pass {opensearch_url}; }}"
    with nginx(locations, dict.fromkeys(("ann", *denied), "p")) as proxy:
        env = {"OPENSEARCH_CA_CERT": str(proxy.folder / "ca.pem")}
        with (
            serving(proxy.url.replace("//", "//ann:p@"), "--prefix", index, env=env) as address,
            httpx.Client(base_url=address, trust_env=False) as http,
        ):
            logins = [{"Authorization": basic(user, "p")} for user in ("ann", *denied)]
            replies = [assign(http, LOGIN, headers=headers) for headers in (*logins, {})]
        assert [reply.status_code for reply in replies] == [200, 403, 403, 401]
        assert {method for method, *_ in proxy.seen()} == {"GET"}


def test_the_server_loads_no_model(site, opensearch_url, index, importers):
    env, loaded = importers
    run(site, name="taught", tag_documents=False, model="Xenova/all-MiniLM-L6-v2")
    with (
        serving(opensearch_url, "--prefix", index, env=env | {"UNBURY_MODEL": "auto"}) as address,
        httpx.Client(base_url=address, trust_env=False) as http,
    ):
        assert assign(http, LOGIN, route="/_unbury/jobs/taught/assign").json()["topics"][0]
        for name in (site.index, f"{site.index}*"):  # with a stored space, and with none
            assert http.get("/_unbury/view", params={"index": name, "q": "*"}).status_code == 200
    assert loaded() == []
