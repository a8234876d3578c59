"""Tells text from what surrounds it: HTML, entities, links, addresses and terminal colours."""

import html
import re
from collections import Counter
from collections.abc import Iterator

BREAK = "\x1e"  # stands between two values or blocks, so that no phrase spans them

_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|div|dl|dt|"
    "figcaption|figure|footer|form|h[1-6]|head|header|hr|html|img|input|label|li|link|main|meta|"
    "nav|ol|option|p|picture|pre|section|source|summary|table|tbody|td|tfoot|th|thead|tr|ul|video"
)
_INLINE = (
    "a|abbr|b|big|cite|code|del|em|font|i|ins|kbd|mark|q|s|samp|small|span|strike|strong|sub|sup|"
    "tt|u|wbr"
)
_CODE = ("script", "style")
_UNREAD = ("template", "nav", "footer")
# An HTML parser would take the <String> of List<String> for a tag, and all that follows <script>
# for code. So a tag that is never closed is markup only if it matches this.
_TAG = re.compile(
    r"<(?:!--|!doctype|\?xml|/[a-z][\w:-]*+\s*+>|(?:br|hr|p|li|td|tr)\s*+/?>"
    rf"|(?<!\w<)(?:{_BLOCKS}|{_INLINE})\s*+/?>"
    rf"|(?:{_BLOCKS}|{_INLINE})\s++[\w-]++=[^<>]*+>"
    r"""|[a-z][\w:-]*+(?:\s++[\w-]++(?!\s*+=))*+\s++[\w:.@-]++\s*+=\s*+["'][^<>]*+(?:>|$))""",
    re.IGNORECASE,
)
_CUT_TAG = re.compile(r"""[^<>]{0,300}(?:[\w;]"|='[^<>']*')>""")  # as a highlight may start
_TAG_START = re.compile(r"<(?:(/?)([a-zA-Z][\w:-]*+))?")
_BLOCK = re.compile(rf"</?(?:{_BLOCKS}|title)\b", re.IGNORECASE)
_EMPHASIS = re.compile(r"</?(?:b|em|i|mark|span|strong|sub|sup)(?:\s[^<>]{0,200})?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?=#?\w{1,31};)(?:amp;)*+(#?\w{1,31};)?")

_SPACED = "\u00c0-\u0dff"  # scripts in which a blank ends a link
_LINK_END = re.compile(
    r"[:@.](?:(?<=:)//|(?<=[\w.+-]@)[\w-]++\.(?=[a-zA-Z])|(?<=[wW]{3}\.)(?=\w)"
    r"|(?<=\w\.)(?:(?:com|org|edu|gov|co\.uk)\b|(?:net|info|dev|app|(?!js|py)[a-z]{2})/))"
    rf"(?:(?<=/)\w++|[!#-;=?-~{_SPACED}])*+"
)
_LINK_START_REVERSED = re.compile(f"[A-Za-z0-9_.+:%{_SPACED}-]*")
_LONGEST_LINK_START = 100
_HARDWARE_ADDRESS = re.compile(
    r"(?<=[\da-f]{2})(?:::?[\da-f]{1,4}\b){3,}", re.IGNORECASE
)  # IPv6 too
_UUID_END = re.compile(r"-(?<=[\da-fA-F]{8}-)(?:[\da-fA-F]{4}-){3}[\da-fA-F]{12}")  # a fast start
_BY_FIRST_CHARACTER = {
    "]": re.compile(r"\]\([^\s()]*+\)"),  # a Markdown link's target
    "\x1b": re.compile(r"\x1b\[[\d;?]*+[a-zA-Z]"),
}


def without_markup(value: str) -> str:
    """The text of a value that may be HTML, escaped HTML or plain."""
    text = _unescaped(_without_tags(value))
    return _without_tags(text) if "lt;" in value and "</code>" not in value else text


def without_emphasis(title: str) -> str:
    """A title as it is shown. Any other tag in one is more likely its subject than its markup."""
    return _unescaped(_EMPHASIS.sub("", title) if "</" in title else title)


def _unescaped(text: str) -> str:
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda entity: html.unescape("&" + (entity[1] or "amp;")), text)


def _without_tags(value: str) -> str:
    if ('">' in value or "'>" in value) and (cut := _CUT_TAG.match(value)):
        value = value[cut.end() :]
    if "<" not in value or not _TAG.search(value):
        return value
    from selectolax.lexbor import LexborHTMLParser

    page = LexborHTMLParser(_flattened(value).encode(errors="replace"))
    page.strip_tags([*_CODE, "marquee"])
    return page.root.text() if page.root else ""


def _flattened(value: str) -> str:
    """The same text in HTML that has no elements but those to leave out.

    A parser takes quadratic time over elements that are nested deeply or have many attributes. So
    each tag becomes a stray end tag, which it reads and drops. What is to be left out becomes a
    marquee, since the parser's searches through the open elements stop at one.
    """
    tags = Counter(_TAG_START.findall(value))

    def stand_in(closing: str, name: str) -> str:
        if not name:  # a comment or a declaration
            return "<"
        gap, kind = BREAK if _BLOCK.match(f"<{name}") else "", name.lower()
        if kind in _UNREAD and tags["", name] <= tags["/", name]:  # else it would hide the rest
            kind = "marquee"
        elif kind not in _CODE:
            return f"{gap}</x"
        return f"{gap}</{kind}" if closing else f"{gap}<{kind}></x"

    stand_ins = {f"<{closing}{name}": stand_in(closing, name) for closing, name in tags}
    closed = {f"<{name}" for closing, name in tags if closing}

    def flat(found: re.Match[str]) -> str:
        if (start := found[0]) in closed or _TAG.match(value, found.start()):
            return stand_ins[start]
        return "&lt;" + start[1:]

    return _TAG_START.sub(flat, value)


def non_text(text: str, marks: list[int]) -> Iterator[tuple[int, int]]:
    """Where links, addresses, UUIDs and colour codes stand.

    `marks` are the positions of the points, colons and at signs that no blank follows.
    """
    end = 0
    for middle in marks:
        if middle < end:
            continue
        if not (found := _LINK_END.match(text, middle) or _HARDWARE_ADDRESS.match(text, middle)):
            continue
        end = found.end()
        before = text[max(middle - _LONGEST_LINK_START, 0) : middle]
        start = _LINK_START_REVERSED.match(before[::-1])
        yield middle - (start.end() if start else 0), end
    yield from ((found.start() - 8, found.end()) for found in _UUID_END.finditer(text))
    for character, pattern in _BY_FIRST_CHARACTER.items():
        if character in text:
            yield from (found.span() for found in pattern.finditer(text))
