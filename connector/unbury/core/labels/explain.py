"""Says why hits belong together, in words that two or more of them have."""

from collections.abc import Sequence

import cython
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int, IntView
from cython.cimports.unbury.core.labels.speller import Part

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Ints
from unbury.core.labels.choice import Choice
from unbury.core.text.terms import Terms
from unbury.core.text.tokens import FoldedWords

_MOST = 5


def shared_phrases(
    analysed: AnalysedHits, choices: Sequence[Choice], groups: Sequence[Ints]
) -> list[dict[str, int]]:
    """Each group's best phrases with no word in common, and how many members have each."""
    wording, shared = _Wording(analysed.terms), []
    for choice, members in zip(choices, groups, strict=True):
        hits: IntView = members
        counts = {}
        for part in choice.unrelated(_MOST):
            if holders := wording.holders(hits, part):
                counts[part.text] = holders
        shared.append(counts)
    return shared


@cython.final
@cython.cclass
class _Wording:
    """A hit must have the very words, singular or plural: "executables" are no "Executive"."""

    bounds: IntView
    joined: ByteView
    term: IntView
    form: IntView
    words: FoldedWords

    def __init__(self, terms: Terms) -> None:
        self.bounds, self.joined, self.term = terms.tokens.bounds, terms.tokens.joined, terms.term
        self.form, self.words = terms.forms.of_token, terms.forms.words

    @cython.cfunc
    def holders(self, hits: IntView, part: Part) -> Int:
        first: Int = part.first
        size: Int = part.size
        opening = self.term[first]
        holders: Int = 0
        for hit in hits:
            for token in range(self.bounds[hit], self.bounds[hit + 1] - size + 1):
                if self.term[token] == opening and self._repeats(token, first, size):
                    holders += 1
                    break
        return holders

    @cython.cfunc
    def _repeats(self, start: Int, first: Int, size: Int) -> Flag:
        for offset in range(size):
            token, model = start + offset, first + offset
            if self.term[token] != self.term[model] or (offset and not self.joined[token]):
                return False
            if self.form[token] != self.form[model]:
                word: str = self.words[self.form[token]]
                if word.removesuffix("s") not in self.words[self.form[model]]:
                    return False
        return True
