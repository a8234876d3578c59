"""Parts a topic whose hits share their words but differ in a code or in a negation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Ints
from unbury.core.groups import Group, Name
from unbury.core.labels.coverage import JOINT, denies
from unbury.core.labels.rules import LabelRules
from unbury.core.text.codes import LONG_CODE, code_start

_WORD = re.compile(r"[\w-]+")
_CODED = 0.5  # of a topic's hits have a repeated code, unless its label is their prefix
_SIDE = 0.1  # of a topic's hits deny a word of its label, and as many affirm it


class Apart:
    def __init__(self, analysed: AnalysedHits, rules: LabelRules, least: int) -> None:
        self._terms, self._original = analysed.terms, analysed.original
        self._rules, self._least = rules, least

    def parts(self, group: Group, name: Name) -> list[Group]:
        """Named groups to take its place, or none."""
        is_member = np.zeros(len(self._original), bool)
        is_member[group.members] = True
        found = self._by_code(is_member, name) or self._by_negation(is_member, name)
        parts = []
        for first, size, is_kept in found:
            is_member[hits := np.unique(self._terms.tokens.hit.take(first))] = False
            if own := name if is_kept else self._name(first, size):
                parts.append(replace(group.among(hits), name=own))
            elif self._codes.keys() & first.tolist():  # the topic's label is still true of them
                is_member[hits] = True
        if found and not any(is_kept for _, _, is_kept in found):
            parts.append(replace(group.among(is_member.nonzero()[0]), name=name))
        parts = [part for part in parts if len(part.members) >= self._least]
        return sorted(parts, key=lambda part: -len(part.members))

    def sorted_by_code(self, groups: list[Group], labels: list[str]) -> list[Group]:
        """A topic that a code names loses the hits of other codes, and gains its own strays."""
        holding = defaultdict(list)
        for first, (code, _) in self._codes.items():
            holding[code].append(self._terms.tokens.hit.item(first))
        named = [holding.keys() & _WORD.findall(_plain(label)) for label in labels]
        if not any(named):
            return groups
        coded = [hit for hits in holding.values() for hit in hits]
        own = [np.array([hit for code in codes for hit in holding[code]], int) for codes in named]
        groups = [
            group.among(np.setdiff1d(group.members, np.setdiff1d(coded, hits)))
            if np.isin(group.members, hits).sum() >= self._least
            else group
            for group, hits in zip(groups, own, strict=True)
        ]
        strays = np.setdiff1d(coded, np.concatenate([group.members for group in groups]))
        return [
            replace(group, members=np.union1d(group.members, np.intersect1d(strays, hits)))
            for group, hits in zip(groups, own, strict=True)
        ]

    def _name(self, first: Ints, size: int) -> Name | None:
        part = self._rules.offer(first, size, not self._rules.discreet)
        if not (part and self._rules.is_free(part)):
            return None
        return Name(self._rules.take(part), [], {part.text: 1.0})

    @cached_property
    def _codes(self) -> dict[int, tuple[str, int]]:
        """By its first token, each code in small letters, and how many tokens it has."""
        terms, tokens, codes = self._terms, self._terms.tokens, {}
        at = tokens.with_digit[terms.content.take(tokens.with_digit)]
        at = at[tokens.end.take(at) - tokens.start.take(at) >= LONG_CODE]
        at = at[self._original.take(tokens.hit.take(at)) >= 0]
        for last in at[terms.df.take(terms.term.take(at)) >= self._least].tolist():
            if (first := code_start(tokens, last)) is not None:
                text = tokens.text[tokens.start[first] : tokens.end[last]]
                codes[first] = _plain(text), last - first + 1
        return codes

    def _by_code(self, is_member: Flags, name: Name) -> list[tuple[Ints, int, bool]]:
        """For each part: where its phrase starts, its size, and whether it keeps the name."""
        uses: dict[tuple[str, int], dict[int, int]] = defaultdict(dict)
        for first, code in self._codes.items():
            if is_member[hit := self._terms.tokens.hit.item(first)]:
                uses[code].setdefault(hit, first)
        size = np.count_nonzero(is_member)
        uses = {code: at for code, at in uses.items() if self._least <= len(at) < size}
        held = Counter(hit for at in uses.values() for hit in at)
        own = {code: [at[hit] for hit in at if held[hit] == 1] for code, at in uses.items()}
        own = {code: at for code, at in own.items() if len(at) >= self._least}
        label = _plain(name.label)
        is_prefix = all(text.startswith(label) for text, _ in own)
        if len(own) < 2 or not (is_prefix or sum(map(len, own.values())) >= _CODED * size):
            return []
        kept = next((code for code in own if code[0] in _WORD.findall(label)), None)
        return [(np.array(at), code[1], code == kept) for code, at in own.items()]

    def _by_negation(self, is_member: Flags, name: Name) -> list[tuple[Ints, int, bool]]:
        terms, hit = self._terms, self._terms.tokens.hit
        words = [
            term for part in name.label.split(JOINT) for term in self._rules.terms_of.get(part, ())
        ]
        least = max(self._least, _SIDE * len(np.unique(self._original[is_member])))
        for place, at in self._uses(is_member, words, least):
            is_denied = self._rules.attachments.are_denied(at)
            deniers = np.bincount(hit.take(at), is_denied, len(is_member)) * 2
            denies_it = (deniers >= np.bincount(hit.take(at), None, len(is_member))).take(hit[at])
            sides = at[is_denied & denies_it], at[~is_denied & ~denies_it]
            if min(len(np.unique(self._original[hit[side]])) for side in sides) < least:
                continue
            is_denial = any(map(denies, name.label.split()))
            other, rest = sides[is_denial], words[place:]
            while len(rest) > 1:  # "no free shipping", if the hits go on as the label does
                spans = terms.term.take(other[:, None] + np.arange(len(rest)), mode="clip")
                if (spans == rest).all():
                    break
                rest = rest[:-1]
            return [(other, len(rest), False)]
        return []

    def _uses(self, is_member: Flags, words: list[int], least: float) -> Iterator[tuple[int, Ints]]:
        """The members' tokens of each word that enough of them may deny."""
        terms, hit = self._terms, self._terms.tokens.hit
        near = self._rules.attachments.near_negation
        near = terms.term.take(near[is_member.take(hit.take(near))])
        for place, word in enumerate(words):
            if np.count_nonzero(near == word) >= least and terms.df[word]:
                at = (terms.term == word).nonzero()[0]
                yield place, at[is_member.take(hit.take(at))]


def _plain(text: str) -> str:
    return text.lower().replace("_", "-")
