"""The compiled loops of naming. They work on arrays and know no settings.

A list of groups is given as `members`, end to end, and `bounds`, where each group starts and the
last one ends. A bitset is a row of 64-bit words with a bit for each hit.
"""

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    CodeView,
    DoubleBuffer,
    Flag,
    IndexView,
    Int,
    IntBuffer,
    IntView,
    Key,
    KeyBuffer,
    KeyView,
    bit_count,
)
from numpy.typing import NDArray

from unbury.core.arrays import Floats, Ints, Keys

Bytes = NDArray[np.uint8]


def group_frequencies(
    indptr: IndexView, indices: IndexView, words: Int, members: IntView, bounds: IntView
) -> Bytes:
    """Groups by words: how many members have each. No group may have over 255 members."""
    result = np.zeros((len(bounds) - 1, words), np.uint8)
    df: ByteBuffer = result.ravel()
    for group in range(len(bounds) - 1):
        for member in range(bounds[group], bounds[group + 1]):
            for cell in range(indptr[members[member]], indptr[members[member] + 1]):
                df[group * words + indices[cell]] += 1
    return result


def usual_forms(
    word_of_token: IntView,
    form_of_token: IntView,
    hit_bounds: IntView,
    members: IntView,
    bounds: IntView,
    words: IntView,
    word_bounds: IntView,
    vocabulary: Int,
) -> Ints:
    """The form that each group uses most for each of its words, by Boyer and Moore's vote."""
    result = np.zeros(len(words), np.intp)
    form: IntBuffer = result
    lead: IntBuffer = np.zeros(len(words), np.intp)
    place: IntBuffer = np.full(vocabulary, -1, np.intp)
    for group in range(len(bounds) - 1):
        start = word_bounds[group]
        for at in range(start, word_bounds[group + 1]):
            place[words[at]] = at
        for member in range(bounds[group], bounds[group + 1]):
            for token in range(hit_bounds[members[member]], hit_bounds[members[member] + 1]):
                if (at := place[word_of_token[token]]) >= start:
                    if lead[at] == 0:
                        form[at] = form_of_token[token]
                    lead[at] += 1 if form[at] == form_of_token[token] else -1
    return result


def keyword_spans(
    word: IntView,
    content: ByteView,
    joined: ByteView,
    hit_bounds: IntView,
    members: IntView,
    bounds: IntView,
    df: ByteView,
    rank: ByteView,
    anchors: Int,
    longest: Int,
) -> Ints:
    """Three rows: the first token, size and group of each span that may become a candidate.

    `df` and `rank` are flat tables of groups by words, and a rank of 0 marks no keyword. A span is
    a keyword, or a run of shared words that starts or ends with one of the first `anchors`.
    """
    words: Int = len(df) // (len(bounds) - 1)
    result = np.empty(3 * 4096, np.intp)
    spans: IntBuffer = result
    end: Int = 0
    for group in range(len(bounds) - 1):
        row = group * words
        for member in range(bounds[group], bounds[group + 1]):
            for token in range(hit_bounds[members[member]], hit_bounds[members[member] + 1]):
                if not (rank[row + word[token]] and content[token]):
                    continue
                if end + 6 * longest > len(spans):
                    result = np.tile(result, 2)
                    spans = result
                reach = longest if rank[row + word[token]] <= anchors else 1
                for last in range(token, min(token + reach, len(word))):
                    is_rare: Flag = content[last] > 0 and df[row + word[last]] < 2
                    if is_rare or (last > token and not joined[last]):
                        break
                    spans[end], spans[end + 1], spans[end + 2] = token, last - token + 1, group
                    end += 3
                for first in range(token - 1, max(token - reach, -1), -1):
                    if not joined[first + 1] or (content[first] and df[row + word[first]] < 2):
                        break
                    if content[first] and not 0 < rank[row + word[first]] <= anchors:
                        spans[end], spans[end + 1], spans[end + 2] = first, token - first + 1, group
                        end += 3
    return result[:end].reshape(-1, 3).T.copy()


def hits_with_all(
    word_of_token: IntView, hit_bounds: IntView, vocabulary: Int, words: IntView, bounds: IntView
) -> Keys:
    """For each list of words, the bitset of the hits that have them all. No hit has the word -1."""
    width: Int = (len(hit_bounds) + 62) // 64
    row_of: IntBuffer = np.zeros(vocabulary, np.intp)  # row 0 stays empty
    rows: Int = 1
    for word in words:
        if word >= 0 and not row_of[word]:
            row_of[word] = rows
            rows += 1
    postings: KeyBuffer = np.zeros(rows * width, np.uint64)
    one: Key = 1
    for hit in range(len(hit_bounds) - 1):
        for token in range(hit_bounds[hit], hit_bounds[hit + 1]):
            if row := row_of[word_of_token[token]]:
                postings[row * width + (hit >> 6)] |= one << (hit & 63)

    result = np.zeros((len(bounds) - 1, width), np.uint64)
    bits: KeyBuffer = result.ravel()
    for number in range(len(bounds) - 1):
        for at in range(bounds[number], bounds[number + 1]):
            row = row_of[words[at]] if words[at] >= 0 else 0
            for column in range(width):
                if at == bounds[number]:
                    bits[number * width + column] = postings[row * width + column]
                else:
                    bits[number * width + column] &= postings[row * width + column]
    return result


