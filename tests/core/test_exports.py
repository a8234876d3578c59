"""Hits as engines, stores and spreadsheets export them."""

import csv
import gzip
import io
import json
import random

import pytest
from grouped_hits import hits_of, labels_of
from hypothesis import given, settings, strategies as st

import unbury
from unbury import InputError, files
from unbury.core.hits.display import title_of
from unbury.core.hits.documents import ids_of, read_texts
from unbury.core.hits.tables import hits_of_table
from unbury.opensearch.mappings import fields_from_mapping

TEXTS = {"a": 'Tea, "green"; hot', "b": "Café\nau lait"}
SOURCES = [{"_id": id_, "_source": {"body": text}} for id_, text in TEXTS.items()]
DOCS = [{"id": id_, "body": [text], "_version_": 1} for id_, text in TEXTS.items()]
GROUPS = {
    "tea": ["Green tea leaves", "Iced green tea", "A pot of green tea", "Green tea shops"],
    "kite": ["Box kite plans", "Flying a box kite", "Box kite string", "Red box kite"],
}


def lines(*values):
    return "\n".join(map(json.dumps, values))


def table(header, delimiter=","):
    return (
        f'{header}\na{delimiter}"Tea, ""green""; hot"\n\nb{delimiter}"Café\nau lait"\n{delimiter}\n'
    )


FILES = {
    "bulk.ndjson": lines(
        *({"index": {"_id": "a"}}, {"body": "old"}, {"create": {"_id": "c"}}, {"body": "gone"}),
        *({"update": {"_id": "a"}}, {"doc": {"body": TEXTS["a"]}}, {"delete": {"_id": "c"}}),
        *({"index": {"_id": "b", "routing": "x"}}, {"body": TEXTS["b"]}),
    ),
    "bulk.json": lines([x for i, t in TEXTS.items() for x in ({"index": {"_id": i}}, {"body": t})]),
    "dump.json": lines(*SOURCES),
    "solr.json": lines({"responseHeader": {"QTime": 1}, "response": {"docs": DOCS}}),
    "many.json": lines({"took": 1, "responses": [{"hits": {"hits": [hit]}} for hit in SOURCES]}),
    "dashboards.csv": table('"_id","_source.body"'),
    "excel.csv": table("sep=;\nID;Body", ";"),
    "spaced.csv": table("id, body", ", "),
    "tabs.txt": table("id\tbody", "\t"),
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_each_format_gives_the_same_hits(name, zipped, encoding, line_end, tmp_path):
    data, path = (
        FILES[name].replace("\n", line_end).encode(encoding),
        tmp_path / (name + ".gz" * zipped),
    )
    path.write_bytes(gzip.compress(data) if zipped else data)
    hits = files.read_hits(path)
    assert dict(zip(ids_of(hits), read_texts(hits, None).texts, strict=True)) == TEXTS


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("notes.txt", b"Dear diary\nNothing happened", "neither JSON nor a table. .* Solr .* CSV"),
        ("book.xlsx", b"PK\x03\x04\xff\xfe", "not UTF-8.* JSON Lines"),
        ("other.json", b'{"data": {"rows": [{"a": 1}, {"a": 2}]}}', "no search response. .* CSV"),
        ("cut.json.gz", gzip.compress(b"{}" * 99)[:-9], "damaged"),
        ("plain.gz", b"{}", "not gzipped"),
        ("bulk", b'{"index": {}}\n{"a": 1}\n{"a": 2}', "line 3: a bulk file needs an action"),
        ("bulk", b'{"index": {}}\n{"a": 1}\n{"index": {}}', "line 3: no document follows"),
        ("wide.csv", b"id,text\n1,a\n2,b\n3,c,d", "line 4: .*3 cells, and the header 2"),
        ("title.csv", b"Report\nid;text\n1;tea\n2;kite", "line 1: .*delete the title"),
        ("title.csv", b"Report,\ntext,note\ntea,\nkite,", "line 1: .*delete the title"),
        ("spaced.csv", b"Report,\n,\ntext,note\ntea,\nkite,", "line 1: .*delete the title"),
        ("dated.csv", b"By,Ada\n\nid,text,shelf\n1,a,3", "line 3: .*delete the title"),
        (
            "noted.jsonl",
            b'// Ada, May\n{"id": 1, "text": "a"}',
            "line 1, column 1: this is not JSON",
        ),
        ("bare.csv", b"1,tea\n2,kite", "line 1: .*add the names"),
        ("row-names.tsv", b"text\n1\ttea\n2\tkite", "line 2: .*2 cells, and the header 1"),
        ("open.csv", b'id,text\n1,a\n2,"b', "line 3: this is not CSV"),
        ("solr", b'{"responseHeader": {}, "error": {"msg": "no core"}}', "saved error.*no core"),
    ],
    ids=range(17),
)
def test_any_other_file_is_refused_with_the_cause(name, data, message, tmp_path):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=message):
        files.read_hits(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text", "cells"),
    [
        ("pandas.csv", ",text\n0,tea\n1,kite", ["tea", "kite"]),
        ("trailing.csv", "text,\ntea,\nkite,", ["tea", "kite"]),
        ("unnamed.csv", "id,,text\n1,x,tea\n2,y,kite", ["tea", "kite"]),
        ("semicolons.csv", "text\nhot; weak\nred; torn\nfig", ["hot; weak", "red; torn", "fig"]),
        ("commas.csv", 'text\nhot, weak\n"red; torn"\ntext', ["hot, weak", "red; torn", "text"]),
        ("bars.csv", "text\n\nhot | weak\nred | torn", ["hot | weak", "red | torn"]),
        ("noted.csv", "text,\ntea,\nkite,seen\nfig,", ["tea", "kite", "fig"]),
        ("spaced.csv", "id,,text\n\na,x,tea\nb,y,kite", ["tea", "kite"]),
        ("misnamed.tsv", "id;text\n1;tea\n2;kite", ["tea", "kite"]),
        ("commas.tsv", "text\nHi, tea\nHi, kite", ["Hi, tea", "Hi, kite"]),
        ("quote.tsv", 'id\ttext\n1\t"Dune" again\n2\tkite', ['"Dune" again', "kite"]),
        ("inches.tsv", 'id\ttext\n1\t"Dune\n2\tTV of 55"', ['"Dune', 'TV of 55"']),
        ("quoted.tsv", 'id\ttext\n1\t"a ""b"""\n2\tkite', ['a "b"', "kite"]),
        ("lines.tsv", 'text\n"a\nb"\nkite', ["a\nb", "kite"]),
    ],
)
def test_a_table_gives_a_hit_for_each_row(name, text, cells, tmp_path):
    (tmp_path / name).write_text(text)
    assert [hit["text"] for hit in files.read_hits(tmp_path / name)] == cells


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(["tea", "a, b", "a;b", "a; b", "a|b", 'a "b"', "a\nb", ""]), max_size=9
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from([["text"], ["text", "note"], ["", "text"]]),
)
def test_no_row_that_a_spreadsheet_wrote_is_lost(texts, delimiter, header):
    rows = [[text if name == "text" else "x" for name in header] for text in texts]
    csv.writer(file := io.StringIO(), delimiter=delimiter, lineterminator="\n").writerows(
        [header, *rows]
    )
    try:
        hits = list(hits_of_table(file.getvalue(), "a.csv", ".csv"))
    except InputError as error:
        assert header == ["text"] and "put each text in double quotes" in str(error)
    else:
        assert [hit["text"] for hit in hits if "text" in hit] == list(filter(None, texts))


