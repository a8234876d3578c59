import json

import pytest
from typer.testing import CliRunner

import unbury
from unbury.cli.commands import app
from unbury.core.lexicon.compiler import compile_wordnet
from unbury.core.lexicon.wordnet import SHIPPED, VERSION

WIDTH = 100  # of a line in data.noun, where a synset goes by its offset
NOUNS = [
    "05 n 01 fish 0 000",
    f"05 n 02 blorp 0 snärkle 0 001 @ {0:08} n 0000",
]


def run(*arguments):
    return CliRunner().invoke(app, ["lexicon", *map(str, arguments)])


@pytest.fixture
def wordnet(tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        (tmp_path / f"data.{part}").touch()
        (tmp_path / f"index.{part}").touch()
    lines = (f"{n * WIDTH:08} {noun} | a gloss".encode() for n, noun in enumerate(NOUNS))
    (tmp_path / "data.noun").write_bytes(b"".join(x.ljust(WIDTH - 1) + b"\n" for x in lines))
    offsets = {"blorp": WIDTH, "fish": 0, "snärkle": WIDTH}
    index = "".join(f"{word} n 1 0 1 0 {offset:08}\n" for word, offset in offsets.items())
    (tmp_path / "index.noun").write_text(index, encoding="utf-8")
    return tmp_path


def test_show_gives_the_senses_of_any_form_in_order():
    senses = json.loads(run("show", "Designers", "--json").stdout)["senses"]
    assert senses[0]["share"] > senses[1]["share"]
    assert (senses[1]["lemma"], senses[1]["synonyms"]) == ("designer", ["architect"])
    assert "hypernyms: rodent" in run("show", "mice").stdout
    assert "charge card" in run("show", "credit", "cards").stdout
    assert "does not know 'blorp'" in run("show", "blorp").stdout


def test_another_wordnet_compiles_and_clusters(wordnet):
    path = wordnet / "own.npz"
    assert "3 words in 2 synsets" in run("compile", wordnet, path).stdout
    assert path.read_bytes() == compile_wordnet(wordnet)
    (sense,) = json.loads(run("show", "blorps", "--lexicon", path, "--json").stdout)["senses"]
    assert (sense["synonyms"], sense["broader"]) == (["snärkle"], ["fish"])

    texts = ["blorp season", "fresh snärkles", "tax return"]
    hits = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    options = {"method": "lingo", "language": "english"}
    assert unbury.cluster(hits, lexicon=path, **options).clusters[0].ids == ["0", "1"]
    assert unbury.cluster(hits, **options).clusters == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("data.verb", None, "data.verb is missing"),
        ("data.noun", "00000000 05 n 01 fi", "damaged"),
        ("index.noun", "fish n 1 0 1 0 00000007\n", "damaged"),
    ],
)
def test_a_broken_wordnet_is_refused(wordnet, name, text, message):
    (wordnet / name).write_text(text) if text else (wordnet / name).unlink()
    result = run("compile", wordnet, wordnet / "own.npz")
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert not (wordnet / "own.npz").exists()


def test_a_newer_damaged_or_missing_lexicon_is_refused(wordnet, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("unbury.core.lexicon.wordnet.VERSION", VERSION + 1)
        (wordnet / "newer").write_bytes(compile_wordnet(wordnet))
    (wordnet / "cut").write_bytes(compile_wordnet(wordnet)[:-50])
    expected = {"newer": "Upgrade", "cut": "damaged", "data.adv": "no lexicon", "none": "No such"}
    for name, message in expected.items():
        result = run("show", "fish", "--lexicon", wordnet / name)
        assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_licence_ships_beside_the_table():
    licence = SHIPPED.with_name("LICENSE.txt").read_text("utf-8")
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in licence
