"""The search page's sidebar of a tagged index's stored topics."""

import json
import re

import httpx
import pytest
from indexed import documents
from nginx_proxy import basic, nginx
from opensearchpy.helpers import bulk
from playwright.sync_api import expect
from serving import serving

import unbury
from unbury.opensearch.store.indices import Store
from unbury.web.server import page_address
from unbury.workflows.corrections import Corrections

LABEL = "<img src=x onerror=window.hacked=1>"


@pytest.fixture(scope="module")
def tagged(client, index):
    """Of 60 documents each on cats, cars and guitars. The cars' topic has a label of markup."""
    name = f"{index}-tagged"
    actions = ({"_index": name, "_id": k, "_source": s} for k, s in documents(each=60).items())
    bulk(client, actions, refresh=True)
    report = unbury.run(client, name, "*", job="shop", all=True, tag_documents=True, prefix=index)
    (cars,) = (topic for topic in report.result.clusters if topic.ids[0].startswith("car"))
    Corrections(Store(client, index), "shop").pin(cars.id, LABEL)
    return name


def test_a_stored_topic_narrows_the_search(page, server, tagged):
    page.goto(page_address(server, tagged, "jaguar"))
    expect(page.locator("#summary")).to_contain_text("in 180 hits")
    expect(page.locator("#stored a .count")).to_have_text(["180", "60", "60", "60"])
    page.get_by_role("link", name=LABEL).press("Enter")
    expect(page.locator("#summary")).to_contain_text("in 60 hits")
    expect(page.locator("#stored [aria-current]")).to_be_focused()
    page.reload()
    expect(page.locator("#stored [aria-current]")).to_have_text(f"{LABEL} 60")
    assert all(key.startswith("car") for key in page.locator("#hits .source").all_inner_texts())
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.go_back()
    expect(page.locator("#summary")).to_contain_text("in 180 hits")


def test_small_stored_topics_share_a_row(page, server, tagged):
    few = [
        f"{name}{n}" for name, size in (("cat", 9), ("car", 2), ("guitar", 3)) for n in range(size)
    ]
    ids = [key for key in documents(each=60) if re.sub(r"(?<=\D)0+(?=\d)", "", key) in few]
    page.goto(page_address(server, tagged, json.dumps({"ids": {"values": ids}})))
    expect(page.locator("#stored a:visible .count")).to_have_text(["14", "9"])
    page.locator("#stored").get_by_text("2 small topics").press("Enter")
    page.get_by_role("link", name=LABEL).press("Enter")
    expect(page.locator("#summary")).to_contain_text("in 2 hits")
    expect(page.locator("#stored [aria-current]")).to_be_focused()


def test_an_untagged_index_has_no_sidebar(searched):
    expect(searched.locator("#stored")).to_be_hidden()


def test_a_caller_sees_only_the_topics_of_documents_that_they_may_read(
    client, opensearch_url, index, tagged
):
    """Bob's searches go to a filtered alias, as under document-level security."""
    cats = {"filter": {"match": {"title": "predator"}}}
    client.indices.put_alias(index=tagged, name=f"{index}-cats", body=cats)
    locations = f"""
        auth_basic x; auth_basic_user_file users;
        location / {{
            if ($remote_user = bob) {{ rewrite ^/{tagged}/_search /{index}-cats/_search break; }}
            proxy_pass {opensearch_url};
        }}
        location /{index}-clusters {{
            if ($remote_user = eve) {{ return 403; }}
            proxy_pass {opensearch_url};
        }}
    """
    with nginx(locations, dict.fromkeys(("ann", "bob", "eve"), "x")) as proxy:
        env = {"OPENSEARCH_CA_CERT": str(proxy.folder / "ca.pem")}
        with serving(proxy.url, "--prefix", index, env=env) as address:

            def view(user):
                asked = f"{address}/_unbury/view?index={tagged}&q=jaguar"
                headers = {"Authorization": basic(user, "x")}
                return httpx.get(asked, headers=headers, timeout=30, trust_env=False)

            ann, bob, eve = map(view, ("ann", "bob", "eve"))
    assert "onerror" in ann.text and "onerror" not in bob.text + eve.text
    (seen,) = bob.json()["stored"]
    assert [each["size"] for each in (*seen["subjects"], *seen["topics"])] == [60, 60]
    assert (seen["documents"], eve.json()["stored"], len(eve.json()["hits"])) == (60, [], 180)
