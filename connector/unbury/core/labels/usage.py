"""How a language uses a word, whatever list it is in."""

import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.text.language import stem
from unbury.core.text.stop_words import ARTICLES, listed, ordinary_words, stop_words, weak_words

_RARE = 3  # uses in WordNet's tagged texts


class Usage(NamedTuple):
    is_weak: bool  # too common in the language to say much
    is_vague: bool  # hits share it by chance
    is_empty: bool  # it belongs to the grammar
    senses: int  # in the lexicon
    noun: float  # the share of its uses
    verb: float  # as a verb or an adverb


@lru_cache(64)
def usage_in(language: str, lexicon: Lexicon | None) -> Callable[[str], Usage]:
    """One function for each, under which a vocabulary keeps the answers."""
    ordinary = ordinary_words(language)
    weak, particles = weak_words(language) - ordinary, listed("particles")
    # The long English list holds too many nouns to list, such as "computer".
    grammar = stop_words(language) if language == "english" else weak
    empty = (ARTICLES | grammar) - ordinary
    lists = tomllib.loads(Path(__file__).with_name("vague.toml").read_text("utf-8"))
    vague = frozenset(stem([*{*lists.get(language, "").split()} - ordinary], language))

    @lru_cache(50_000)
    def usage(word: str) -> Usage:
        is_vague = bool(vague) and stem([word], language)[0] in vague
        is_empty = word in empty or word.removesuffix("s") in particles
        if lexicon and lexicon.senses(word):
            return Usage(word in weak, is_vague, is_empty, *_parts_of_speech(lexicon, word))
        return Usage(word in weak, is_vague, is_empty, 1, word not in weak, word in weak)

    return usage


def _parts_of_speech(lexicon: Lexicon, word: str) -> tuple[int, float, float]:
    senses = lexicon.senses(word)
    noun = sum(sense.share for sense in senses if sense.part_of_speech == "n")
    verb = sum(sense.share for sense in senses if sense.part_of_speech in "vr")
    is_base_form = all(sense.lemma == word for sense in senses)
    if verb and is_base_form and sum(lexicon.uses(word).values()) < _RARE:
        return len(senses), noun + verb, 0  # whoever often writes "hibernate" means the name
    return len(senses), noun, verb
