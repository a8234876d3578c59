"""One quick look at a field's values, which is all that most titles and snippets need."""

from unbury.core.text.markup import BREAK


def to_be_cleaned(values: list[object], longest: int) -> list[int]:
    """The positions of all but the strings that are short enough, and can be read as they are."""
    return [
        at
        for at, text in enumerate(values)
        if type(text) is not str
        or len(text) > longest
        # Markup, typesetting, signatures and quotations all need one of these.
        or (not text.isascii() or "<" in text or ">" in text or "&" in text or "\n" in text)
        or BREAK in text
    ]