def bitsets(members: IntView, bounds: IntView, hits: Int) -> Keys:
    """One for each group."""
    width: Int = (hits + 63) // 64
    result = np.zeros((len(bounds) - 1, width), np.uint64)
    bits: KeyBuffer = result.ravel()
    one: Key = 1
    for group in range(len(bounds) - 1):
        for member in range(bounds[group], bounds[group + 1]):
            bits[group * width + (members[member] >> 6)] |= one << (members[member] & 63)
    return result


def overlaps(bits: KeyView, group_bits: KeyView, group: IntView, width: Int) -> Ints:
    """How many hits each bitset shares with that of its group. Both tables are flat."""
    result = np.zeros(len(group), np.intp)
    shared: IntBuffer = result
    for row in range(len(group)):
        for column in range(width):
            both = bits[row * width + column] & group_bits[group[row] * width + column]
            shared[row] += bit_count(both)
    return result


def neighbours(
    term: IntView,
    is_word: ByteView,
    is_alphabetic: ByteView,
    joined: ByteView,
    start: IntView,
    end: IntView,
    codes: CodeView,
    tokens: IntView,
    step: Int,
) -> Ints:
    """The term that continues a phrase before (-1) or after (1) each of these tokens, or -1.

    It is a word, or a letter with no blank between, as in "Rubik's" and "F/A".
    """
    result = np.full(len(tokens), -1, np.intp)
    found: IntBuffer = result
    for at in range(len(tokens)):
        other = tokens[at] + step
        right = max(other, tokens[at])
        if 0 <= other < len(term) and joined[right]:
            is_attached: Flag = end[other] - start[other] == 1 and codes[end[right - 1]] != ord(" ")
            if is_word[other] or (is_attached and is_alphabetic[other]):
                found[at] = term[other]
    return result


def majority_shares(values: IntView, bounds: IntView) -> Floats:
    """The share of each list that has its majority value, by Boyer and Moore's vote.

    The value -1 does not vote, and a single vote gives 0.
    """
    result = np.zeros(len(bounds) - 1)
    shares: DoubleBuffer = result
    for number in range(len(shares)):
        leader: Int = -1
        lead: Int = 0
        votes: Int = 0
        for at in range(bounds[number], bounds[number + 1]):
            if values[at] >= 0:
                leader = values[at] if lead == 0 else leader
                lead += 1 if values[at] == leader else -1
        for at in range(bounds[number], bounds[number + 1]):
            votes += values[at] == leader
        if leader >= 0 and votes >= 2:
            shares[number] = votes / (bounds[number + 1] - bounds[number])
    return result


def distances(
    markers: IntView, kinds: IntView, filler: Int, joined: ByteView, step: Int, most: Int
) -> Bytes:
    """For each token, how far it follows (step 1) or precedes (-1) one of the markers, or 0.

    Only tokens of the kind `filler` may stand between, and no punctuation.
    """
    result = np.zeros(len(kinds), np.uint8)
    distance: ByteBuffer = result
    for marker in markers:
        for steps in range(1, most + 1):
            token = marker + step * steps
            if not (0 <= token < len(kinds) and joined[max(token, token - step)]):
                break
            distance[token] = steps
            if not kinds[token] & filler:
                break
    return result


@cython.final
@cython.cclass
class SpellingVote:
    """Compares the text of a phrase's occurrences. `is_attached` flags tokens."""

    codes: CodeView
    start: IntView
    end: IntView
    document: IntView
    is_attached: ByteView

    def __init__(
        self,
        codes: CodeView,
        start: IntView,
        end: IntView,
        document: IntView,
        is_attached: ByteView,
    ) -> None:
        self.codes, self.start, self.end = codes, start, end
        self.document, self.is_attached = document, is_attached

    def winner(self, occurrences: IntView, size: Int, most: Int) -> Int:
        """Among the first few, the first occurrence with the commonest spelling.

        It is -1 if only one document spells it so, or if most start or end with a flagged token.
        """
        voters: Int = min(len(occurrences), most)
        winner: Int = -1
        best: Int = 0
        attached: Int = 0
        for one in range(voters):
            first = occurrences[one]
            votes: Int = 0
            is_shared: Flag = False
            attached += self.is_attached[first] or self.is_attached[first + size - 1]
            for other in range(one, voters if best < voters - one else one):
                if self._are_alike(first, occurrences[other], size):
                    votes += 1
                    is_shared = (
                        is_shared or self.document[occurrences[other]] != self.document[first]
                    )
            if votes > best:
                winner, best = first if is_shared else -1, votes
        return winner if 2 * attached <= voters else -1

    @cython.cfunc
    def _are_alike(self, one: Int, other: Int, size: Int) -> Flag:
        at, end, twin = self.start[one], self.end[one + size - 1], self.start[other]
        if end - at != self.end[other + size - 1] - twin:
            return False
        while at < end and self.codes[at] == self.codes[twin]:
            at, twin = at + 1, twin + 1
        return at == end
