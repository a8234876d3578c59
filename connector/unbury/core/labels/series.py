"""Groups titles that are only a brand and a number, such as Dell 5520, by their series."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteView, Int, IntView

from unbury.core.analysis import AnalysedHits
from unbury.core.groups import Group, Name
from unbury.core.labels.rules import LabelRules
from unbury.core.text.codes import BEFORE_CODE, BEFORE_COUNT, is_year

_MOST_WORDS = cython.declare(Int, 4)
_TITLE = re.compile(r"((?:[^\W\d_]+[ -])+)([0-9]{3,5})")


def numbered_series(analysed: AnalysedHits, rules: LabelRules, least: int) -> list[Group]:
    """The largest first. A brand with one series stays whole, unless it is what was asked for."""
    tokens, groups = analysed.terms.tokens, []
    for brand, titles in _titles(analysed).items():
        found = list(_series({hit: title[2] for hit, title in titles.items()}, least))
        if len(found) < 2 and not {*brand.split()} <= {*analysed.query.casefold().split()}:
            continue
        [(spelt, uses)] = Counter(title[1] for title in titles.values()).most_common(1)
        for series, hits in found:
            label = (spelt if uses >= 2 else spelt.lower()) + series
            members, first, end = np.array(hits), tokens.bounds[hits[0]], tokens.bounds[hits[0] + 1]
            if not rules.speller.is_banned(first, end - first):
                groups.append(Group(members, members[:2], 0.0, Name(label, [], {label: 1.0})))
    return sorted(groups, key=lambda group: -len(group.members))


def _titles(analysed: AnalysedHits) -> dict[str, dict[int, re.Match[str]]]:
    """By brand and hit."""
    tokens = analysed.terms.tokens
    titles: dict[str, dict[int, re.Match[str]]] = {}
    for hit in _ending_in_numbers(analysed):
        start, end = tokens.start[tokens.bounds[hit]], tokens.end[tokens.bounds[hit + 1] - 1]
        if (title := _TITLE.fullmatch(tokens.text, start, end)) and not is_year(title[2]):
            words = title[1].casefold().replace("-", " ").split()
            if words[-1] not in BEFORE_CODE and words[-1] not in BEFORE_COUNT:
                titles.setdefault(" ".join(words), {})[hit] = title
    return titles


def _ending_in_numbers(analysed: AnalysedHits) -> list[int]:
    """The hits of a few words. A number that is a term already is left to group its own hits."""
    bounds: IntView = analysed.terms.tokens.bounds
    original: IntView = analysed.original
    content: ByteView = analysed.terms.content
    is_number: ByteView = analysed.terms.is_number
    hits = []
    for hit in range(len(original)):
        last = bounds[hit + 1] - 1
        is_short = 2 <= bounds[hit + 1] - bounds[hit] <= _MOST_WORDS and original[hit] >= 0
        if is_short and is_number[last] and not content[last] and content[last - 1]:
            hits.append(hit)
    return hits


def _series(numbers: dict[int, str], least: int) -> Iterator[tuple[str, list[int]]]:
    """By all but the last two digits, and what is left over by the first."""
    for end in (-2, 1):
        alike = defaultdict(list)
        for hit, number in numbers.items():
            alike[number[:end], len(number)].append(hit)
        for (start, digits), hits in alike.items():
            if len(hits) >= least:
                models = {numbers.pop(hit) for hit in hits}
                yield (models.pop() if len(models) == 1 else start.ljust(digits, "x")), hits
