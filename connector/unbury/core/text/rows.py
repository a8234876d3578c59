"""Gives each distinct word its row: the vocabulary's, or else one for its stem."""

from collections import Counter

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import (
    ByteBuffer,
    ByteView,
    IndexBuffer,
    Int,
    IntBuffer,
    IntView,
)

from unbury.core.arrays import Flags, Ints
from unbury.core.text import characters
from unbury.core.text.affixes import without_prefixes
from unbury.core.text.stop_words import GRAMMAR, folded_twins
from unbury.core.text.tokens import word_key
from unbury.core.text.vocabulary import NO_CONTENT, Vocabulary, stems_of
from unbury.core.text.words import Words

_LONGEST_WORD = cython.declare(Int, 40)
_HIRAGANA = cython.declare(Int, characters.HIRAGANA)


def find_rows(
    found: Words, vocabulary: Vocabulary, alone: bool
) -> tuple[Ints, Flags, dict[str, int]]:
    """Each word's row and whether it is content, and the rows that follow the vocabulary's."""
    rows = vocabulary.rows.take(found.entries)
    content = _may_be_content(found, rows, vocabulary.first_stop)
    row: IntBuffer = rows
    is_content: ByteBuffer = content
    new: IntView = found.new
    script: ByteView = found.tokens.script
    first: IntView = found.first
    spellings, stems = _spellings_and_stems(found, vocabulary, alone)
    known: dict[str, int] = vocabulary.stems
    new_stems: dict[str, int] = {}
    first_new: Int = len(vocabulary.stem_list)  # a code may be a term and a stop word too
    for place in range(len(new)):
        word, stem = new[place], stems[place]
        if script[first[word]] >= _HIRAGANA and GRAMMAR.fullmatch(found.words[word]):
            is_content[word] = False
        if not stem or not is_content[word]:  # invisible characters alone have no stem
            is_content[word], stem = False, NO_CONTENT + spellings[place].lower()
        if (number := known.get(stem)) is None:
            number = new_stems.setdefault(stem, first_new + len(new_stems))
        row[word] = number
    return rows, content, new_stems


def number_rows(row: IntView, size: Int) -> tuple[Ints, Ints, Ints]:
    """The distinct rows in order, each one's first word, and each word's place among them."""
    used, numbers = np.zeros(size, bool), np.empty(len(row), np.intp)
    is_used: ByteBuffer = used
    for each in row:
        is_used[each] = True
    rows = used.nonzero()[0]
    distinct: IntView = rows
    place: IndexBuffer = np.empty(size, np.int32)
    for at in range(len(distinct)):
        place[distinct[at]] = at
    firsts = np.empty(len(distinct), np.intp)
    first: IntBuffer = firsts
    number: IntBuffer = numbers
    for word in range(len(row) - 1, -1, -1):
        number[word] = place[row[word]]
        first[place[row[word]]] = word
    return rows, firsts, numbers


def _may_be_content(found: Words, row: IntView, first_stop: Int) -> Flags:
    content = ~(found.is_number | found.is_variable)
    is_content: ByteBuffer = content
    first: IntView = found.first
    start: IntView = found.tokens.start
    end: IntView = found.tokens.end
    for word in range(len(row)):
        size = end[first[word]] - start[first[word]]
        is_content[word] &= (row[word] < first_stop) & (size <= _LONGEST_WORD)
    return content


def _spellings_and_stems(
    found: Words, vocabulary: Vocabulary, alone: bool
) -> tuple[list[str], list[str]]:
    """Of the new words. Stemmers other than the English one need the accents."""
    tokens = found.tokens
    text = tokens.folded if vocabulary.language == "english" else tokens.text
    spellings = tokens.slices(text, found.first.take(found.new))
    for twin in folded_twins(vocabulary.language):  # "maïs" or "mais", as most uses have it
        for place in (found.keys.take(found.new) == word_key(twin)).nonzero()[0]:
            uses = tokens.slices(text, (found.form == found.new[place]).nonzero()[0])
            spellings[place] = Counter(map(str.lower, uses)).most_common(1)[0][0]
    stems = stems_of(spellings, vocabulary.language)
    if vocabulary.language == "hebrew":
        stems = without_prefixes(stems, vocabulary.stems, alone)
    return spellings, stems
