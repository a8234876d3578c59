"""Tells text from what surrounds it: HTML, entities, links and e-mail addresses."""

import html
import re
from collections.abc import Iterator

BREAK = "\x1e"  # stands between two values or blocks, so that no phrase spans them

_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|div|dl|dt|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|img|input|label|li|link|main|"
    "meta|nav|noscript|ol|option|p|path|picture|pre|script|section|select|source|style|summary|"
    "svg|table|tbody|td|textarea|tfoot|th|thead|title|tr|ul|video"
)
_INLINE = (
    "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup|"
    "time|tt|u|var|wbr"
)
_ATTRIBUTE = r"""\s++[\w:.@-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++)"""
# An HTML parser would take the <String> of List<String> for a tag. So a "<" counts as markup only
# if it opens a comment or an end tag, or a tag that is well known, has attributes or is closed.
_TAG = re.compile(
    rf"<(?:!--|!doctype|\?xml|/[a-z][\w:-]*+\s*+>|(?-i:{_BLOCKS}|{_INLINE})\s*+/?>"
    rf"|(?:br|hr|p|li)\s*+/?>(?<!<P>)|[a-z][\w:-]*+(?:\s++[\w-]++(?!\s*=))*+{_ATTRIBUTE})",
    re.IGNORECASE,
)
_OPENING = re.compile(r"<([a-zA-Z][\w:-]*+)?")
_CLOSING = re.compile(r"</([a-zA-Z][\w:-]*+)")
_BLOCK = re.compile(rf"</?(?:{_BLOCKS})\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(?=#?\w{1,31};)(?:amp;)*+(#?\w{1,31};)?")

_LINK_END = re.compile(
    r"[:@.](?=[\w/])(?:(?<=:)//|(?<=[\w.+-]@)[\w-]++\.(?=[a-zA-Z])|(?<=[wW]{3}\.)(?=\w)"
    r"|(?<=\w\.)(?:(?:com|org|edu|gov|co\.uk)\b|(?:net|io|de|fr|uk|ly|me|be|info)/))[!#-;=?-~]*+"
)
_LINK_START_REVERSED = re.compile(r"[A-Za-z0-9_.+:%-]*")
_LONGEST_LINK_START = 100


def without_markup(value: str) -> str:
    """The text of a value that may be HTML or plain."""
    if "<" not in value or not _TAG.search(value):
        return _ENTITY.sub(_unescape, value) if "&" in value else value
    from selectolax.lexbor import LexborHTMLParser

    closed = set(_CLOSING.findall(value))

    def mark(found: re.Match[str]) -> str:
        if not (found[1] in closed or _TAG.match(value, found.start())):
            return "&lt;" + found[0][1:]
        return BREAK + found[0] if _BLOCK.match(value, found.start()) else found[0]

    page = LexborHTMLParser(_OPENING.sub(mark, value).encode(errors="replace"))
    page.strip_tags(["script", "style", "template"])
    return _ENTITY.sub(_unescape, page.root.text()) if page.root else ""


def _unescape(entity: re.Match[str]) -> str:
    """Also undoes escaping that was done twice."""
    return html.unescape("&" + (entity[1] or "amp;"))


def links(text: str) -> Iterator[tuple[int, int]]:
    """Where links and e-mail addresses stand. Found by their punctuation, which is rare."""
    for found in _LINK_END.finditer(text):
        middle = found.start()
        before = _LINK_START_REVERSED.match(
            text[max(middle - _LONGEST_LINK_START, 0) : middle][::-1]
        )
        yield middle - (before.end() if before else 0), found.end()
