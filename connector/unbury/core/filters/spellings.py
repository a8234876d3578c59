"""How the hits spell a word, and which of them an index then finds whatever its analyzer.

The standard analyzer does not stem, and keeps "node.js" and "don't" whole. So a hit counts as
found only if it has the very spelling asked for, standing alone.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache, cached_property

import numpy as np

from unbury.core.hits.fields import Hit, source_of, values
from unbury.core.text.characters import HAN, fold
from unbury.core.text.markup import BREAK
from unbury.core.text.stop_words import stop_words, weak_words
from unbury.core.text.terms import Terms

_MOST = 3  # spellings of a word
_PARTS_WORDS = np.array([chr(code) in f' \t\r\n{BREAK}()[]{{}}"!?/-' for code in range(128)])
_ENDS_CLAUSE = np.array([chr(code) in ".,:;" for code in range(128)])


@cache
def droppable(language: str) -> frozenset[str]:
    """What an analyzer may take for a stop word, as "IT". Only its English list is short."""
    longer = () if language == "english" else weak_words(language)
    return frozenset(map(fold, [*stop_words("english"), *stop_words(language), *longer]))


class Spellings:
    """Of some terms. A use is one of their tokens, and goes by its number."""

    def __init__(
        self, terms: Terms, wanted: Collection[int], hits: Sequence[Hit], paths: Sequence[str]
    ) -> None:
        self._terms, self._hits, self._paths = terms, hits, paths
        is_wanted, tokens = np.zeros(len(terms.words), bool), terms.tokens
        is_wanted[[*wanted]] = True
        self._tokens = at = is_wanted.take(terms.term).nonzero()[0]
        self._ranks: list[int] = (tokens.hit.take(at) + 1).tolist()
        self._uses: defaultdict[str, list[int]] = defaultdict(list)
        lower = terms.language != "turkish"  # whose analyzer lowers I otherwise
        for use, text in enumerate(tokens.slices(tokens.text, at)):
            self._uses[text.lower() if lower and text.isascii() else text].append(use)
        self._of_term: defaultdict[int, list[tuple[str, set[int]]]] = defaultdict(list)
        term = terms.term.take(at).tolist()
        for text, uses in sorted(self._uses.items(), key=lambda each: -len(each[1])):
            if text[-1] not in "+#":  # an index would take C++ for any C
                self._of_term[term[uses[0]]].append((text, {*map(self._ranks.__getitem__, uses)}))

    def among(self, members: set[int], terms: Sequence[int], least: int) -> list[str]:
        """The commonest that these ranks use, of those that `least` hits of the list have."""
        found = []
        for term in terms:
            found += [
                text
                for text, holders in self._of_term[term]
                if len(holders) >= least and not holders.isdisjoint(members)
            ][:_MOST]
        return found

    def surely_found(self, members: set[int], spellings: Sequence[str]) -> set[int]:
        """Those of these ranks that a match on any of the spellings selects."""
        found: set[int] = set()
        for text in spellings:
            if fold(text) not in droppable(self._terms.language):
                alone = members.intersection(map(self._alone_in.__getitem__, self._uses[text]))
                found.update([rank for rank in alone - found if self._is_indexed(text, rank)])
        return found

    @cached_property
    def _alone_in(self) -> list[int]:
        """For each use, its hit's rank if it stands alone, or else 0."""
        tokens, at = self._terms.tokens, self._tokens
        codes = np.frombuffer(tokens.text.encode("utf-32-le", "surrogatepass"), np.uint32)
        end = tokens.end.take(at)
        before, after, then = codes.take([tokens.start.take(at) - 1, end, end + 1])
        ends = _PARTS_WORDS.take(after, mode="clip")
        ends |= _ENDS_CLAUSE.take(after, mode="clip") & _PARTS_WORDS.take(then, mode="clip")
        alone = _PARTS_WORDS.take(before, mode="clip") & ends | (tokens.script.take(at) == HAN)
        ranks: list[int] = ((tokens.hit.take(at) + 1) * alone).tolist()
        return ranks

    def _is_indexed(self, spelling: str, rank: int) -> bool:
        """Reading makes words that the index lacks, as from HTML's entities."""
        source = source_of(self._hits[rank - 1])
        for path in self._paths:
            value = source.get(path)
            text = value if type(value) is str else " ".join(values(source, path))
            if spelling in text or spelling in text.lower():
                return True
        return False
