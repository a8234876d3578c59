"""Marks the function words that matter to a label: negations, particles and connectors."""

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.text.keys import WordTable
from unbury.core.text.stop_words import ARTICLES, listed
from unbury.core.text.terms import Terms

# The kinds of word, as bits.
NEGATION = 1  # before what it denies
LATE_NEGATION = 2  # after it
FILLER = 4  # may stand between a negation and what it denies
FOREIGN_FILLER = 8  # the same, but not in English
LATE_FILLER = 16  # the same before a late negation
CONTRACTION = 32  # the end of "don't"
OPENING = 64  # the first half of "ne … plus"
CLOSING = 128  # its second half
PAIR_START = 256  # as in "free of"
PARTICLE = 512  # as in "top up"
PREPOSITION = 1024  # a particle after a phrasal verb
PHRASAL_VERB = 2048
CONNECTOR = 4096  # may stand inside a heading
DETERMINER = 8192
ARTICLE = 16384  # or the like, in any language: it ends no label

DENYING_PAIRS, BRIDGING_PAIRS = listed("denying_pairs"), listed("bridging_pairs")


def _inflected(verbs: frozenset[str]) -> set[str]:
    stems = [stem for verb in verbs for stem in (verb, verb + verb[-1])]
    return {stem + ending for stem in stems for ending in ("", "s", "ed", "ing")}


_WORDS = {
    NEGATION: listed("negations"),
    LATE_NEGATION: listed("late_negations"),
    FILLER: listed("after_negation"),
    FOREIGN_FILLER: listed("after_foreign_negation"),
    LATE_FILLER: listed("before_late_negation"),
    CONTRACTION: {"t"},
    OPENING: listed("opening_negations"),
    CLOSING: listed("closing_negations"),
    PAIR_START: {pair.split()[0] for pair in DENYING_PAIRS | BRIDGING_PAIRS},
    PARTICLE: listed("particles"),
    PREPOSITION: {"in", "on"},
    PHRASAL_VERB: _inflected(listed("phrasal_verbs")),
    CONNECTOR: listed("connectors"),
    DETERMINER: listed("determiners"),
    ARTICLE: ARTICLES,
}
_KINDS = WordTable(
    {
        word: sum(kind for kind in _WORDS if word in _WORDS[kind])
        for words in _WORDS.values()
        for word in words
    }
)
_ENGLISH_ONLY = PARTICLE | PREPOSITION | CONNECTOR | DETERMINER
_NOT_ENGLISH = FOREIGN_FILLER | OPENING | CLOSING
_RARE = NEGATION | LATE_NEGATION | CONTRACTION | OPENING | PAIR_START | PARTICLE | PREPOSITION


class SmallWords:
    """`kinds` has the bits above for each token."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.is_english = terms, terms.language == "english"
        of_form = _KINDS.of(terms.forms.keys) & ~(
            _NOT_ENGLISH if self.is_english else _ENGLISH_ONLY
        )
        self.kinds = of_form.take(terms.forms.of_token)
        self._marked = (of_form & _RARE > 0).take(terms.forms.of_token).nonzero()[0]
        self._marks = self.kinds.take(self._marked)

    def tokens(self, kind: int) -> Ints:
        """The tokens of a kind of negation or particle."""
        return self._marked[self._marks & kind > 0]

    def before_particle(self) -> Flags:
        """Flags the words that a particle belongs to: "top up", "log in" and "add-on"."""
        tokens = self.terms.tokens
        at = self.tokens(PARTICLE | PREPOSITION)
        at = at[tokens.joined.take(at)]
        is_particle = self.kinds.take(at) & PARTICLE | self.kinds.take(at - 1) & PHRASAL_VERB > 0
        hyphen_before = tokens.codes.take(tokens.end.take(at - 1)) == ord("-")
        hyphen_after = tokens.codes.take(tokens.end.take(at), mode="clip") == ord("-")
        flags = np.zeros(len(self.kinds), bool)
        flags[at[is_particle | hyphen_before & ~hyphen_after] - 1] = True
        return flags
