"""What a cluster's filter selects on a real index."""

import json
import random
from urllib.parse import quote

import pytest
from indexed import TOPICS, documents, unbury as command

import unbury

TEXT = {"type": "text"}
# An analyzer reads many of these otherwise than unbury does.
SPELLINGS = ["{}", "{}", "{}", "{}s", "{},", "({})", "{}'s", "x_{}", "{}.js", "<b>{}</b>", "{}:a"]
CHINESE = {"cat": "雨林 猎物 栖息 斑点 幼崽", "car": "轿车 引擎 马力 皮革 里程"}


def english(draw, topic):
    def spelt(word):
        odd = [word.upper(), word.replace("e", "é"), f"&#{ord(word[0])};{word[1:]}"]
        return draw.choice([*(each.format(word) for each in SPELLINGS), *odd])

    return " ".join(map(spelt, draw.sample(TOPICS[topic][1].split(), 5)))


def chinese(draw, topic):
    return "，".join(draw.sample(CHINESE[topic].split(), 4))


def german(draw, topic):
    """The analyzer drops the pronouns, which alone tell the topics apart for some hits."""
    own = {"cat": "seiner seinem gegen Raubkatze", "car": "unserer unserem zwischen Getriebe"}
    return "Das ist der " + " und die ".join(draw.sample(own[topic].split(), 3))


def flat(text):
    return {"text": text}


def in_parts(text):
    return {"parts": [{"text": text}, {"text": ""}]}


CASES = {
    "standard": (english, flat, {"text": TEXT}, ()),
    "english": (english, flat, {"text": TEXT | {"analyzer": "english"}}, ()),
    "german": (german, flat, {"text": TEXT | {"analyzer": "german"}}, ()),
    "whitespace": (english, flat, {"text": TEXT | {"analyzer": "whitespace"}}, ()),
    "keyword": (english, flat, {"text": {"type": "keyword"}}, ["text"]),
    "multi-field": (
        english,
        flat,
        {"text": {"type": "keyword", "fields": {"w": TEXT}}},
        ["text.w"],
    ),
    "nested": (english, in_parts, {"parts": {"type": "nested", "properties": {"text": TEXT}}}, ()),
    "object": (english, in_parts, {"parts": {"properties": {"text": TEXT}}}, ()),
    "chinese": (chinese, flat, {"text": TEXT}, ()),
    "cjk": (chinese, flat, {"text": TEXT | {"analyzer": "cjk"}}, ()),
    "freqs": (chinese, flat, {"text": TEXT | {"index_options": "freqs"}}, ()),
}


def selected(client, index, topic):
    body = {"query": topic if isinstance(topic, dict) else topic.filter, "size": 1000}
    return {hit["_id"] for hit in client.search(index=index, body=body)["hits"]["hits"]}


@pytest.mark.parametrize("case", CASES)
def test_a_filter_holds_its_members_and_finds_their_like(site, case):
    write, shape, properties, fields = CASES[case]
    draw = random.Random(case)
    sources = {f"{n:020}{topic}": shape(write(draw, topic)) for n in range(80) for topic in CHINESE}
    site.create(sources=sources, mappings={"properties": properties})
    result = unbury.search(site.client, site.index, "*", size=120, fields=fields, count=True)
    beyond = set()
    for topic in result.clusters:
        found = selected(site.client, site.index, topic)
        assert {*topic.ids} <= found and topic.count == len(found)
        assert len({key[20:] for key in found}) == 1
        beyond |= found.difference(result.hit_ids)
        for child in topic.children:
            assert {*child.ids} <= selected(site.client, site.index, child) <= found
        if case not in ("keyword", "whitespace"):
            assert len(quote(json.dumps(topic.filter, separators=(",", ":")))) < 2000
    assert len(beyond) >= (0 if case in ("keyword", "whitespace") else 25)

    if "parts" in properties:  # with no mapping to go by
        hits = [{"id": key} | source for key, source in sources.items()]
        for topic in unbury.cluster(hits).clusters:
            assert {*topic.ids} <= selected(site.client, site.index, topic)


def test_an_id_counts_only_in_its_own_index(site):
    for topic in ("cat", "car"):
        sources = documents(topics={topic: TOPICS[topic]}).values()
        site.create(f"{site.index}-{topic}", dict(enumerate(sources)))
    result = unbury.search(site.client, f"{site.index}-*", "jaguar", count=True)
    assert [topic.count for topic in result.clusters] == [10, 10]


def test_counts_obey_the_callers_own_filters(site):
    site.create(sources=documents(each=30))
    body = {"query": {"match_all": {}}, "post_filter": {"match": {"title": "guitar sedan"}}}
    body |= {
        "size": 40,
        "sort": {"_script": {"type": "number", "script": "doc._id.value.length()"}},
    }
    printed = command("search", site.index, json.dumps(body), "--count").stdout
    assert [line.split()[1] for line in printed.splitlines() if "|" in line] == ["30", "30"]


def test_with_all_a_filter_is_the_tag_and_outlasts_a_merge(site):
    site.create(sources=documents(each=20))
    options = {"job": site.index, "all": True, "size": 10}
    for topic in unbury.run(site.client, site.index, "*", **options).result.clusters:
        assert len({key[:3] for key in selected(site.client, site.index, topic)}) == 1

    report = unbury.run(site.client, site.index, "*", **options, tag_documents=True)
    first, second, *_ = report.result.clusters
    assert first.filter == {"term": {"clusters.ids": f"[{site.index}] {first.id}"}}
    assert len(selected(site.client, site.index, first)) == 20
    command("merge", site.index, first.id, second.id)
    assert len(selected(site.client, site.index, site.recorded()[first.id]["filter"])) == 40


