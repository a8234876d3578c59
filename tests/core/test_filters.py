"""A cluster's filter and a result's other views, as far as no server is needed."""

import json
import pickle
import random
import re
import weakref
from copy import copy
from dataclasses import asdict, replace
from html import escape

import pytest
from samples import nested_hits

import unbury
from unbury.core.diverse import diverse_ranks
from unbury.core.filters.building import Filters
from unbury.core.filters.indexed import may_be_dropped


def parts(query, kind):
    if isinstance(query, list | dict):
        for key, child in query.items() if isinstance(query, dict) else enumerate(query):
            yield from [child] if key == kind else parts(child, kind)


def both_levels(result):
    return [each for topic in result.clusters for each in (topic, *topic.children)]


def pets(each, **more):
    texts = ["sports car engine", "big cat rainforest"] * each
    return [{"text": f"{text} {'abcdefg'[n % 7] * 4}"} | more for n, text in enumerate(texts)]


def test_a_long_list_keeps_short_filters():
    hits = [hit | {"id": f"{n:020}"} for n, hit in enumerate(pets(1000))]
    assert max(len(json.dumps(c.filter)) for c in both_levels(unbury.cluster(hits))) < 1000


def test_a_hit_with_its_words_only_inside_a_compound_is_listed_by_id():
    """An index does not split compounds, so no word of the filter would find it."""
    tags = [{"text": text} for text in ("#sportscar", "SportsCar", "CarEngine #sportscar")]
    hits = [hit | {"id": f"{n:020}"} for n, hit in enumerate([*pets(60), *tags])]
    [cars] = [topic for topic in unbury.cluster(hits).clusters if 1 in topic.ranks]
    assert cars.ranks[-3:] == [121, 122, 123]
    assert [*parts(cars.filter, "values")] == [cars.ids[-3:]]


def test_hits_without_ids_are_not_selected_by_their_ranks():
    for topic in unbury.cluster(pets(6)).clusters:
        assert [*parts(topic.filter, "multi_match")] and not [*parts(topic.filter, "ids")]


@pytest.mark.parametrize("seed", range(5))
def test_a_discreet_filter_has_no_spelling_of_one_hit(seed):
    draw = random.Random(seed)
    hits = nested_hits()
    for hit in draw.sample(hits, 12):
        hit["text"] = hit["text"].replace(" ", draw.choice(["s ", "ed ", "ing "]))
    words = [set(re.findall(r"\w+", f"{hit.get('title')} {hit['text']}".lower())) for hit in hits]
    filters = [topic.filter for topic in both_levels(unbury.cluster(hits, discreet=True))]
    asked = {word for match in parts(filters, "multi_match") for word in match["query"].split()}
    assert asked and all(sum(word in own for own in words) > 1 for word in asked)


@pytest.mark.parametrize("discreet", [False, True])
def test_a_word_that_only_copies_share_is_in_no_filter(discreet):
    copies = [{"text": "sports car engine, for Rumpelstiltskin"}] * 4
    result = unbury.cluster([*pets(12), *copies], discreet=discreet)
    assert any(25 in topic.ranks and len(topic.ranks) > 4 for topic in result.clusters)
    asked = json.dumps([topic.filter for topic in result.clusters])
    assert "engine" in asked and "rumpel" not in asked.lower()


@pytest.mark.parametrize("seed", range(5))
def test_no_filter_asks_for_words_that_most_other_hits_have(seed):
    """News all share "said" and the query's word, and a small topic may have little else."""
    draw = random.Random(seed)
    subjects = [[f"{a}{b}{a}ing" for b in "aeiou"] for a in "bdfgklmnpr"]
    texts = [
        " ".join(["government", *["said"] * (draw.random() < 0.95), *draw.sample(words, 2)])
        for words in subjects
        for _ in range(12)
    ]
    hits = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    topics = unbury.cluster(hits, query="government").clusters
    asked = [match["query"].split() for t in topics for match in parts(t.filter, "multi_match")]
    assert asked and not {"said", "government"} & {word for words in asked for word in words}


def test_to_dict_copies_the_filter():
    topic = unbury.cluster(nested_hits()).clusters[0]
    next(iter(topic.to_dict()["filter"].values())).clear()
    assert all(topic.filter.values())


@pytest.mark.parametrize(
    "read",
    [
        lambda topic: asdict(topic)["filter"],
        lambda topic: copy(topic).filter,
        lambda topic: replace(topic, label="other").filter,
        lambda topic: pickle.loads(pickle.dumps(topic)).filter,
    ],
)
def test_a_filter_is_the_same_however_it_is_first_read(read):
    first, second = (unbury.cluster(nested_hits()).clusters[0] for _ in range(2))
    assert read(first) == second.filter != {}
    assert not hasattr(first, "filters")


