"""A test as a user would write it. CI also runs it alone, against the installed wheel."""

import uuid

from opensearchpy import OpenSearch, helpers

import unbury

pytest_plugins = ["unbury.testing"]

TEXTS = ["jaguar sports car engine", "jaguar big cat rainforest"] * 5


def test_cars_and_cats_are_told_apart(opensearch_url):
    client, index = OpenSearch(opensearch_url, timeout=60), f"shop-{uuid.uuid4().hex}"
    documents = [{"_id": str(n), "title": f"{text} {n}"} for n, text in enumerate(TEXTS)]
    helpers.bulk(client, documents, index=index, refresh=True)
    try:
        result = unbury.search(client, index, "jaguar")
    finally:
        client.indices.delete(index=index)
    assert sorted("".join(topic.ids) for topic in result.clusters) == ["02468", "13579"]
