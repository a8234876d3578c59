"""How much a phrase reads like a heading. Each function gives a factor for each phrase."""

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, ranges
from unbury.core.labels.loops import majority_shares, neighbours
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.small_words import ARTICLE, CONNECTOR, DETERMINER
from unbury.core.labels.usage import Roles
from unbury.core.text.characters import HIRAGANA, LETTER
from unbury.core.text.phrases import Phrases

_TIE = 1e-4  # for each letter: of two phrases that are as good, the longer says more
_FILLER = 0.5  # what is left of a phrase that starts or ends with a word that says nothing
_ODD_STOP_WORD = 0.45  # and for each word inside that is odd in a heading, such as "which"
_FRAGMENT = 0.01  # the same if the phrase starts with no noun
_SHORT = 3  # letters of a stop word that connects, in a language with no list of those


def grammar_of(analysed: AnalysedHits, rules: LabelRules, phrases: Phrases) -> tuple[Floats, Flags]:
    """1 for a noun phrase of specific words, and less for others. Also flags the noun phrases."""
    terms, tokens, tuning = analysed.terms, analysed.terms.tokens, analysed.tuning
    first = phrases.first.take(phrases.bounds[:-1])
    last = first + phrases.size - 1
    long = (phrases.size > 1).nonzero()[0]
    roles = rules.usage.roles(terms.forms.of_token.take(np.concatenate([last, first.take(long)])))
    head, opening = roles.part(slice(len(last))), roles.part(slice(len(last), None))

    # Alone, "field" says less than "hockey", and "US" may be anything.
    grammar = tuning.one_word / head.senses**tuning.senses_power
    grammar *= 1 - tuning.lone_loss * (1 - head.noun)
    letters = tokens.end.take(first) - tokens.start.take(first)
    is_short = letters <= 1 + (tokens.script.take(first) == LETTER)
    grammar[is_short | terms.is_number.take(first)] *= tuning.short_word

    has_filler = (head.is_empty | head.is_weak & (head.noun < 0.5)).take(long)
    has_filler |= opening.is_empty | opening.is_weak & (opening.verb > 0.5)
    grammar[long] = (
        (1 - tuning.verb_loss * opening.verb)
        * (1 - tuning.not_noun_loss * (1 - head.noun.take(long)))
        * (1 - tuning.fragment_loss * head.is_infinitive.take(long))
        * np.where(has_filler, _FILLER, 1)
        * tuning.long_phrase ** np.maximum(phrases.size.take(long) - 3, 0)
        * _stop_words(analysed, rules, first.take(long), phrases.size.take(long), opening)
    )
    is_article = rules.coverage.small_words.kinds.take(last) & ARTICLE > 0
    grammar[is_article & head.is_empty & (phrases.size > 1)] = 0
    opening_verb = head.verb.copy()
    opening_verb[long] = opening.verb
    return grammar, (head.noun >= tuning.part_noun) & (opening_verb <= 1 - tuning.part_noun / 2)


def _stop_words(
    analysed: AnalysedHits, rules: LabelRules, first: Ints, size: Ints, opening: Roles
) -> Floats:
    """Those inside cost less in "Cain and Abel" and "change my PIN" than in "country the day"."""
    terms, tokens, small_words = analysed.terms, analysed.terms.tokens, rules.coverage.small_words
    inner, phrase = ranges(first + 1, size - 2), np.arange(len(first)).repeat(size - 2)
    letters = tokens.end.take(inner) - tokens.start.take(inner)
    connects = letters <= _SHORT
    if small_words.has_connectors:
        kinds = small_words.kinds.take(inner)
        has_object = (opening.verb > 0.3).take(phrase) | ~terms.content.take(inner - 1)
        connects = (kinds & CONNECTOR > 0) | (kinds & DETERMINER > 0) & has_object
    is_stop = ~(terms.content.take(inner) | terms.is_number.take(inner)) & (letters > 1)
    # After a noun, such a word makes a clause: "payment was declined", but "long does a transfer".
    odd = np.where(opening.noun >= 0.5, _ODD_STOP_WORD, _FRAGMENT).take(phrase)
    costs = np.log(np.where(connects, analysed.tuning.stop_word, odd)) * is_stop
    return np.exp(np.bincount(phrase, costs, len(first)))


def wholeness(analysed: AnalysedHits, phrases: Phrases, in_sample: Ints) -> Floats:
    """Less if members have the words but not in a row, or if it is a piece of a longer phrase."""
    terms, tokens, tuning, df = analysed.terms, analysed.terms.tokens, analysed.tuning, phrases.df
    flags = terms.may_end, tokens.script < HIRAGANA, tokens.joined
    text = terms.term, *flags, tokens.start, tokens.end, tokens.codes
    last = phrases.first + (phrases.size - 1).repeat(df)
    before = majority_shares(neighbours(*text, phrases.first, -1), phrases.bounds)
    after = majority_shares(neighbours(*text, last, 1), phrases.bounds)
    whole = (1 - tuning.going_on_loss * before**2) * (1 - tuning.going_on_loss * after**2)
    if tuning.fragment_loss:  # "min delay" is a piece too, though its number varies
        follows = terms.is_number.take(phrases.first - 1) & tokens.joined.take(phrases.first)
        counted = np.add.reduceat(follows, phrases.bounds[:-1], dtype=float)
        whole *= 1 - tuning.fragment_loss * counted / df
    first = phrases.first.take(phrases.bounds[:-1])
    if tokens.paired:  # Pairs of characters are completed when spelt. Hiragana spells endings.
        script = tokens.script.take(first)
        whole[script > HIRAGANA] = 1
        whole[script == HIRAGANA] = 1 - tuning.going_on_loss
    in_a_row = np.minimum(df / np.maximum(in_sample, 1), 1)
    letters = tokens.end.take(first + phrases.size - 1) - tokens.start.take(first)
    factors: Floats = whole * in_a_row**tuning.literal_power * (1 + _TIE * letters)
    return factors


def prominence(analysed: AnalysedHits, phrases: Phrases) -> Floats:
    """More for standing in titles."""
    tokens, first = analysed.terms.tokens, phrases.first
    in_title = tokens.start.take(first) < analysed.title_ends.take(tokens.hit.take(first))
    titles: Floats = np.add.reduceat(in_title, phrases.bounds[:-1], dtype=float)
    return 1 + analysed.tuning.title_gain * titles / phrases.df
