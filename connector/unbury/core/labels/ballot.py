"""Lets a cluster's words vote among the categories, or among the subjects."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    DoubleBuffer,
    Flag,
    IndexBuffer,
    Int,
    Key,
    KeyBuffer,
    bit_count,
)
from cython.cimports.unbury.core.labels.context import Context

from unbury.core.lexicon.wordnet import Sense, Vote

VotesOf = Callable[[str, bool], tuple[Vote, ...]]  # a word, and whether it is written as a name

_ROWS = cython.declare(Int, 1 << 14)  # of a table
_WIDTH = cython.declare(Int, 8)  # the most votes of one word


class Voter(NamedTuple):
    term: int
    weight: float
    lead: float
    holders: int  # a bit for each member read
    sense: Sense  # in which it votes


def members_holding(voters: list[Voter]) -> int:
    holders: Key = 0
    for voter in voters:
        holders |= voter.holders
    return bit_count(holders)


@cython.final
@cython.cclass
class _Table:
    """The votes of the words last met. A word's key decides its row, which it takes over.

    Threads share it. A row is written and read with no call of Python between, so it is whole.
    """

    votes_of: VotesOf
    keys: KeyBuffer
    votes: list[tuple[Vote, ...]]
    sizes: IndexBuffer
    options: IndexBuffer
    weights: DoubleBuffer

    def __init__(self, votes_of: VotesOf) -> None:
        self.votes_of, self.votes = votes_of, [()] * _ROWS
        self.keys, self.sizes = np.zeros(_ROWS, np.uint64), np.zeros(_ROWS, np.int32)
        self.options, self.weights = np.empty(_ROWS * _WIDTH, np.int32), np.empty(_ROWS * _WIDTH)

    @cython.cfunc
    @cython.exceptval(-1)
    def row_of(self, context: Context, term: Int) -> Int:
        is_name = context.is_name[term] > 0
        key: Key = context.keys[context.usual_form[term]] + is_name
        row: Int = (key ^ key >> 32) % _ROWS
        if self.keys[row] != key:
            votes = self.votes_of(context.text(term), is_name)
            self.keys[row], self.votes[row], self.sizes[row] = key, votes, min(len(votes), _WIDTH)
            for vote in range(self.sizes[row]):
                self.options[row * _WIDTH + vote] = votes[vote][0]
                self.weights[row * _WIDTH + vote] = votes[vote][1]
        return row


_table = lru_cache(8)(_Table)


@cython.final
@cython.cclass
class Ballot:
    """With `by_lead`, each word counts as much as it stands out."""

    context: Context
    table: _Table
    by_lead: Flag
    totals: DoubleBuffer  # for each option
    holders: KeyBuffer  # of its voters

    def __init__(self, context: Context, votes_of: VotesOf, options: Int, by_lead: Flag) -> None:
        self.context, self.table, self.by_lead = context, _table(votes_of), by_lead
        self.totals, self.holders = np.zeros(options), np.zeros(options, np.uint64)

    def count(self, least: float, least_members: float) -> list[tuple[int, float]]:
        """Each option with its total, if that and the members that hold a voter are enough."""
        context, table = self.context, self.table
        for place in range(context.best.size):
            term = context.best.numbers[place]
            worth = context.best.scores[place] if self.by_lead else 1.0
            row = table.row_of(context, term)
            for cell in range(row * _WIDTH, row * _WIDTH + table.sizes[row]):
                self.totals[table.options[cell]] += table.weights[cell] * worth
                self.holders[table.options[cell]] |= context.holders[term]
        found = []
        for option in range(len(self.totals)):
            if self.holders[option]:
                members = bit_count(self.holders[option])
                if self.totals[option] >= least and members >= least_members:
                    found.append((option, self.totals[option]))
                self.totals[option] = self.holders[option] = 0
        return found

    def voters(self, option: Int) -> list[Voter]:
        """The most distinctive first."""
        context, table, voters = self.context, self.table, []
        for place in range(context.best.size):
            term = context.best.numbers[place]
            row = table.row_of(context, term)
            for vote in range(table.sizes[row]):
                if table.options[row * _WIDTH + vote] == option:
                    _, weight, sense = table.votes[row][vote]
                    lead, holders = context.best.scores[place], context.holders[term]
                    voters.append(Voter(term, weight, lead, holders, sense))
                    break
        return voters
