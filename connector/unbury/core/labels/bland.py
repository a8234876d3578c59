"""Which words say too little for a label, in any list."""

import tomllib
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

from unbury.core.text.language import stem
from unbury.core.text.stop_words import ARTICLES, listed, stop_words, weak_words

WEAK = 1  # too common in the language to say much
VAGUE = 2  # hits share it by chance
EMPTY = 4  # it belongs to the grammar


@cache
def blandness(language: str) -> Callable[[str], int]:
    """One function for each language, under which a vocabulary keeps the answers."""
    weak, particles = weak_words(language), listed("particles")
    # Only the long English list holds many nouns, such as "computer".
    empty = ARTICLES | particles | (stop_words(language) if language == "english" else weak)
    lists = tomllib.loads(Path(__file__).with_name("vague.toml").read_text("utf-8"))
    vague = frozenset(stem(lists.get(language, "").split(), language))

    @lru_cache(20_000)
    def of(word: str) -> int:
        is_vague = bool(vague) and stem([word], language)[0] in vague
        is_empty = word in empty or word.removesuffix("s") in particles
        return WEAK * (word in weak) | VAGUE * is_vague | EMPTY * is_empty

    return of
