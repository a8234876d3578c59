"""Gives each distinct word its row: the vocabulary's, or else one for its stem."""

from unbury.core.arrays import Flags, Ints
from unbury.core.text.affixes import without_prefixes
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.language import profile
from unbury.core.text.stop_words import GRAMMAR
from unbury.core.text.tokens import word_keys
from unbury.core.text.vocabulary import NO_CONTENT, Vocabulary, stems_of
from unbury.core.text.words import Words

_LONGEST_WORD = 40


def find_rows(found: Words, vocabulary: Vocabulary) -> tuple[Ints, Flags, dict[str, int]]:
    """Each word's row and whether it is content, and the rows that follow the vocabulary's."""
    tokens, language = found.tokens, vocabulary.language
    rows, new = vocabulary.rows.take(found.entry), (found.entry == 0).nonzero()[0]
    content = (rows < vocabulary.first_stop) & ~(found.is_number | found.is_variable)
    content &= tokens.end.take(found.first) - tokens.start.take(found.first) <= _LONGEST_WORD
    first = found.first.take(new)
    text = tokens.folded if profile(language).stems_folded_words else tokens.text
    spellings = tokens.slices(text, first)
    stems = stems_of(spellings, language)
    stems = without_prefixes(stems, language, lambda rests: vocabulary.knows(word_keys(rests)))

    is_content = content.take(new)
    if "" in stems:  # invisible characters, or the twin that is a stop word
        is_content &= [*map(bool, stems)]
    if len(unspaced := (tokens.script.take(first) >= HIRAGANA).nonzero()[0]):
        pairs = tokens.slices(tokens.folded, first.take(unspaced))
        is_content[unspaced[[*map(bool, map(GRAMMAR.fullmatch, pairs))]]] = False
    content[new] = is_content
    for place in (~is_content).nonzero()[0].tolist():
        stems[place] = NO_CONTENT + spellings[place].lower()

    known, size, new_stems = vocabulary.stems, len(vocabulary.stem_list), dict[str, int]()
    rows[new] = [
        known[stem] if stem in known else new_stems.setdefault(stem, size + len(new_stems))
        for stem in stems
    ]
    return rows, content, new_stems
