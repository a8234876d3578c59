"""The few distinctive words of each cluster, which are all that WordNet is asked about."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteView,
    DoubleBuffer,
    Flag,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
)
from cython.cimports.unbury.core.leaders import Leaders

from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.lexicon.wordnet import Sense, Vote
from unbury.core.tuning import Tuning

_READ = cython.declare(Int, 32)  # members of each cluster, each with a bit in a Key


@cython.final
@cython.cclass
class Word:
    term = cython.declare(Int, visibility="readonly")
    text = cython.declare(str, visibility="readonly")  # the form that the members use most, folded
    is_name = cython.declare(Flag, visibility="readonly")
    share = cython.declare(float, visibility="readonly")  # of the members
    lead = cython.declare(float, visibility="readonly")  # over the share of the other hits
    holders: Key  # a bit for each member read


@cython.final
@cython.cclass
class Context:
    """Of one cluster. Synonyms stay apart."""

    words = cython.declare(list[Word], visibility="readonly")  # the most distinctive first
    read = cython.declare(Int, visibility="readonly")  # how many members were
    lead = cython.declare(float, visibility="readonly")  # of all the words

    def word(self, term: Int) -> Word | None:
        word: Word
        for word in self.words:
            if word.term == term:
                return word
        return None

    def cover(self, texts: frozenset[str]) -> float:
        """The shares of those of its words that are among these, added up."""
        cover = 0.0
        word: Word
        for word in self.words:
            if word.text in texts:
                cover += word.share
        return cover


@cython.final
@cython.cclass
class Contexts:
    """Reads the clusters of one list."""

    bounds: IntView
    content: ByteView
    term: IntView
    form: IntView
    list_df: IntView
    is_name: ByteView
    texts: Any
    least_share: float
    least_lift: float
    # The rest is of the cluster being read.
    held: IntBuffer  # its terms
    best: Leaders  # the most distinctive of them
    df: IntBuffer  # for each term
    holders: KeyBuffer
    usual_form: IntBuffer
    uses: IntBuffer  # for each form

    def __init__(self, classes: SynonymClasses, tuning: Tuning) -> None:
        terms, size = classes.terms, len(classes.is_name)
        self.bounds, self.content, self.term = terms.tokens.bounds, terms.content, terms.term
        self.form, self.texts = terms.forms.of_token, terms.forms.words
        self.list_df, self.is_name = terms.df, classes.is_name
        self.least_share, self.least_lift = tuning.context_share, tuning.context_lift
        self.held, self.best = np.empty(size, np.intp), Leaders(tuning.context_words)
        self.df, self.holders = np.zeros(size, np.intp), np.zeros(size, np.uint64)
        self.usual_form = np.empty(size, np.intp)
        self.uses = np.zeros(len(terms.forms.words), np.intp)

    def of(self, members: IntView) -> Context:
        step = (len(members) - 1) // _READ + 1
        context: Context = Context.__new__(Context)
        context.words, context.read = [], (len(members) - 1) // step + 1
        held: Int = 0
        for place in range(context.read):
            held = self._count(members[place * step], place, held)
        self._choose(held, len(members), context.read)
        for place in range(self.best.size):
            word = self._word(place, context.read)
            context.words.append(word)
            context.lead += word.lead
        for place in range(context.read):
            self._forget(members[place * step])
        return context

    @cython.cfunc
    def _count(self, hit: Int, place: Int, held: Int) -> Int:
        """Adds a member's words to the `held` ones, and says how many there are then."""
        bit: Key = 1
        bit <<= place
        for token in range(self.bounds[hit], self.bounds[hit + 1]):
            if self.content[token]:
                term, form = self.term[token], self.form[token]
                self.uses[form] += 1
                if not self.df[term]:
                    self.held[held], self.usual_form[term] = term, form
                    held += 1
                elif self.uses[form] > self.uses[self.usual_form[term]]:
                    self.usual_form[term] = form
                self.df[term] += not self.holders[term] & bit
                self.holders[term] |= bit
        return held

    @cython.cfunc
    def _forget(self, hit: Int) -> None:
        for token in range(self.bounds[hit], self.bounds[hit + 1]):
            term = self.term[token]
            self.df[term] = self.holders[term] = self.uses[self.form[token]] = 0

    @cython.cfunc
    def _choose(self, held: Int, size: Int, read: Int) -> None:
        others, scale = max(len(self.bounds) - 1 - size, 1), size / read
        least_df = 1 if size > 2 else 2  # in a pair, the words of one hit are no more than noise
        self.best.size = 0
        for at in range(held):
            term = self.held[at]
            inside = self.df[term] * scale
            share, around = inside / size, (self.list_df[term] - inside) / others
            if self.df[term] >= least_df and share >= max(
                self.least_share, self.least_lift * around
            ):
                self.best.offer(term, share - around)

    @cython.cfunc
    def _word(self, place: Int, read: Int) -> Word:
        term = self.best.numbers[place]
        word: Word = Word.__new__(Word)
        word.term, word.text = term, self.texts[self.usual_form[term]]
        word.is_name, word.holders = self.is_name[term] != 0, self.holders[term]
        word.share, word.lead = self.df[term] / read, self.best.scores[place]
        return word


class Tally(NamedTuple):
    """What a cluster's words say for one category or subject."""

    option: int
    total: float
    members: int  # of those read, that hold a voter
    voters: list[tuple[Word, float, Sense]]  # each with its vote, and its sense that cast it


@cython.final
@cython.cclass
class Ballot:
    """Lets words vote among some options. With `by_lead`, each counts as much as it stands out."""

    votes_of: Callable[[str, bool], tuple[Vote, ...]]
    by_lead: Flag
    totals: DoubleBuffer

    def __init__(
        self, votes_of: Callable[[str, bool], tuple[Vote, ...]], options: Int, by_lead: Flag
    ) -> None:
        self.votes_of, self.by_lead, self.totals = votes_of, by_lead, np.zeros(options)

    def count(self, context: Context, least: float) -> list[Tally]:
        """The options with at least this total."""
        cast: list[tuple[Word, tuple[Vote, ...]]] = []
        word: Word
        option: Int
        weight: float
        for word in context.words:
            if votes := self.votes_of(word.text, word.is_name):
                cast.append((word, votes))
                for option, weight, _ in votes:
                    self.totals[option] += weight * word.lead if self.by_lead else weight
        tallies = []
        for option in range(len(self.totals) if cast else 0):
            if self.totals[option] > 0 and self.totals[option] >= least:
                tallies.append(self._tally(option, cast))
            self.totals[option] = 0
        return tallies

    @cython.cfunc
    def _tally(self, option: Int, cast: list[tuple[Word, tuple[Vote, ...]]]) -> Tally:
        voters = []
        holders: Key = 0
        word: Word
        chosen: Int
        for word, votes in cast:
            for chosen, weight, sense in votes:
                if chosen == option:
                    voters.append((word, weight, sense))
                    holders |= word.holders
        members: int = holders
        return Tally(option, self.totals[option], members.bit_count(), voters)
