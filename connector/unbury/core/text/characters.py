"""Folds case and accents, and sorts characters into kinds, by tables over the code points."""

import codecs
import re
import sys
import unicodedata

import cython
import numpy as np
from cython.cimports.unbury.core.buffers import ByteBuffer, CodeBuffer, CodeView, Int
from numpy.typing import NDArray

Codes = NDArray[np.uint32]  # code points
Kinds = NDArray[np.uint8]

# Kinds from BLANK to POINT may stand inside a phrase, and those from LETTER up make words. Those
# from HIRAGANA up are written without spaces.
BREAK, SIGN, BLANK, JOINER, POINT, COLON = range(1, 7)
LETTER, KATAKANA, HIRAGANA, HAN, HANGUL, ABUGIDA = range(7, 13)

_SCRIPTS = {
    "KATAKANA": KATAKANA,  # a run of it is one loan word
    "HIRAGANA": HIRAGANA,
    "CJK": HAN,
    "IDEOGRAPHIC": HAN,
    "HANGUL": HANGUL,
    **dict.fromkeys(("THAI", "LAO", "KHMER", "MYANMAR"), ABUGIDA),
}
_PUNCTUATION = {
    **dict.fromkeys(" \n\r\xa0", BLANK),
    **dict.fromkeys("-‐‑'’/&_・", JOINER),  # as in "top-up"
    ".": POINT,  # as in "node.js", or a link
    **dict.fromkeys(":@", COLON),  # may be a link's
    **dict.fromkeys("+#", SIGN),  # may end a name, as in "C++"
}
_INVISIBLE = "\xad\u200c\u200d"
_DROPPED = re.compile(f"[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u0640{_INVISIBLE}]")
_UNDECOMPOSED = {"ı": "i", "ø": "o", "ł": "l", "đ": "d"}
_encode = codecs.getencoder("utf-32-le")

# Filled as characters are met, since all of Unicode would take a second.
CAPITALS = np.zeros(sys.maxunicode + 1, bool)
_FOLDED = cython.declare(CodeBuffer, np.zeros(sys.maxunicode + 1, np.uint32))
_KINDS = cython.declare(ByteBuffer, np.zeros(sys.maxunicode + 1, np.uint8))


@cython.annotation_typing(False)  # or it would refuse subclasses of str
def fold(word: str) -> str:
    """The one spelling of a word that ignores case, accents and width."""
    if word.isascii():
        return word.lower()
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", word).casefold())
    letters = _DROPPED.sub("", parts.replace("и\u0306", "й"))  # й is a letter of its own
    letters = unicodedata.normalize("NFC", letters)
    for letter, plain in _UNDECOMPOSED.items():
        letters = letters.replace(letter, plain)
    return letters


def fold_all(words: list[str]) -> list[str]:
    """Of words without line breaks. Folding many at once is much faster."""
    folded = [*map(str.lower, words)]
    if others := [at for at, is_plain in enumerate(map(str.isascii, words)) if not is_plain]:
        spellings = fold("\n".join([words[at] for at in others])).split("\n")
        for at, spelling in zip(others, spellings, strict=True):
            folded[at] = spelling
    return folded


def code_points(text: str) -> Codes:
    return np.frombuffer(_encode(text, "surrogatepass")[0], np.uint32)


def classify(codes: CodeView) -> tuple[Codes, Kinds]:
    """Each character folded (a blank if it is no part of a word), and its kind.

    It keeps the GIL, so that no thread reads a character that another has half entered.
    """
    letters, kinds = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint8)
    letter: CodeBuffer = letters
    kind: ByteBuffer = kinds
    at = _look_up(codes, 0, letter, kind)
    while at < len(codes):
        _enter(codes[at])
        at = _look_up(codes, at, letter, kind)
    return letters, kinds


@cython.cfunc
@cython.exceptval(-1)
@cython.wraparound(False)
def _look_up(codes: CodeView, start: Int, letter: CodeBuffer, kind: ByteBuffer) -> Int:
    """Stops at the first character that has not been entered, and tells where that is."""
    folded_of, kind_of = _FOLDED, _KINDS
    for at in range(start, len(codes)):
        code = codes[at]
        its_kind, folded = kind_of[code], folded_of[code]
        if not its_kind:
            return at
        letter[at], kind[at] = folded, its_kind
    return len(codes)


def _enter(code: int) -> None:
    character = chr(code)
    kind, folded = _kind(character), str(unicodedata.decimal(character, fold(character)))
    _FOLDED[code] = 32 if kind < LETTER else ord(folded) if _is_letter(folded) else code
    CAPITALS[code] = character.isupper()
    _KINDS[code] = kind


def _is_letter(folded: str) -> bool:
    return len(folded) == 1 and folded.isalnum()


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if character in _INVISIBLE or category == "Nd":
        return LETTER
    name = unicodedata.name(character, "").removeprefix("HALFWIDTH ")
    if category[0] not in "LM" or name.startswith("VARIATION") or category == "Me":
        return _PUNCTUATION.get(character, BREAK)
    return _SCRIPTS.get(re.split("[ -]", name)[0], LETTER)
