"""Which texts say the opposite of a label, or name another number or letter than it does."""

import re
from functools import partial

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteBuffer, ByteView, Int, IntView
from cython.cimports.unbury.core.labels.attachments import Attachments

from unbury.core.arrays import Flags
from unbury.core.labels.claims import Claim
from unbury.core.labels.hedges import is_hedged
from unbury.core.labels.negations import denies
from unbury.core.labels.variants import differ, variants_after
from unbury.core.text.markup import BREAK
from unbury.core.text.terms import Terms

_clause_end = re.compile(rf"[,.;:!?\u061f\uff1f{BREAK}]").search
_question_mark = re.compile(r"[?\u061f\uff1f]").search
_variant_like = re.compile(r"\d|[ -]\w\b").search
_REACH = cython.declare(Int, 15)  # words of a clause on either side


@cython.final
@cython.cclass
class Contradictions:
    """Each text is judged by itself alone."""

    _terms: Terms
    _attachments: Attachments
    _negates: ByteView  # by hit
    _term: IntView
    _bounds: IntView
    _start: IntView
    _end: IntView

    def __init__(self, terms: Terms, attachments: Attachments | None = None) -> None:
        self._terms, self._term, tokens = terms, terms.term, terms.tokens
        self._attachments = attachments or Attachments(terms)
        self._negates = self._attachments.negating_hits
        self._bounds, self._start, self._end = tokens.bounds, tokens.start, tokens.end

    def are_possible(self, label: str, words: list[int], hits: IntView) -> bool:
        """A quick look before a label's claims are read. `words` are its terms."""
        if _variant_like(label) or denies(label):
            return True
        word: Int
        for hit in hits:
            for word in words if self._negates[hit] else ():
                for token in range(self._bounds[hit], self._bounds[hit + 1]):
                    if self._term[token] == word and self._attachments.is_denied(token):
                        return True
        return False

    def of(self, claims: list[Claim], hits: IntView) -> Flags:
        """A flag for each of these hits, which is set if it contradicts any of the claims."""
        result = np.zeros(len(hits), bool)
        if not (claims and len(hits)):
            return result
        contradicts: ByteBuffer = result
        words: IntView = self._terms.with_stems([claim.stem for claim in claims])
        for at in range(len(hits)):
            for number in range(len(words)):
                uses = []
                for token in range(self._bounds[hits[at]], self._bounds[hits[at] + 1]):
                    if self._term[token] == words[number]:
                        uses.append(token)
                if uses and self._contradict(claims[number], uses, hits[at]):
                    contradicts[at] = True
        return result

    @cython.cfunc
    def _contradict(self, claim: Claim, uses: list[int], hit: Int) -> bool:
        if claim.variants:
            found = [each for token in uses for each in variants_after(self._terms, token)]
            return differ(claim.variants, found)
        for token in uses:
            if bool(self._attachments.is_denied(token)) == claim.denies:
                return False
        return any(map(partial(self._is_plain, hit), uses))

    def _is_plain(self, hit: Int, token: Int) -> bool:
        """Whether its clause states it, or its denial, as a fact."""
        tokens, is_denied = self._terms.tokens, self._attachments.is_denied(token)
        first, last = self._clause(token, hit)
        is_last = last + 1 == self._bounds[hit + 1]
        end = tokens.offsets.item(hit + 1) if is_last else self._start[last + 1]
        if _question_mark(tokens.text, self._end[last], end):
            return False
        for other in range(first, last + 1):
            if not is_denied and self._attachments.negates(other):  # "I don't think it works"
                return False
        words = tokens.slices(tokens.folded, range(first, last + 1))
        return self._terms.language != "english" or not is_hedged(words, token - first, is_denied)

    @cython.cfunc
    def _clause(self, token: Int, hit: Int) -> tuple[Int, Int]:
        """Its first and last token."""
        first, last = token, token
        while first > max(self._bounds[hit], token - _REACH) and self._goes_on(first - 1):
            first -= 1
        while last + 1 < min(self._bounds[hit + 1], token + _REACH) and self._goes_on(last):
            last += 1
        return first, last

    @cython.cfunc
    def _goes_on(self, token: Int) -> bool:
        return not _clause_end(self._terms.tokens.text, self._end[token], self._start[token + 1])
