"""One quick look at a field's values, which is all that most titles and snippets need."""

import cython
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int

from unbury.core.text.markup import BREAK

# Markup, typesetting, signatures and quotations all need one of these.
_SIGNS = f"<>&\n{BREAK}"
_IS_SIGN = cython.declare(ByteView, bytes(n > 127 or chr(n) in _SIGNS for n in range(256)))


def to_be_cleaned(values: list[object], longest: Int) -> list[int]:
    """The positions of all but the strings that are short enough, and can be read as they are."""
    return [
        at
        for at in range(len(values))
        if type(value := values[at]) is not str or not _is_plain(value, longest)
    ]


@cython.cfunc
def _is_plain(text: str, longest: Int) -> Flag:
    if not 0 < len(text) <= longest:
        return not text
    encoded: bytes = text.encode("utf-8", "surrogatepass")
    is_sign = _IS_SIGN
    code: cython.uchar
    for code in encoded:  # noqa: SIM110 (a generator would not be compiled)
        if is_sign[code]:
            return False
    return True
