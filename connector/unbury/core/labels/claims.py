"""What a label says that a text can contradict. A mere subject, such as "refund", says nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import cython
from cython.cimports.unbury.core.buffers import Int
from cython.cimports.unbury.core.labels.attachments import Attachments

from unbury.core.labels.usage import usage_in
from unbury.core.labels.variants import Variant, variants_after
from unbury.core.lexicon.wordnet import Lexicon, lexicon_for
from unbury.core.text.stop_words import listed
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import Vocabulary
from unbury.settings import Settings

_COPULAS = frozenset(["is", "are", "was", "were", "been"])
_DETERMINERS = listed("determiners")
_SURELY, _OFTEN = 0.8, 0.4  # shares of a word's uses


class Claim(NamedTuple):
    """A label denies a word, or gives it variants as in "Type 2", or else affirms it."""

    stem: str
    denies: bool = False
    variants: tuple[Variant, ...] = ()


def claims_of(
    labels: Sequence[str], vocabulary: Vocabulary, settings: Settings
) -> list[list[Claim]]:
    """Those of each label, which depend on no other."""
    if not labels:
        return []
    terms = analyse(labels, vocabulary, alone=True)
    # Never the user's own lexicon, which may be absent where a stored set is loaded.
    lexicon = lexicon_for(Settings(wordnet=settings.wordnet), terms.language)
    reading, bounds = _Reading(terms, lexicon), terms.tokens.bounds.tolist()
    return [reading.claims(bounds[n], bounds[n + 1]) for n in range(len(labels))]


@cython.final
@cython.cclass
class _Reading:
    _attachments: Attachments
    _terms: Terms
    _lexicon: Lexicon | None
    _words: list[str]  # this and the next two are by token
    _stems: list[str]
    _joined: list[bool]

    def __init__(self, terms: Terms, lexicon: Lexicon | None) -> None:
        tokens, stems = terms.tokens, terms.stems_from(0)
        self._attachments, self._terms, self._lexicon = Attachments(terms), terms, lexicon
        self._words = tokens.slices(tokens.folded, range(len(terms.term)))
        self._stems = [stems[term] for term in terms.term.tolist()]
        self._joined = [*tokens.joined.tolist(), False]

    def claims(self, first: Int, end: Int) -> list[Claim]:
        """Of the label that has these tokens."""
        terms = self._terms
        variants: dict[str, list[Variant]] = {}
        denied, affirmed = set(), set()
        is_in_denial = False  # "never received a new card" does not affirm "new"
        for token in range(first, end):
            negates = self._attachments.negates(token)
            is_in_denial = negates or (is_in_denial and self._joined[token])
            if negates or not terms.content.item(token):
                continue
            stem = self._stems[token]
            if self._joined[token + 1] and (found := variants_after(terms, token)):
                variants.setdefault(stem, []).extend(found)
            elif self._attachments.is_denied(token):
                denied.add(stem)
            elif not is_in_denial and terms.language == "english" and self._is_predicate(token):
                affirmed.add(stem)
        claims = [Claim(stem, stem in denied) for stem in sorted(denied ^ affirmed)]
        return claims + [Claim(stem, False, tuple(variants[stem])) for stem in variants]

    @cython.cfunc
    def _is_predicate(self, token: Int) -> bool:
        """As in "zip works", "declined" and "waterproof", but not "bank transfers" or "cancel"."""
        word = self._words[token]
        before = self._words[token - 1] if self._joined[token] else ""
        after = self._words[token + 1] if self._joined[token + 1] else ""
        if before in _COPULAS:
            return True
        usage = usage_in("english", self._lexicon)(word)
        if word.endswith("s") and not word.endswith(("ss", "us")):
            is_verb = (
                usage.verb > _SURELY or usage.is_weak or after == "well" or after.endswith("ly")
            )
            return bool(before) and is_verb
        if self._is_past(word):
            return usage.verb > 0.5 or usage.senses == 1
        return 1 - usage.noun - usage.verb > _OFTEN and after not in _DETERMINERS  # an adjective

    def _is_past(self, word: str) -> bool:
        if not self._lexicon or not (senses := self._lexicon.senses(word)):
            return word.endswith("ed")
        lemmas = {sense.lemma for sense in senses if sense.part_of_speech == "v"}
        return bool(lemmas - {word}) and not word.endswith("ing")
