import io
import json
from types import SimpleNamespace

import pytest
from hypothesis import given, settings, strategies as st

from unbury import InputError, files
from unbury.core.hits.counting import holds_more_hits

HITS = [{"id": "1", "text": "café\u2028au lait"}, {"id": "2", "text": "thé"}]
LINES = "\n".join(json.dumps(hit, ensure_ascii=False) for hit in HITS)


@pytest.mark.parametrize(
    "text", [LINES, json.dumps(HITS, indent=1), json.dumps({"hits": {"hits": HITS}}, indent=1)]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\n \r\n"])
def test_a_hit_file_reads_the_same_however_it_was_saved(text, encoding, line_end, tmp_path):
    (tmp_path / "hits").write_bytes((text + "\n").replace("\n", line_end).encode(encoding))
    assert files.read_hits(tmp_path / "hits") == HITS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{}\n\n{"id": }', "hits, line 3, column 8: this is not JSON"),
        (b'{}\n"caf\xe9"', "hits, line 2: this is not UTF-8"),
        (b"{}\n7", "hits, line 2: hit 2 is not a JSON object"),
        (b"[" * 200_000, "nested more than 100"),
        (b"{}" * 100_001, "more than 100,000 hits"),
        (b'{"error": {"reason": "no such index"}, "status": 404}', "saved error"),
        (b"\xef\xbb\xbf{}\n\xe9", "hits, line 2: this is not UTF-8"),
        (b'{"took": 3, "_shards": {}, "hits": {"total": 0}}', "holds no hits.hits"),
        (None, "hits: No such file"),
    ],
    ids=range(9),
)
def test_a_bad_hit_file_is_named_with_line_and_cause(data, message, tmp_path):
    if data:
        (tmp_path / "hits").write_bytes(data)
    with pytest.raises(InputError, match=message):
        files.read_hits(tmp_path / "hits")


def test_lists_of_words_skip_blank_lines_and_comments(tmp_path):
    (tmp_path / "words").write_bytes("# note\r\n\r\n  café \r\nC#".encode("utf-8-sig"))
    assert files.read_lines(tmp_path / "words") == ["café", "C#"]


def test_a_list_of_words_may_have_several_on_a_line_and_comments_after_them(tmp_path):
    (tmp_path / "words").write_text("tea, box kite;fig\t1,000\nC# # mine\n | note\nme | object")
    assert files.read_words(tmp_path / "words") == ["tea", "box kite", "fig", "1,000", "C#", "me"]


@pytest.mark.parametrize("hit", ['{"text": "tea"}', '{"a": NaN, "b": "\\ud83d", "c": 1e999}', "[]"])
@pytest.mark.parametrize("frame", ["[%s]", '\ufeff{"took": 1, "hits": {"hits": [%s]}}', None])
def test_too_many_hits_are_refused_before_the_rest_is_read(hit, frame, monkeypatch):
    text = frame % ",".join([hit] * 2_000_000) if frame else f'{{"hits": {hit}}}\n' * 1_000_000
    stream = io.BytesIO(text.encode())
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=stream))
    with pytest.raises(InputError, match="more than 100,000 hits"):
        files.read_hits("-")
    assert stream.tell() < len(text) / 2


KEYS = st.sampled_from(["hits", "text", "_source", "ud"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=2), min_size=1, max_size=4))
def test_the_count_is_that_of_the_hits(hits):
    texts = [json.dumps(hits), json.dumps({"hits": {"hits": hits}}, indent=1)]
    texts.append("\n".join(json.dumps({"_source": hit}) for hit in hits))
    for text in map(str.encode, texts):
        assert holds_more_hits(text, len(hits) - 1)
        assert not holds_more_hits(text, len(hits))


def test_a_file_at_the_limit_is_read(tmp_path):
    (tmp_path / "hits").write_text('{"text": "tea", "hits": [{}, {}]}\n' * 100_000)
    assert len(files.read_hits(tmp_path / "hits")) == 100_000
