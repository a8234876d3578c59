"""Any text through the compiled loops that read it. These tests also run under the sanitizers."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from unbury.core.analysis import analyse_hits
from unbury.core.hits.documents import read_texts
from unbury.core.logs.templates import Log
from unbury.core.text.characters import fold, fold_all
from unbury.core.text.collection import analyse_collection
from unbury.core.text.keys import KeyTable, factorise, window_keys
from unbury.core.text.loops import to_be_cleaned
from unbury.core.text.mail import without_marked_passages
from unbury.core.text.markup import BREAK, without_markup
from unbury.core.text.terms import analyse
from unbury.core.text.tokeniser import tokenize
from unbury.core.text.tokens import WITH_DIGIT, word_keys
from unbury.core.text.typesetting import without_typesetting
from unbury.core.text.vocabulary import Vocabulary
from unbury.core.text.words import phrase_words
from unbury.core.tuning import TUNING
from unbury.settings import Settings

WORDS = """IT the und RailStrike rail strike #railstrike DHP482 error 500 ORA-00942 C++ www.
@ann RT XXXX <PERSON> Agent: Ann: railstrikes
http:// a@b.de ](x) \x1b[31m aa:bb:cc:dd 123e4567-e89b-12d3-a456-426614174000"""
AWKWARD = [
    *WORDS.split(),
    *"\0\x1e\n .:@-_/#+&]()'",
    *"\ud800\udfff\U0010ffff😀𝐀𠮷\u0301\u200d\xadİẞﬁ٣漢字のカ한ฟש",
]
text = st.lists(st.sampled_from([*AWKWARD, *" " * 12]) | st.characters(), max_size=25).map("".join)
texts = st.lists(text, max_size=6)
keys = st.lists(st.integers(0, 5) | st.integers(0, 2**64 - 1), max_size=60)
MAIL = ["-- ", "Ada Fenn", "> it", "one two three", "", "\xa0", "\r", "&lt;", "<p>", "ab-", "cd"]
line = st.sampled_from(MAIL) | text
mail = st.builds(str.join, st.sampled_from(["\n", BREAK, " "]), st.lists(line, max_size=16))
KNOWN = Vocabulary("english", ["rail", "strike", "500"], {"rail": 0, "strike": 1, "500": 2})
seeded = settings(derandomize=True, max_examples=120, deadline=None, database=None)


def assert_well_formed(tokens):
    assert len(tokens.folded) == len(tokens.text)
    assert (tokens.offsets[tokens.hit] <= tokens.start).all()
    assert (tokens.start < tokens.end).all()
    assert (np.diff(tokens.start) > 0).all()
    assert (tokens.end < tokens.offsets[tokens.hit + 1]).all()
    assert tokens.bounds.tolist() == tokens.start.searchsorted(tokens.offsets).tolist()
    assert not tokens.joined[tokens.bounds[tokens.bounds < len(tokens.hit)]].any()
    folded = tokens.slices(tokens.folded, range(len(tokens.start)))
    assert not any(" " in word for word in folded)
    assert tokens.key.tolist() == word_keys(folded).tolist()
    assert len(set(tokens.key.tolist())) == len(set(folded))


@seeded
@given(texts)
def test_tokens_stay_in_their_text_and_ignore_its_neighbours(texts):
    tokens = tokenize(texts)
    assert_well_formed(tokens)
    every = range(len(tokens.start))
    spelt, folded = tokens.slices(tokens.text, every), tokens.slices(tokens.folded, every)
    alone = [word for each in texts for word in phrase_words([each], "english", None)[0]]
    assert alone == list(zip(spelt, folded, strict=True))
    assert alone == [word for words in phrase_words(texts, "english", None) for word in words]
    assert tokens.capital.tolist() == [word[0].isupper() for word in spelt]
    assert tokens.marked(WITH_DIGIT).tolist() == [n for n in every if re.search("[0-9]", folded[n])]
    assert fold_all(spelt) == list(map(fold, spelt))


