"""How to ask an index for a word, and which hits it then finds whatever its analyzer.

The standard analyzer does not stem, and keeps "node.js" and "don't" whole. So a hit counts as
found only if it has the very spelling asked for, standing alone.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from unbury.core.arrays import Flags, Ints
from unbury.core.hits.fields import Hit, values
from unbury.core.text.characters import HAN, KATAKANA
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import stop_words
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import Tokens

_MOST = 3  # spellings of a word
_PARTS_WORDS = np.array([chr(code) in f' \t\r\n{BREAK}()[]{{}}"!?/-' for code in range(128)])
_ENDS_CLAUSE = np.array([chr(code) in ".,:;" for code in range(128)])


@dataclass(slots=True)
class Spelt:
    words: list[str] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)  # an analyzer may cut them into characters
    found: set[int] = field(default_factory=set)  # ranks


def spell(
    terms: Terms, wanted: Collection[int], sources: Sequence[Hit], paths: Sequence[str], least: int
) -> dict[int, Spelt]:
    """Each term's commonest spellings, among those that `least` hits or more have."""
    tokens, is_wanted = terms.tokens, np.zeros(len(terms.words), bool)
    is_wanted[[*wanted]] = True
    at = is_wanted.take(terms.term).nonzero()[0]
    uses: defaultdict[str, list[int]] = defaultdict(list)
    lower = terms.language != "turkish"  # whose analyzer lowers I otherwise
    for place, text in enumerate(tokens.slices(tokens.text, at)):
        uses[text.lower() if lower and text.isascii() else text].append(place)

    ranks, term = (tokens.hit.take(at) + 1), terms.term.take(at).tolist()
    holders, finders = ranks.tolist(), (ranks * _stand_alone(tokens, at)).tolist()
    is_cut = (tokens.script.take(at) >= KATAKANA).tolist()
    altered = _altered(tokens, sources, paths)
    own_stops, english_stops = stop_words(terms.language), stop_words("english")
    spelt = {number: Spelt() for number in wanted}
    for text, places in sorted(uses.items(), key=lambda use: -len(use[1])):
        word, plain = spelt[term[places[0]]], text.lower()
        if len(word.words) + len(word.phrases) == _MOST or text[-1] in "+#":
            continue
        if least > 1 and len({holders[place] for place in places}) < least:
            continue
        (word.phrases if is_cut[places[0]] else word.words).append(text)
        if plain not in own_stops and plain not in english_stops:  # as "IT" and "Will" are
            found = {*map(finders.__getitem__, places)}
            word.found |= found - {r for r in found & altered.keys() if plain not in altered[r]}
    return spelt


def _stand_alone(tokens: Tokens, at: Ints) -> Flags:
    codes = np.frombuffer(tokens.text.encode("utf-32-le", "surrogatepass"), np.uint32)
    start, end = tokens.start.take(at), tokens.end.take(at)
    before, after, then = codes.take([start - 1, end, end + 1])
    ends = _PARTS_WORDS.take(after, mode="clip")
    ends |= _ENDS_CLAUSE.take(after, mode="clip") & _PARTS_WORDS.take(then, mode="clip")
    alone: Flags = _PARTS_WORDS.take(before, mode="clip") & ends | (tokens.script.take(at) == HAN)
    return alone


def _altered(tokens: Tokens, sources: Sequence[Hit], paths: Sequence[str]) -> dict[int, str]:
    """By rank, the indexed text of the hits that were read otherwise, as HTML is."""
    altered = {}
    columns = ([source.get(path, "") for source in sources] for path in paths)
    starts = tokens.offsets.tolist()
    for hit, row in enumerate(zip(*columns, strict=True)):
        try:
            if BREAK.join(row) == tokens.text[starts[hit] : starts[hit + 1] - 1]:
                continue
        except TypeError:  # a list, or a null
            pass
        altered[hit + 1] = " ".join(v for path in paths for v in values(sources[hit], path)).lower()
    return altered
