"""Whatever is passed to the library, it works or raises InputError."""

import inspect
import math
from contextlib import suppress
from decimal import Decimal
from enum import StrEnum
from pathlib import Path

import numpy as np
import pytest
from samples import topic_hits

import unbury

HITS = topic_hits(3)
SPACE = unbury.fit(HITS)
NUMBERS = [
    3,
    -1,
    0,
    2.5,
    10**400,
    math.nan,
    math.inf,
    1j,
    True,
    Decimal(1),
    np.int8(3),
    np.float32(1),
]
STRINGS = ["", "x", "\0", "\ud800", "~no-such-user", "x" * 5000, b"x", Path("x")]
CONTAINERS = [
    [],
    [3],
    [None],
    [[]],
    ["x", 3],
    (),
    {},
    {"x": 1},
    {3},
    range(3),
    np.ones(2),
    np.array(3),
]
ODD = [*NUMBERS, *STRINGS, *CONTAINERS, None, object(), len, int]

CALLS = {
    unbury.cluster: {"hits": HITS, "language": "english"},
    unbury.fit: {"documents": HITS, "language": "english"},
    unbury.pseudo_cliques: {"edges": [(0, 1)], "weights": [1, 1]},
    unbury.save_space: {"space": SPACE, "path": "saved"},
    unbury.load_space: {"path": "saved"},
    unbury.Space.from_bytes: {"data": b""},
}
# An odd name of a model would be sought on Hugging Face. test_teaching.py has the wrong models.
ARGUMENTS = [
    (function, name)
    for function in CALLS
    for name in inspect.signature(function).parameters
    if name not in ("options", "model")
]
ARGUMENTS += [(unbury.cluster, name) for name in unbury.Options.__annotations__]


@pytest.mark.parametrize(("function", "name"), ARGUMENTS)
def test_an_odd_argument_gives_no_traceback(function, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    methods = [{"method": m} for m in ("topics", "cliques", "lingo")]
    for more in methods if function is unbury.cluster else [{}]:
        for value in ODD:
            with suppress(unbury.InputError):
                function(**CALLS[function] | more | {name: value})
    with pytest.raises(unbury.InputError):
        function(**CALLS[function] | {name: object()})


@pytest.mark.parametrize("function", [unbury.cluster, unbury.fit])
def test_the_error_names_the_argument(function):
    for name in ("fields", "language", *["lexicon"] * (function is unbury.cluster)):
        with pytest.raises(unbury.InputError, match=f"{name} must be .*, not 3"):
            function(HITS, **{name: 3})


@pytest.mark.parametrize("setting", ["synonyms", "stop_words", "banned_labels"])
def test_numpys_strings_are_text_too(setting):
    lines = ["sedan, coupe", "engine"]
    expected = unbury.cluster(topic_hits(), **{setting: lines})
    assert unbury.cluster(topic_hits(), **{setting: list(np.array(lines))}) == expected


@pytest.mark.parametrize("kind", [np.str_, lambda text: StrEnum("Kind", {"ONE": text}).ONE])
def test_any_kind_of_string_may_be_a_text_a_field_or_a_query(kind):
    hits = topic_hits(20)
    odd = [hit | {"text": kind(hit["text"])} for hit in hits]
    named, plain = ({"query": each("sedan"), "fields": [each("text")]} for each in (kind, str))
    assert unbury.cluster(odd, **named) == unbury.cluster(hits, **plain)
    assert unbury.learn(odd, **named).to_bytes() == unbury.learn(hits, **plain).to_bytes()