@pytest.mark.parametrize("spec", [{}, {"analyzer": "english"}, {"index_options": "freqs"}], ids=str)
def test_a_log_template_selects_neither_its_siblings_nor_their_codes(site, spec):
    lines = {
        "refused": "ERROR Connection refused by 10.0.0.{0}:{0}",
        "reset": "ERROR Connection reset by 10.0.0.{0}:{0}",
        "E4012": "ERROR Payment {0} failed with code E4012",
        "E7305": "ERROR Payment {0} failed with code E7305",
    }
    sources = {
        f"{n:020}{kind}": flat(f"2026-03-14T09:10:{n:02}Z {line.format(100 + n)}")
        for n in range(40)
        for kind, line in lines.items()
    }
    site.create(sources=sources, mappings={"properties": {"text": TEXT | spec}})
    topics = unbury.search(site.client, site.index, "*", size=120).clusters
    assert sorted(len(topic.children) for topic in topics) == [0, 0, 2]
    for cluster in (each for topic in topics for each in (topic, *topic.children)):
        kinds = {key[20:] for key in cluster.ids}
        assert selected(site.client, site.index, cluster) == {k for k in sources if k[20:] in kinds}
        assert "ids" not in json.dumps(cluster.filter)


def log_line(words):
    return lambda n: f"2026-03-14T09:10:{n:02}Z ERROR {words} 10.0.0.{n}:{100 + n}"


def one_of(*texts):
    return lambda n: f"{texts[n % len(texts)]} {'qwrtzpsdfg'[n % 10]}x{'qwrtzp'[n // 10]}"


READ_OTHERWISE = {
    "dotted I": ("standard", log_line("İşlem başarısız oldu"), log_line("İzin reddedildi yine")),
    "final sigma": ("standard", log_line("ΛΑΘΟΣ ΣΥΝΔΕΣΗΣ από"), log_line("ΤΕΛΟΣ ΧΡΟΝΟΥ στο")),
    "acronym": ("standard", one_of('מנכ"ל', "מנכ ל", "מנכ"), one_of('צה"ל', "צה ל", "צה")),
    "lone kanji": ("cjk", one_of("猫がいる", "猫 です", "猫"), one_of("車がある", "車 です", "車")),
    "inline tag": (
        "standard",
        one_of("jaguar", "<b>jag</b>uar x_jaguar", "jaguar"),
        one_of("guitar", "gui-\ntar guitars.js", "guitar"),
    ),
}


@pytest.mark.parametrize("case", READ_OTHERWISE)
def test_a_filter_holds_members_whose_words_an_analyzer_reads_otherwise(site, case):
    analyzer, *kinds = READ_OTHERWISE[case]
    sources = {f"{n:020}{k}": flat(write(n)) for n in range(30) for k, write in enumerate(kinds)}
    site.create(sources=sources, mappings={"properties": {"text": TEXT | {"analyzer": analyzer}}})
    topics = unbury.search(site.client, site.index, "*").clusters
    assert topics
    for topic in topics:
        assert {*topic.ids} <= selected(site.client, site.index, topic)


def indexed_with(site, analyzer, write):
    """The index's default analyzer, which no mapping shows. An ID ends in its topic."""
    prefixes = {"type": "edge_ngram", "min_gram": 1, "max_gram": 20}
    analysis = {"analyzer": {"default": analyzer}, "filter": {"prefixes": prefixes}}
    draw = random.Random(0)
    sources = {
        f"{n:020}{topic}": flat(write(draw.sample(TOPICS[topic][1].split(), 5)))
        for n in range(50)
        for topic in TOPICS
    }
    site.create(sources=sources, settings={"analysis": analysis})


def topics_of(site, whole_index):
    if not whole_index:
        return unbury.search(site.client, site.index, "*", size=120).clusters
    report = unbury.run(site.client, site.index, "*", job=site.index, all=True, size=120)
    return report.result.clusters


@pytest.mark.parametrize("whole_index", [False, True], ids=["list", "topic set"])
def test_a_filter_finds_its_members_under_a_whitespace_analyzer(site, whole_index):
    indexed_with(site, {"type": "whitespace"}, lambda words: ", ".join(words).title() + ".")
    topics = topics_of(site, whole_index)
    assert len(topics) >= len(TOPICS)
    for cluster in (each for topic in topics for each in (topic, *topic.children)):
        assert {*cluster.ids} <= selected(site.client, site.index, cluster)


@pytest.mark.parametrize("whole_index", [False, True], ids=["list", "topic set"])
def test_a_filter_keeps_to_its_topic_under_edge_ngrams(site, whole_index):
    indexed_with(site, {"tokenizer": "standard", "filter": ["lowercase", "prefixes"]}, " ".join)
    topics, beyond = topics_of(site, whole_index), set()
    for topic in topics:
        found = selected(site.client, site.index, topic)
        assert {*topic.ids} <= found and len({key[20:] for key in found}) == 1
        beyond |= found.difference(topic.ids)
    assert len(beyond) >= 20  # so the filters still ask for words


def test_a_filter_lists_its_members_if_its_words_select_most_other_hits(site):
    """Nothing in the hits shows that the index takes one topic's words for the others'."""
    same = [", ".join(each) for each in zip(*(t[1].split() for t in TOPICS.values()), strict=True)]
    analysis = {
        "filter": {"same": {"type": "synonym", "synonyms": same}},
        "analyzer": {"default": {"tokenizer": "standard", "filter": ["lowercase", "same"]}},
    }
    sources = {key: flat(source["text"]) for key, source in documents(each=30).items()}
    site.create(sources=sources, settings={"analysis": analysis})
    topics = unbury.search(site.client, site.index, "*", count=True).clusters
    assert topics and [topic.count for topic in topics] == [len(topic.ids) for topic in topics]
