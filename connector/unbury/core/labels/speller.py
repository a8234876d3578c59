"""Turns the occurrences of a phrase into the text that is shown, as most of them spell it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.labels.coverage import NEARLY_ALL, Coverage
from unbury.core.labels.loops import SpellingVote
from unbury.core.labels.negations import Span, denies
from unbury.core.labels.spellings import SharedSpellings, agreed
from unbury.core.labels.usage import WordUsage
from unbury.core.text.characters import HIRAGANA
from unbury.core.text.codes import code_start
from unbury.core.text.language import profile
from unbury.core.text.matching import contains

_NEGATION = -2  # stands for one among the terms of a meaning
_VOTERS = 12  # occurrences that vote on a spelling
_LONGEST_COMPLETION = 10  # characters added on each side of a phrase made of character pairs
_COMPLETION_SHARE = 0.7  # of the occurrences must agree on each
_HALF_SYLLABLE = re.compile("^[\u0e30-\u0e3a\u0e47-\u0e4e]+|[\u0e40-\u0e44]$")  # in Thai


class Part(NamedTuple):
    """A phrase that may be a label, or one of a label's parts."""

    text: str
    first: int  # the tokens of one occurrence, without a negation around it
    size: int
    terms: list[int]  # the content terms
    meaning: frozenset[int]  # those that are not the query's; parts with the same are the same
    is_negated: bool
    numbers: list[int]  # their terms