def test_a_filter_that_is_read_late_is_that_of_the_result_as_it_was():
    expected = [each.filter for each in both_levels(unbury.cluster(nested_hits()))]
    result = unbury.cluster(hits := nested_hits())
    clusters = both_levels(result)
    for each in clusters:
        del each.ranks[1:], each.ids[1:], each.children[:]
    for each in (*hits, hits, result.hit_ids, result.clusters):
        each.clear()
    assert [each.filter for each in clusters] == expected


@pytest.mark.parametrize(
    "text",
    ["Session {n} opened for user u{n} from 10.0.0.{n}", "<b>{kind}</b> caf&eacute; {kind}s"],
)
def test_a_filter_outlasts_edits_of_the_hits(text):
    def made():
        texts = (text.format(n=n, kind=("guitar", "engine")[n % 2]) for n in range(400))
        return [{"_id": str(n), "_source": {"text": each}} for n, each in enumerate(texts, 1)]

    expected = [each.filter for each in unbury.cluster(made()).clusters]
    result = unbury.cluster(hits := made())
    for hit in hits:
        hit["_source"].clear()
        hit.clear()
    assert [each.filter for each in result.clusters] == expected != []


def test_a_result_lets_go_of_the_texts_once_a_filter_is_read(monkeypatch):
    made, add_to = [], Filters.add_to
    monkeypatch.setattr(Filters, "add_to", lambda *a: (made.append(weakref.ref(a[0])), add_to(*a)))
    result = unbury.cluster(nested_hits())
    was_held = made[0]() is not None
    assert was_held and result.clusters[0].filter
    assert made[0]() is None


def test_diverse_keeps_the_top_hits_and_adds_the_topics_below_them():
    hits = pets(20)[::2] + pets(20)[1::2]  # twenty about cars, and then twenty about cats
    hits = [{"text": f"{hit['text']} {'xyz'[n % 3] * 4}"} for n, hit in enumerate(hits)]
    result = unbury.cluster(hits)
    *top, cat = sorted(result.diverse_ranks)
    assert result.diverse_ranks[0] == 1 and top == [*range(1, 10)] and cat > 20
    assert result.diverse == [*map(str, result.diverse_ranks)]


def test_diverse_keeps_a_top_hit_without_words_and_leaves_out_copies():
    hits = [{"text": text} for text in ("", "alone", "alone", "apart")]
    assert unbury.cluster(hits).diverse == ["1", "2", "4"]
    assert unbury.cluster([]).diverse == []


@pytest.mark.parametrize("seed", range(20))
def test_diverse_starts_with_rank_one_whatever_the_topics(seed):
    draw = random.Random(seed)
    members = [sorted(draw.sample(range(1, 41), 4)) for _ in range(draw.randrange(30))]
    topics = [unbury.Cluster("", "", 1, [], ranks, [], ranks[1:]) for ranks in members]
    page = diverse_ranks(topics, range(1, 41))
    assert page[0] == 1 and len(set(page)) == len(page) == 10


def test_rows_have_every_hit():
    result = unbury.cluster([*nested_hits(), {"id": "odd", "text": "zeppelin"}])
    rows = result.rows()
    assert {row["rank"] for row in rows} == set(range(1, result.hits + 1))
    assert len({tuple(row) for row in rows}) == 1
    assert (rows[-1]["id"], rows[-1]["topic"], rows[-1]["core"]) == ("odd", None, False)
    for topic in result.clusters:
        assert [row["id"] for row in rows if row["topic_id"] == topic.id] == topic.ids
    assert any(row["subtopic"] for row in rows)


def test_a_notebook_gets_strips_and_no_markup_of_a_label():
    topic = unbury.Cluster("a", label := "<img src=x>", 1, ["1", "3"], [1, 3], [], [])
    result = unbury.Result([topic], [], [], "topics", "english", 4, 0, 0, 1, hit_ids=[*"1234"])
    html = result._repr_html_()
    assert escape(label) in html and "<img" not in html
    assert "M50.0 1v12M250.0 1v12" in html and "In no topic" in html
    assert "<svg" not in unbury.cluster([])._repr_html_()


def test_an_analyzer_may_drop_a_noun_of_the_published_stop_list():
    assert may_be_dropped("lavoro", "italian")
