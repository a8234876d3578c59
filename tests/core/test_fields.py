import pytest
from hypothesis import given, settings, strategies as st
from samples import assert_topics_found, everything, topic_hits

import unbury
from unbury.core.hits.display import title_and_text, title_of
from unbury.core.hits.fields import values
from unbury.opensearch.mappings import fields_from_mapping, source_paths


@pytest.mark.parametrize(
    "source",
    [
        {"steps": {"note": ["a", "b"]}},
        {"steps": [{"note": "a"}, {"other": "x"}, None, {"note": [None, 3, "b"]}]},
        {"steps.note": ["a", ["b"]]},
        {"steps.note": "a", "steps": {"note": "b"}},
        {"steps": {"note": {"en": "a", "de": "b"}}},
        {"steps": {"note.en": "a", "note.de": "b", "notes": "x"}},
    ],
)
def test_all_text_at_a_path_is_read(source):
    assert values(source, "steps.note") == ["a", "b"]


def test_hits_without_text_are_counted_and_the_rest_cluster():
    blanks = [{"text": None}, {}, {"text": 7}, {"text": ""}, {"text": []}, {"text": "<p> </p>"}]
    result = unbury.cluster(blanks + topic_hits())
    assert_topics_found(result)
    assert result.without_text == 6
    nothing = unbury.cluster(blanks)
    assert (nothing.clusters, nothing.buried, nothing.without_text) == ([], [], 6)


def test_a_field_found_in_no_hit_is_an_error_that_lists_the_fields():
    with pytest.raises(unbury.InputError, match=r"'bdoy'.*body, meta\.author"):
        unbury.cluster([{"body": "a", "meta": {"author": "b"}}], fields=["bdoy"])


def test_a_multi_field_reads_its_parent():
    assert_topics_found(unbury.cluster(topic_hits(), fields=["text.english"]))


def test_no_phrase_spans_two_values():
    hits = [{**hit, "text": [{"note": w} for w in hit["text"].split()]} for hit in topic_hits()]
    result = unbury.cluster(hits, fields=["text.note"])
    assert_topics_found(result)
    assert not [p for cluster in everything(result.clusters) for p in cluster.phrases if " " in p]


def test_prose_is_found_in_opensearch_hits_and_ids_and_tags_are_not():
    def raw(number, hit):
        source = {"body": hit["text"], "url": "x y", "userId": f"team {number % 2}", "v": [0.1]}
        source["clusters"] = {"labels": [f"[job] label {'ab'[number % 2] * 5}"]}
        return {"_id": hit["id"], "_index": "i", "_source": source}

    hits = topic_hits()
    plain = [{"_index": "i", **hit} for hit in hits]
    assert unbury.cluster(map(raw, range(24), hits)).rows() == unbury.cluster(plain).rows()


def test_a_stray_text_field_or_a_date_does_not_decide_what_is_read():
    days = ["Mon, 3 Jan 2022", "Tue, 4 Feb 2022 10:00 GMT"]
    hits = [
        {"id": h["id"], "body": h["text"], "made": days[n % 2]} for n, h in enumerate(topic_hits())
    ]
    assert_topics_found(unbury.cluster([*hits, {"text": "stray"}]))


MAPPING = {
    "properties": {
        "body": {"type": "text", "copy_to": "all", "fields": {"english": {"type": "text"}}},
        "title": {"type": "keyword", "fields": {"words": {"type": "text"}}},
        "tags": {"type": "keyword", "copy_to": ["all"]},
        "all": {"type": "text"},
        "content": {"type": "alias", "path": "body"},
        "steps": {"type": "nested", "properties": {"note": {"type": "text"}}},
        "status": {"type": "keyword"},
        "embedding": {"type": "knn_vector"},
        **{name: {"type": "text"} for name in ("id", "user_id", "imageUrl", "links")},
    }
}


def test_fields_are_picked_from_the_mapping():
    assert fields_from_mapping([MAPPING]) == ["title", "body", "steps.note", "tags"]


@pytest.mark.parametrize(
    ("field", "paths"),
    [("all", ["body", "tags"]), ("body.english", ["body"]), ("content", ["body"]), ("x", ["x"])],
)
def test_a_field_is_traced_to_its_source(field, paths):
    assert source_paths([MAPPING], [field]) == paths


def test_text_for_display_is_plain():
    hit = {"_source": {"body": "<p>One &amp; two</p><p>three</p>", "title": "A <em>b</em>"}}
    assert title_of(hit) == "A b"
    assert title_and_text(hit, None)[1].split() == ["One", "&", "two", "three"]
    assert title_of({"title": "Why <script>x</script> runs"}) == "Why <script>x</script> runs"


@pytest.mark.parametrize("own", ["name", "headline", "subject", "product_name", "product.name"])
@pytest.mark.parametrize(
    "part",
    [
        {"reviews": [{"title": "Great read"}]},
        {"review": {"title": "Great read"}},
        {"review_title": "Great read"},
    ],
)
def test_a_documents_own_title_beats_that_of_a_part(own, part):
    assert title_of(part | {own: "Green tea"}) == "Green tea"


@pytest.mark.parametrize(
    "other",
    [
        {"assignee": "Alexandra Featherstone-Whitmore Jr"},
        {"area": "Second floor"},
        {"answers": [{"title": "Great read"}]},
    ],
)
def test_a_hit_with_no_title_starts_with_its_text(other):
    hit = other | {"body": "The printer jams on every page"}
    title, text = title_and_text(hit, None)
    assert title == "" and text.startswith(hit["body"]) and title_of(hit).startswith(hit["body"])


def test_a_missing_title_gives_way_to_the_next_and_is_not_repeated():
    hit = {"subject": "A b", "text": "A b\nc"}
    assert title_and_text(hit, ["title", "text", "subject"]) == ("A b", "c")


keys = st.text("ab", min_size=1, max_size=2)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(keys, st.sampled_from(["object", "list", "dot"])), max_size=5), st.text())
def test_a_value_is_found_however_its_path_is_nested(steps, text):
    source, path = {"leaf": text}, "leaf"
    for key, shape in steps:
        if shape == "dot":
            source = {f"{key}.{name}": value for name, value in source.items()}
        else:
            source = {key: [None, source, 3] if shape == "list" else source}
        path = f"{key}.{path}"
    assert values(source, path) == [text]