def test_a_first_line_that_may_be_a_text_is_reported(caplog):
    assert len(list(hits_of_table("The tea came too late\nkite", "a.csv", ".csv"))) == 1
    assert "line 1 was read as the column's name" in caplog.text


def test_a_long_cell_is_read_and_the_limit_of_csv_stays(tmp_path):
    (tmp_path / "a.csv").write_text(f"id,text\n1,{'tea ' * 400_000}\n2,kite")
    assert [len(hit["text"]) for hit in files.read_hits(tmp_path / "a.csv")] == [1_600_000, 4]
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize(
    ("action", "body", "message"),
    [
        ({"update": {"_id": 1}}, {"script": "ctx._source.a++"}, "only a server can run"),
        ({"update": {"_id": 2}}, {"script": "", "scripted_upsert": True}, "only a server can run"),
        ({"update": {"_id": 1}}, {"a": 2}, 'its fields in "doc"'),
        ({"update": {}}, {"doc": {}}, "needs an _id"),
        ({"index": {"_id": 1, "if_seq_no": 4, "if_primary_term": 1}}, {}, "check if_seq_no"),
        ({"index": {"_id": 1, "version_type": "external"}}, {}, "a whole number"),
    ],
)
def test_a_bulk_action_whose_outcome_is_unknown_is_refused(action, body, message, tmp_path):
    (tmp_path / "b").write_text(lines({"index": {"_id": 1}}, {"a": 1}, action, body))
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        files.read_hits(tmp_path / "b")


def random_source(draw):
    values = {"a": ["x", "y", None, ["x"]], "b": ["x", []], "c": [{}, {"d": "x"}, {"e": "y"}, None]}
    return {key: draw.choice(values[key]) for key in draw.sample(list(values), draw.randint(0, 2))}


def random_action(draw, id_):
    external = {
        "version": draw.randint(0, 5),
        "version_type": draw.choice(["external", "external_gte"]),
    }
    source, upsert = random_source(draw), {"upsert": random_source(draw)}
    action, options, *body = draw.choice(
        [
            ("index", {}, source),
            ("index", {"op_type": "create"}, source),
            ("index", external, source),
            ("create", {}, source),
            ("delete", {}),
            ("delete", external),
            ("update", {}, {"doc": source}),
            ("update", {}, {"doc": source, "detect_noop": False}),
            ("update", {}, {"doc": source} | upsert),
            ("update", {}, {"doc": source, "doc_as_upsert": draw.choice([True, "true", False])}),
            ("update", {}, {"doc": source, "doc_as_upsert": True} | upsert),
        ]
    )
    return [{action: {"_id": draw.choice([id_, str(id_)])} | options}, *body]


