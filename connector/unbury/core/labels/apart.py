"""Parts a topic whose hits share their words but differ in a code or in a negation."""

import re
from collections import Counter, defaultdict

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Int, IntView

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.groups import Group, Name
from unbury.core.labels.denials import Denials
from unbury.core.labels.rules import LabelRules
from unbury.core.text.codes import LONG_CODE, code_start

Code = tuple[str, int]  # in small letters, and how many tokens it has
Found = tuple[Ints, int, bool]  # where a part's phrase starts, its size, and if it keeps the name

_WORD = re.compile(r"[\w-]+")
_CODED = 0.5  # of a topic's hits have a repeated code, unless its label is their prefix


class Apart:
    def __init__(self, analysed: AnalysedHits, rules: LabelRules, least: int) -> None:
        least = min(least, len(analysed.original))  # which then fits a C integer
        self._hit, self._rules, self._least = analysed.terms.tokens.hit, rules, least
        self._codes = _repeated_codes(analysed, least)
        self._denials = Denials(analysed, rules, least)

    def parts(self, group: Group, name: Name) -> list[Group]:
        """Named groups to take its place, or none."""
        found = self._by_code(group.members, name) or self._by_denial(group.members, name)
        if not found:
            return []
        parts, taken = [], [group.members[:0]]
        for first, size, is_kept in found:
            hits = np.unique(self._hit.take(first))
            if own := name if is_kept else self._name(first, size):
                parts.append(group.part(hits)._replace(name=own))
            elif any(at in self._codes.get(self._hit[at], ()) for at in first):
                continue  # the topic's label is still true of them
            taken.append(hits)
        if not any(is_kept for _, _, is_kept in found):
            rest = np.setdiff1d(group.members, np.concatenate(taken))
            parts.append(group.part(rest)._replace(name=name))
        parts = [part for part in parts if len(part.members) >= self._least]
        return sorted(parts, key=lambda part: -len(part.members))

    def sorted_by_code(self, groups: list[Group], labels: list[str]) -> list[Group]:
        """A topic that a code names loses the hits of other codes, and gains its own strays."""
        holding = defaultdict(list)
        for hit, codes in self._codes.items():
            for code, _ in codes.values():
                holding[code].append(hit)
        named = [holding.keys() & _WORD.findall(_plain(label)) for label in labels if holding]
        if not any(named):
            return groups
        own = [{hit for code in codes for hit in holding[code]} for codes in named]
        members = [self._without_others(g, hits) for g, hits in zip(groups, own, strict=True)]
        placed = set().union(*members)
        return [
            group.part(np.array(kept, np.intp))._replace(
                members=np.array(sorted([*kept, *hits - placed]), np.intp)
            )
            for group, kept, hits in zip(groups, members, own, strict=True)
        ]

    def _without_others(self, group: Group, own: set[int]) -> list[int]:
        """Its members but those of other codes, if enough are among the hits of its `own`."""
        members: list[int] = group.members.tolist()
        if len(own.intersection(members)) < self._least:
            return members
        return [hit for hit in members if hit in own or hit not in self._codes]

    def _name(self, first: Ints, size: int) -> Name | None:
        part = self._rules.speller.spell(first, size, not self._rules.discreet)
        if not (part and self._rules.is_free(part)):
            return None
        return Name(self._rules.take(part), [], {part.text: 1.0})

    def _by_code(self, members: Ints, name: Name) -> list[Found]:
        if not self._codes:
            return []
        uses: dict[Code, dict[int, int]] = {}
        for hit in filter(self._codes.__contains__, members.tolist()):
            for first, code in self._codes[hit].items():
                uses.setdefault(code, {}).setdefault(hit, first)
        if len(uses) < 2:
            return []
        size = len(members)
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

    def _by_denial(self, members: Ints, name: Name) -> list[Found]:
        opposite = self._denials.opposite(members, name.label)
        return [(*opposite, False)] if opposite else []


@cython.cfunc
def _repeated_codes(analysed: AnalysedHits, least: Int) -> dict[int, dict[int, Code]]:
    """By hit and first token, those whose last word this many hits have."""
    terms, tokens = analysed.terms, analysed.terms.tokens
    with_digit: IntView = tokens.with_digit
    start: IntView = tokens.start
    end: IntView = tokens.end
    hit: IntView = tokens.hit
    content: ByteView = terms.content
    term: IntView = terms.term
    df: IntView = terms.df
    original: IntView = analysed.original
    shortest: Int = LONG_CODE
    codes: dict[int, dict[int, Code]] = {}
    for last in with_digit:
        if not content[last] or end[last] - start[last] < shortest or original[hit[last]] < 0:
            continue
        if df[term[last]] >= least and (first := code_start(tokens, last)) is not None:
            text = tokens.text[tokens.start[first] : end[last]]
            codes.setdefault(hit[last], {})[first] = _plain(text), last - first + 1
    return codes


def _plain(text: str) -> str:
    return text.lower().replace("_", "-")
