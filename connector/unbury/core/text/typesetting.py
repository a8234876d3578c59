"""Undoes what typesetting did to words, as text from PDF files shows it."""

import re
from unicodedata import is_normalized, normalize

from unbury.core.text.stop_words import listed

_LIGATURE = re.compile("[\ufb00-\ufb06\u0132\u0133]")
_SOFT_HYPHEN = re.compile("\xad(?:[ \r]*\n *)?")
# This starts at the hyphen, which is much faster to search for than a letter.
_LINE_END = re.compile(r"-(?=[ \t\r]*\n)(?<=[^\W\d_]{2}-)\s*?\n[ \t]*(?=([^\W\d_]{2,}))")


def without_typesetting(text: str) -> str:
    """With ligatures spelt out, and the words joined that were broken at the ends of lines."""
    if not text.isascii():
        if not is_normalized("NFKC", text):
            text = _LIGATURE.sub(lambda found: normalize("NFKC", found[0]), normalize("NFC", text))
        text = _SOFT_HYPHEN.sub("", text) if "\xad" in text else text
        text = text.replace("‐\n", "-\n")
    return _LINE_END.sub(_joint, text) if "\n" in text else text


def _joint(found: re.Match[str]) -> str:
    """The hyphen stays before a capital, and where the text has it in mid-line too."""
    text, rest = found.string, found[1]
    if rest in listed("after_open_hyphen"):  # as in "pre- and post-war"
        return found[0]
    before = text[found.start() - 2 : found.start()]
    is_own = (rest[0].isupper() and before.islower()) or f"{before}-{rest}" in text
    return "-" if is_own else ""