def test_a_bulk_file_ends_as_it_does_on_the_server(client, unique, tmp_path):
    draw = random.Random(0)
    body = [line for _ in range(2000) for line in random_action(draw, draw.randrange(500))]
    for id_, more in (("new", {"upsert": {"a": "x"}}), ("missing", {})):
        body += [{"update": {"_id": id_}}, {"script": "ctx._source.a = 'y'"} | more]
    client.bulk(index=unique, body=body, refresh=True)
    stored = client.search(index=unique, size=1000)["hits"]["hits"]
    (tmp_path / "b").write_text(lines(*body))
    read = files.read_hits(tmp_path / "b")
    assert {h["_id"]: h["_source"] for h in read} == {h["_id"]: h["_source"] for h in stored}


def test_a_bulk_files_actions_do_not_count_towards_the_limit(tmp_path):
    (tmp_path / "bulk").write_text('{"index": {}}\n{"text": "tea"}\n' * 60_000)
    assert len(files.read_hits(tmp_path / "bulk")) == 60_000


def test_a_gzipped_file_is_held_to_the_limit_as_it_unpacks(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2 << 20)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b" " * (3 << 20)))
    with pytest.raises(InputError, match="larger than 2 MB"):
        files.read_hits(tmp_path / "a.gz")


def test_the_library_takes_a_whole_response():
    hits = hits_of(GROUPS)
    for response in ({"hits": {"hits": hits}}, {"response": {"docs": hits}}):
        assert unbury.cluster(response) == unbury.cluster(hits)


@pytest.mark.parametrize("part", ["highlight", "fields"])
@pytest.mark.parametrize("source", [{}, {"_source": {"shelf": 3}}])
def test_text_beside_the_source_is_read(part, source):
    hit = {"_id": "1", **source, part: {"body": ["Green <em>tea</em>"]}}
    for fields in (None, ["body"], [f"{part}.body"]):
        assert read_texts([hit], fields).texts == ["Green tea"]


def test_a_highlight_does_not_repeat_the_source():
    marked = {"body": ["<em>tea</em>"], "body.english": ["<em>tea</em>"]}
    hit = {"_id": "1", "_source": {"body": "Green tea"}, "highlight": marked}
    assert read_texts([hit], None).texts == ["Green tea"]
    assert read_texts([hit], ["highlight.body.english"]).texts == ["tea"]


@pytest.mark.parametrize(
    "extra",
    [
        lambda name: {"metadata": {"source": f"The {name} yearbook", "_type": "Text Node"}},
        lambda name: {"raw": json.dumps({"owner": f"{name} yearbook team"})},
        lambda name: {"origin": f"C:\\My Files\\{name} yearbook\\scan.tiff"},
        lambda name: {"attachment": f"The {name} yearbook.pdf", "file_name": f"{name} scans"},
    ],
)
def test_metadata_is_not_prose(extra):
    owners = ["Orrow", "Tarn", "Vesper", "Quill"]
    groups = {
        name: [{"content": text, **extra(owner)} for text, owner in zip(texts, owners, strict=True)]
        for name, texts in GROUPS.items()
    }
    assert labels_of(groups) == {"tea": "green tea", "kite": "box kite"}


@pytest.mark.parametrize(
    "beside_a_word",
    [
        lambda text: {"message": json.dumps({"msg": text})},
        lambda text: {"body": f"https://example.com/a {text} www.example.com"},
        lambda text: {"email": f"About the {text}", "from_email": "Ada Fenn <ada@example.com>"},
    ],
)
def test_the_only_field_with_text_is_read_whatever_it_looks_like(beside_a_word):
    groups = {
        n: [{"level": "info", **beside_a_word(t)} for t in texts] for n, texts in GROUPS.items()
    }
    assert labels_of(groups) == {"tea": "green tea", "kite": "box kite"}


def test_metadata_in_a_mapping_is_not_prose():
    text = {"type": "text"}
    metadata = {"properties": {"_node_content": text, "file_name": text, "source": text}}
    assert fields_from_mapping([{"properties": {"content": text, "metadata": metadata}}]) == [
        "content"
    ]


@pytest.mark.parametrize(
    "hit",
    [
        {"article": {"author": "Ada Fenn", "body": "Some words", "title": "Green tea"}},
        {"brand": "Orrow Mills", "description": "Some words", "product_name": "Green tea"},
        {"brand": {"name": "Orrow Mills"}, "productName": "Green tea"},
        {"author": {"name": "Ada Fenn", "title": "Head Baker"}, "title_en": "Green tea"},
        {"name": "Ada Fenn", "subject": "Green tea"},
        {"author": "Ada Fenn", "comment": "Green tea"},
    ],
)
def test_the_title_heads_a_hit(hit):
    assert title_of(hit) == "Green tea"
