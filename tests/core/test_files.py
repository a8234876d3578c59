import json

import pytest

from unbury import InputError, files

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
