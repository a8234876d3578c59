"""What part a word can play in a heading, by how its language and the hits use it."""

import tomllib
from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.text.language import profile, stem
from unbury.core.text.stop_words import (
    ARTICLES,
    ENGLISH_TOO,
    listed,
    ordinary_words,
    stop_words,
    weak_words,
)

_RARE = 3  # uses in WordNet's tagged texts
_ONLY_VERB = 0.97  # of a word's uses
_SHORT_ACRONYM = 3  # letters
_FEWEST_PLURALS = 4  # hits


class Usage(NamedTuple):
    is_weak: bool  # too common in the language to say much
    is_vague: bool  # hits share it by chance
    is_grammar: bool
    senses: int  # in the lexicon
    noun: float  # the share of its uses
    verb: float  # as a verb or an adverb
    is_infinitive: bool = False  # as "arrive" is, but not "arrived" or "drive"


class Roles(NamedTuple):
    """The usage of several words in these hits."""

    is_weak: Flags
    is_empty: Flags  # vague, or part of the grammar
    senses: Floats
    noun: Floats
    verb: Floats
    is_infinitive: Flags

    def part(self, at: slice) -> "Roles":
        return Roles._make([column[at] for column in self])


_ROW = np.dtype((np.float32, len(Usage._fields)))


class WordUsage:
    def __init__(self, classes: SynonymClasses, negated: Flags, before_particle: Flags) -> None:
        """The flags are by token."""
        self._terms = terms = classes.terms
        languages = terms.language, classes.lexicon, terms.other_languages
        self._usage, self._lexicon = usage_in(*languages), classes.lexicon
        self._table, self._is_known = terms.vocabulary.column(languages, _ROW)
        self._is_name, uses = classes.is_name, np.bincount(terms.term, minlength=terms.shape[1])
        self._is_specific = self._in_set_phrases(negated, before_particle, uses)
        self._capitals = None
        if profile(terms.language).capitalises_nouns:
            self._capitals = np.bincount(terms.term, terms.tokens.capital, len(uses)) / uses.clip(1)

    def roles(self, forms: Ints) -> Roles:
        term = self._terms.forms.term.take(forms)
        is_weak, is_vague, is_grammar, senses, noun, verb, is_infinitive = self._look_up(forms).T
        is_general = ~self._is_specific.take(term)
        is_weak = (is_weak > 0) & is_general
        is_empty = is_grammar + is_vague * is_general > 0
        if self._capitals is not None:
            noun = np.where(is_weak, noun, self._capitals.take(term))
            verb = np.where(is_weak, verb, 1 - noun)
        else:  # A name is no verb, but "British" is still no noun.
            as_name = verb * (self._is_name.take(term) & ~is_weak)
            noun, verb = noun + as_name, verb - as_name
        senses = np.where(is_general, senses, 1)
        return Roles(is_weak, is_empty, senses, noun, verb, is_infinitive * is_general * verb > 0)

    def is_empty(self, token: int) -> bool:
        """As in `roles`, for one token."""
        forms = self._terms.forms
        usage = self._usage(forms.words[form := forms.of_token.item(token)])
        return usage.is_grammar or (usage.is_vague and not self._is_specific[forms.term[form]])

    def plurals_among(self, tokens: Ints, least: float) -> Ints:
        """A heading says "bags". So only the plurals are kept if they are at least this share."""
        forms, lexicon = self._terms.forms, self._lexicon
        words = map(forms.words.__getitem__, forms.of_token.take(tokens).tolist())
        plurals = tokens[[bool(lexicon and lexicon.is_plural(word)) for word in words]]
        return plurals if len(plurals) >= max(least * len(tokens), _FEWEST_PLURALS) else tokens

    def _look_up(self, forms: Ints) -> Floats:
        """The vocabulary keeps the answers for its own words. Entry 0 stands for all others."""
        entries = self._terms.forms.entry.take(forms)
        missing = (~self._is_known.take(entries)).nonzero()[0]
        rows = self._table.take(entries, axis=0)
        if len(missing):
            words = map(self._terms.forms.words.__getitem__, forms.take(missing).tolist())
            values = np.fromiter(chain.from_iterable(map(self._usage, words)), np.float32)
            entries = entries.take(missing)
            self._table[entries] = rows[missing] = values.reshape(len(missing), -1)
            self._is_known[entries] = entries > 0
        return rows

    def _in_set_phrases(self, negated: Flags, before_particle: Flags, uses: Ints) -> Flags:
        """Flags the terms that are mostly used as in "top up", "not working" or "AI".

        These say more than the word usually does.
        """
        terms, tokens = self._terms, self._terms.tokens
        shouted, verbs = tokens.shouted, (before_particle & terms.content).nonzero()[0]
        acronyms = shouted[tokens.end.take(shouted) - tokens.start.take(shouted) <= _SHORT_ACRONYM]
        bound = terms.term.take(np.concatenate([acronyms, verbs, negated.nonzero()[0]]))
        flags: Flags = 2 * np.bincount(bound, minlength=len(uses)) > np.maximum(uses, 3)
        flags[terms.term.take(verbs[flags.take(terms.term.take(verbs))] + 1)] = True
        return flags


@lru_cache(64)
def usage_in(
    language: str, lexicon: Lexicon | None, other_languages: frozenset[str] = frozenset()
) -> Callable[[str], Usage]:
    """A function from a folded word to its usage. Other languages add their function words."""
    ordinary = ordinary_words(language)
    weak, empty = _weak_and_empty(language)
    for other in other_languages:
        its_weak, its_empty = _weak_and_empty(other)
        weak |= its_weak - ENGLISH_TOO - ordinary
        empty |= its_empty - ENGLISH_TOO - ordinary
    particles = listed("particles")
    lists = tomllib.loads(Path(__file__).with_name("vague.toml").read_text("utf-8"))
    vague = frozenset(stem([*{*lists.get(language, "").split()} - ordinary], language))

    @lru_cache(50_000)
    def usage(word: str) -> Usage:
        is_vague = bool(vague) and stem([word], language)[0] in vague
        is_grammar = word in empty or word.removesuffix("s") in particles
        if lexicon and lexicon.senses(word):
            return Usage(word in weak, is_vague, is_grammar, *_parts_of_speech(lexicon, word))
        return Usage(word in weak, is_vague, is_grammar, 1, word not in weak, word in weak)

    return usage


def _weak_and_empty(language: str) -> tuple[frozenset[str], frozenset[str]]:
    ordinary = ordinary_words(language)
    weak = weak_words(language) - ordinary
    # A long list that is not trusted for stop words has nouns too, such as "computer".
    grammar = stop_words(language) if profile(language).published_lists == "short" else weak
    return weak, (ARTICLES | grammar) - ordinary


def _parts_of_speech(lexicon: Lexicon, word: str) -> tuple[int, float, float, bool]:
    senses = lexicon.senses(word)
    noun = sum(sense.share for sense in senses if sense.part_of_speech == "n")
    verb = sum(sense.share for sense in senses if sense.part_of_speech in "vr")
    is_base_form = all(sense.lemma == word for sense in senses)
    if verb and is_base_form and sum(lexicon.uses(word).values()) < _RARE:
        return len(senses), noun + verb, 0, False  # whoever often writes "hibernate" means the name
    bare = sum(each.share for each in senses if (each.lemma, each.part_of_speech) == (word, "v"))
    return len(senses), noun, verb, bare > _ONLY_VERB