class Speller:
    def __init__(
        self,
        analysed: AnalysedHits,
        coverage: Coverage,
        spellings: SharedSpellings,
        banned: Sequence[str],
        discreet: bool,
    ) -> None:
        terms, tokens = analysed.terms, analysed.terms.tokens
        before_particle = coverage.small_words.before_particle()
        self.usage = WordUsage(analysed.classes, coverage.negations.before == 1, before_particle)
        self._terms, self._classes, self._discreet = terms, analysed.classes, discreet
        self._negations, self._shared = coverage.negations, spellings
        self._banned = [phrase for phrase in terms.find(banned) if min(phrase, default=-1) >= 0]
        # Single elements are much quicker to read from a memoryview than from an array.
        self._start, self._end, self._term = tokens.start.data, tokens.end.data, terms.term.data
        self._content, self._before_particle = terms.content.data, before_particle.data
        self._in_query = analysed.in_query.take(analysed.classes.of_term).data
        self._is_number, self._text = terms.is_number.data, tokens.text
        is_denied = coverage.negations.before | coverage.negations.after
        is_attached = is_denied | before_particle | terms.is_number | (tokens.script >= HIRAGANA)
        text = tokens.codes, tokens.start, tokens.end
        self._vote = SpellingVote(*text, spellings.document, is_attached)
        self._has_prefixes = bool(profile(terms.language).prefixes)
        self._is_simple = not (analysed.classes.own or self._has_prefixes)

    def spell(
        self, occurrences: Ints, size: int, lenient: bool = False, vague: bool = False
    ) -> Part | None:
        """None if the phrase may not be shown. A banned one never may.

        `lenient` allows a phrase that most occurrences deny but many do not, and, unless the
        result is discreet, the spelling of a single hit. `vague` allows words that say little.
        """
        # Most phrases have nothing attached, and a commonest spelling that two documents share.
        if self._is_simple and (first := self._vote.winner(occurrences, size, _VOTERS)) >= 0:
            text = self._text_of(span := (first, first + size - 1))
            if size == 1 or " " in text:
                return self._part(text, span, span, vague)
        if not (spans := self._whole_spans(occurrences, size)):
            return None
        negated = self._negations.around(spans)
        if len(negated) >= NEARLY_ALL * len(spans):
            found = self._spelling([*negated], lenient) or self._loosely_negated(negated)
            return found and self._part(found[0], found[1], negated[found[1]], vague)
        if 2 * len(negated) > len(spans) and not lenient:
            return None
        found = self._spelling(spans, lenient)
        return found and self._part(found[0], found[1], found[1], vague)

    def _whole_spans(self, occurrences: Ints, size: int) -> list[Span]:
        """A few occurrences, with what most of them have attached: "ORA-00942", "log in"."""
        terms, tokens = self._terms, self._terms.tokens
        if self._classes.own:
            cuts = self._cuts_synonym
            occurrences = occurrences[[not (cuts(at) or cuts(at + size)) for at in occurrences]]
        voters = occurrences[:: len(occurrences) // (_VOTERS + 1) + 1]
        spans = [(first, first + size - 1) for first in voters.tolist()]
        if not spans:
            return []
        if max(map(tokens.script.item, spans[0])) >= HIRAGANA and tokens.paired:
            firsts, lasts = zip(*spans, strict=True)
            spans = [*zip(self._completed(firsts, -1), self._completed(lasts, 1), strict=True)]
        if terms.is_number.item(spans[0][0]):
            starts = [(code_start(tokens, first), last) for first, last in spans]
            codes = [(first, last) for first, last in starts if first is not None]
            spans = codes if 2 * len(codes) > len(spans) else spans
        longer = [(first, last + 1) for first, last in spans if self._before_particle[last]]
        return longer if 2 * len(longer) > len(spans) else spans

    def _spelling(self, spans: list[Span], lenient: bool) -> tuple[str, Span] | None:
        """The commonest that two documents have, and where it stands."""
        texts, document = [*map(self._text_of, spans)], self._shared.document.data
        for spelling in self._commonest_first(texts, spans[0][1] > spans[0][0]):
            span = spans[texts.index(spelling)]
            if lenient and not self._discreet:
                return spelling, span
            own = document[span[0]]
            others = [texts[n] for n, (first, _) in enumerate(spans) if document[first] != own]
            if shared := agreed(spelling, others) or self._shared.at(span[0], spelling):
                return shared, span
            if spelling.replace(" ", "").lower() in map(str.lower, others):  # as a hashtag
                return spelling.lower(), span
        return None

    def _commonest_first(self, texts: list[str], has_several_words: bool) -> list[str]:
        spellings = [*dict.fromkeys(texts)]
        if len(spellings) > 1:
            spellings.sort(key=texts.count, reverse=True)
            if has_several_words and self._terms.cuts:  # "rail strike" before "RailStrike"
                spellings.sort(key=lambda spelling: " " not in spelling)
            if self._has_prefixes and 2 * texts.count(spellings[0]) <= len(texts):
                spellings.sort(key=len)  # without a prefix that most hits lack
        return spellings

    def _loosely_negated(self, negated: dict[Span, Span]) -> tuple[str, Span] | None:
        """The shortest wording whose phrase two documents have. The rest is only grammar."""
        for span in sorted(negated, key=lambda span: len(self._text_of(span))):
            phrase = self._text_of(negated[span])
            if self._shared.at(negated[span][0], phrase) == phrase:
                return self._text_of(span), span
        return None

    def _part(self, text: str, shown: Span, phrase: Span, vague: bool) -> Part | None:
        """`shown` is the phrase with any negation around it."""
        if not (text.islower() or text.istitle()):
            text = self._shared.unshouted(text, *shown)
        if self._terms.tokens.paired and not text.isascii():
            text = _HALF_SYLLABLE.sub("", text)
        (first, last), terms, meaning, numbers = phrase, [], [], []
        says_something = vague or (2 <= len(text) <= 3 and text.isupper())  # as "EU" does
        for token in range(first, last + 1):
            term = self._term[token]
            if self._is_number[token]:
                numbers.append(term)
            if self._content[token]:
                terms.append(term)
                if not self._in_query[term]:
                    meaning.append(term)
                    says_something = says_something or not self.usage.is_empty(token)
        if not (text and meaning and says_something) or (self._banned and self._is_banned(shown)):
            return None
        if is_negated := shown != phrase or denies(text):
            meaning.append(_NEGATION)
        text = " ".join(text.split()) if shown[1] > shown[0] else text
        return Part(text, first, last + 1 - first, terms, frozenset(meaning), is_negated, numbers)

    def _is_banned(self, span: Span) -> bool:
        words = self._term[span[0] : span[1] + 1].tolist()
        return any(contains(words, phrase) for phrase in self._banned)

    def _text_of(self, span: Span) -> str:
        return self._text[self._start[span[0]] : self._end[span[1]]]

    def _cuts_synonym(self, token: int) -> bool:
        """Whether this token and the one before it count as one, as "New York" does for "NYC"."""
        if not (0 < token < len(self._term) and self._terms.tokens.joined[token]):
            return False
        of_token, of_term = self._classes.of_token, self._classes.of_term
        return all(of_token[at] != of_term[self._term[at]] for at in (token - 1, token))

    def _completed(self, ends: Sequence[int], step: int) -> Sequence[int]:
        """Character pairs know no word ends, so go on for as long as most occurrences agree."""
        for _ in range(_LONGEST_COMPLETION):
            beside = [self._overlapping(end, step) for end in ends]
            term = max(beside, key=beside.count)
            if term < 0 or beside.count(term) < max(2, _COMPLETION_SHARE * len(ends)):
                break
            ends = [end + step * (its == term) for end, its in zip(ends, beside, strict=True)]
        return ends

    def _overlapping(self, token: int, step: int) -> int:
        """The term of the pair beside this one, or -1 if they share no character."""
        left, beside = min(token, token + step), token + step
        if not (0 <= beside < len(self._term) and self._content[beside]):
            return -1
        return self._term[beside] if self._start[left + 1] < self._end[left] else -1