@seeded
@given(texts, st.sampled_from(["", "german", "hebrew", "korean", "vietnamese"]))
def test_terms_are_numbered_by_their_rows_and_counted(texts, language):
    terms = analyse_collection(texts, language) if language else analyse(texts, KNOWN)
    assert_well_formed(terms.tokens)
    assert terms.forms.keys[terms.forms.of_token].tolist() == terms.tokens.key.tolist()
    assert (np.diff(terms.row) > 0).all()
    assert set(terms.term.tolist()) == set(range(len(terms.words)))
    assert terms.may_end[terms.content].all()
    cells = zip(terms.tokens.hit[terms.content], terms.term[terms.content], strict=True)
    assert dict(terms.counts.todok().items()) == Counter(cells)
    terms.counts.check_format()
    assert terms.counts.shape == terms.shape
    assert terms.df.tolist() == (terms.counts.toarray() > 0).sum(axis=0).tolist()
    assert all(-1 <= term < len(terms.words) for found in terms.find(texts) for term in found)


def ways_to_spell(tag, words):
    if not tag:
        return [[]]
    heads = [word for word in words if tag.startswith(word)]
    return [[head, *rest] for head in heads for rest in ways_to_spell(tag[len(head) :], words)]


@seeded
@given(st.lists(st.text("ab", min_size=3, max_size=5), min_size=1, max_size=8), st.data())
def test_a_hashtag_is_the_fewest_words_that_spell_it(words, data):
    tags = data.draw(st.lists(st.lists(st.sampled_from(words), max_size=3).map("".join)))
    tags = [tag + data.draw(st.sampled_from(["", "a"])) for tag in tags]
    vocabulary = Vocabulary("english", ["any"], dict.fromkeys(words, 0))
    for tag in filter(None, tags):
        ways = ways_to_spell(tag, words) or [[tag]]
        tokens = analyse([f"#{tag}"], vocabulary).tokens
        parts = tokens.slices(tokens.text, range(len(tokens.key)))
        assert parts in ways and len(parts) == min(map(len, ways))


@seeded
@given(texts, st.integers(1, 8))
def test_a_copy_goes_by_its_original(texts, times):
    read = read_texts([{"text": each} for each in texts * times], ["text"])
    analysed = analyse_hits(read, "rail", None, None, Settings.of(language="en"), TUNING)
    bags = [frozenset(row.nonzero()[0]) for row in analysed.terms.counts.toarray()]
    assert analysed.original.tolist() == [bags.index(bag) if bag else -1 for bag in bags]


@seeded
@given(st.lists(mail, max_size=4))
def test_a_mail_only_loses_words(mails):
    for before, after in zip(mails, map(without_marked_passages, mails), strict=True):
        assert bool(after.split()) == bool(before.split())
        words = iter(before.replace("\r", "").split())
        assert all(word in words for word in after.replace("\r", "").split())


@seeded
@given(st.lists(line | mail, max_size=8))
def test_a_text_that_is_spared_cleaning_needs_none(texts):
    cleaned = [without_marked_passages(without_typesetting(without_markup(t))) for t in texts]
    changed = {at for at, each in enumerate(texts) if cleaned[at] != each or len(each) > 40}
    assert changed <= set(to_be_cleaned(texts, 40))


@seeded
@given(text, st.integers(2, 5))
def test_copies_of_a_log_line_have_one_shape(line, copies):
    lines = [f"connection failed {line[:30]}"] * copies
    assert len(set(Log.of(lines).shapes)) == 1


@seeded
@given(keys, keys)
def test_tables_of_keys_agree_with_lists(held, asked):
    array = np.array(held, np.uint64)
    table = KeyTable(array)
    assert table.first.tolist() == [held.index(key) for key in held]
    found = table.positions(np.array(asked, np.uint64)).tolist()
    assert found == [held.index(key) if key in held else -1 for key in asked]
    at, positions = KeyTable(array, sparse=True).matches(np.array(asked, np.uint64))
    assert [*zip(at, positions, strict=True)] == [pair for pair in enumerate(found) if pair[1] >= 0]
    _, first, numbers = np.unique(array, return_index=True, return_inverse=True)
    assert [each.tolist() for each in factorise(array)] == [first.tolist(), numbers.tolist()]


@pytest.mark.parametrize(
    "piece", ["a", "aB", "漢", "a ", ".a", "#a ", "1 ", "\u0301", "\ud800", "]("]
)
def test_a_huge_text_is_read(piece):
    assert_well_formed(analyse([piece * 50_000, ""], KNOWN).tokens)


def test_the_keys_that_topic_sets_store_never_change():
    words = tokenize(["Sent from my phone, so please excuse the brevity of this été 2007"]).key
    assert words[0] == 0xFB4EB53A1DC9C2F6
    assert [window_keys(words, width)[0] for width in (6, 12)] == [
        0xFA772175C34BEB7E,
        0x59ED3215DCDAD1CC,
    ]
