"""Marks the function words that matter to a label: negations, particles and connectors."""

from functools import cache

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.text.keys import WordTable
from unbury.core.text.language import FILES
from unbury.core.text.stop_words import ARTICLES, listed
from unbury.core.text.terms import Terms

# The kinds of word, as bits.
NEGATION = 1  # before what it denies
LATE_NEGATION = 2  # after it
FILLER = 4  # may stand between a negation and what it denies
ARTICLE = 8  # or the like, in any language: it ends no label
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

DENYING_PAIRS, BRIDGING_PAIRS = listed("denying_pairs"), listed("bridging_pairs")
_RARE = NEGATION | LATE_NEGATION | CONTRACTION | OPENING | PAIR_START | PARTICLE | PREPOSITION


def own_list(language: str, name: str) -> set[str]:
    """A list from this language's file alone. Elsewhere its words may be ordinary ones."""
    return {*FILES.get(language.partition("-")[0], {}).get(name, "").split()}


@cache
def _kinds_in(language: str) -> WordTable:
    """Negations count in any language, as a list of hits may mix languages."""
    verbs = own_list(language, "phrasal_verbs")
    stems = verbs | {verb + verb[-1] for verb in verbs}
    words = {
        NEGATION: listed("negations"),
        LATE_NEGATION: listed("late_negations"),
        FILLER: listed("after_negation") | own_list(language, "after_foreign_negation"),
        ARTICLE: ARTICLES,
        LATE_FILLER: listed("before_late_negation"),
        CONTRACTION: {"t"},
        OPENING: own_list(language, "opening_negations"),
        CLOSING: own_list(language, "closing_negations"),
        PAIR_START: {pair.split()[0] for pair in DENYING_PAIRS | BRIDGING_PAIRS},
        PARTICLE: own_list(language, "particles"),
        PREPOSITION: {"in", "on"} if verbs else set(),
        PHRASAL_VERB: {stem + ending for stem in stems for ending in ("", "s", "ed", "ing")},
        CONNECTOR: own_list(language, "connectors"),
        DETERMINER: own_list(language, "determiners"),
    }
    every_word = {word for each in words.values() for word in each}
    return WordTable({w: sum(kind for kind in words if w in words[kind]) for w in every_word})


class SmallWords:
    """`kinds` has the bits above for each token."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.has_connectors = terms, bool(own_list(terms.language, "connectors"))
        of_form = _kinds_in(terms.language).of(terms.forms.keys)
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
