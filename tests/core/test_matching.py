import random

import numpy as np
import pytest

from unbury.core.text.matching import Concordance, phrase_stems
from unbury.core.text.terms import analyse
from unbury.core.text.vocabulary import bare

WORDS = ["red", "fox", "foxes", "den", "of", "owl,"]


@pytest.mark.parametrize("seed", range(20))
def test_a_concordance_finds_what_reading_every_token_finds(seed):
    chance = random.Random(seed)
    texts = [" ".join(chance.choices(WORDS, k=chance.randrange(12))) for _ in range(15)]
    terms = analyse(texts, bare("english"))
    concordance, tokens = Concordance(terms), terms.tokens
    hits = np.array(sorted(chance.sample(range(15), 6)))
    phrases = [" ".join(chance.choices([*WORDS, "cat"], k=size)) for size in (0, 1, 1, 2, 2, 3)]
    for phrase in terms.find(phrases):
        starts = [
            at
            for at in range(len(terms.term) if phrase else 0)
            if terms.term[at : at + len(phrase)].tolist() == phrase
            and tokens.joined[at + 1 : at + len(phrase)].all()
        ]
        assert concordance.occurrences(phrase).tolist() == starts
        assert concordance.among(hits, phrase) == [at for at in starts if tokens.hit[at] in hits]


def test_a_phrase_has_the_stems_of_its_words_however_long():
    assert phrase_stems("Red foxes' dens", "english") == ["red", "fox", "den"]
    assert phrase_stems("foxes-" * 20, "english") == ["fox"] * 20
