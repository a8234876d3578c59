"""One quick look at a field's values, which is all that most titles and snippets need."""

import cython
from cython.cimports.unbury.core.buffers import ByteView, Flag, Int

from unbury.core.text.markup import BREAK

# Markup needs one of these, and so do the rules of typesetting and of mail, but for a sign-off
# in mid-line: "regards," or "sincerely,".
_SIGNS = f"<>&\n{BREAK},"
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
    last: Int = 0
    before_last: Int = 0
    for code in encoded:
        if is_sign[code] and (code != ord(",") or _may_end_sign_off(before_last, last)):
            return False
        before_last, last = last, code
    return True


@cython.cfunc
def _may_end_sign_off(before_last: Int, last: Int) -> Flag:
    if last == ord("s"):
        return before_last == ord("d")
    return last == ord("y") and before_last == ord("l")
