"""The server compares hits by their embeddings, for its operator or for one request."""

import httpx
import pytest
from opensearchpy.helpers import bulk
from serving import serving

TEXTS = ["apple pie", "apple phone", "cherry pie", "cherry phone"] * 4
REQUEST = {
    "search_request": {"size": 20},
    "query_hint": "",
    "field_mapping": {"content": ["_source.text"]},
}


@pytest.fixture(scope="module")
def embedded(client, index):
    """`fruit` sets the apples against the cherries, and `thing` the pies against the phones."""
    name = f"{index}-embedded"
    sources = (
        {
            "text": f"{text} w{n}x",
            "fruit": [1.0, 0.0] if "apple" in text else [0.0, 1.0],
            "thing": [1.0, 0.0] if "pie" in text else [0.0, 1.0],
        }
        for n, text in enumerate(TEXTS)
    )
    bulk(client, ({"_index": name, "_source": source} for source in sources), refresh=True)
    return name


def test_the_commands_field_counts_unless_a_request_names_its_own(opensearch_url, index, embedded):
    with (
        serving(opensearch_url, "--prefix", index, "--vector-field", "fruit") as address,
        httpx.Client(base_url=address, timeout=30, trust_env=False) as http,
    ):

        def post(**more):
            return http.post(f"/{embedded}/_search_with_clusters", json=REQUEST | more)

        def labels(reply):
            return {(each["label"], each["coverage"]) for each in reply.json()["clusters"]}

        assert labels(post()) == {("apple", 1), ("cherry", 1)}
        params = {"query_hint": "", "size": 20, "field_mapping_content": "_source.text"}
        by_thing = [
            post(vector_field="thing"),
            post(attributes={"vector_field": "thing"}),
            http.get(
                f"/{embedded}/_search_with_clusters", params=params | {"vector_field": "thing"}
            ),
        ]
        assert [*map(labels, by_thing)] == [{("pie", 1), ("phone", 1)}] * 3
        assert labels(post(vector_field="")) != labels(post())
        for wrong in ({"vector_field": "none"}, {"field_mapping": {"vector": ["_source.fruit"]}}):
            assert post(**wrong).status_code == 400
            assert "vector" in post(**wrong).text
