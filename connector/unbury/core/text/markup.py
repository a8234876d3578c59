"""Tells text from what surrounds it: HTML and its entities."""

import html
import re
from collections import Counter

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
    r"<(?=[!?/a-z])(?:!--|!doctype|\?xml|/[a-z][\w:-]*+\s*+>|(?:br|hr|p|li|td|tr)\s*+/?>"
    rf"|(?<!\w<)(?:{_BLOCKS}|{_INLINE})\s*+/?>"
    rf"|(?:{_BLOCKS}|{_INLINE})\s++[\w-]++=[^<>]*+>"
    r"""|[a-z][\w:-]*+(?:\s++[\w-]++(?!\s*+=))*+\s++[\w:.@-]++\s*+=\s*+["'][^<>]*+(?:>|$))""",
    re.IGNORECASE,
)
_CUT_TAG = re.compile(r"""[^<>]{0,300}(?:[\w;]"|='[^<>']*')>""")  # as a highlight may start
_TAG_START = re.compile(r"<(?:(/?)([a-zA-Z][\w:-]*+))?")
_CODE_END = re.compile(rf"</({'|'.join(_CODE)})", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<[^<>]*/>")
_BLOCK = re.compile(rf"</?(?:{_BLOCKS}|title)\b", re.IGNORECASE)
_EMPHASIS = re.compile(r"</?(?:b|em|i|mark|span|strong|sub|sup)(?:\s[^<>]{0,200})?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(?=#?\w{1,31};)(?:amp;)*+(#?\w{1,31};)?")


def without_markup(value: str) -> str:
    """The text of a value that may be HTML, escaped HTML or plain."""
    text = _unescaped(_without_tags(value) if ">" in value or "<" in value else value)
    was_escaped = text is not value and "lt;" in value and "</code>" not in value
    return _without_tags(text) if was_escaped else text


def without_emphasis(title: str) -> str:
    """A title as it is shown. Any other tag in one is more likely its subject than its markup."""
    return _unescaped(_EMPHASIS.sub("", title) if "</" in title else title)


def _unescaped(text: str) -> str:
    if "&" not in text or ";" not in text:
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
    last_end = {f"<{found[1].lower()}": found.start() for found in _CODE_END.finditer(value)}
    last_comment_end, last_tag_end = value.rfind("-->"), value.rfind(">")

    def flat(found: re.Match[str]) -> str:
        """What is never ended does not start, as it would hide the rest."""
        start, at = found[0], found.start()
        if start not in closed and not _TAG.match(value, at):
            return "&lt;" + start[1:]
        if start == "<":
            end = last_comment_end if value.startswith("<!--", at) else last_tag_end
            return "<" if at < end else "&lt;"
        if start[1:].lower() in _CODE and (
            last_end.get(start.lower(), 0) <= at or _SELF_CLOSED.match(value, at)
        ):
            return "</x"
        return stand_ins[start]

    return _TAG_START.sub(flat, value)
