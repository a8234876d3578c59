"""Finds the text in JSON documents."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

from unbury.errors import InputError
from unbury.limits import MAX_DEPTH

Hit = Mapping[str, Any]  # a plain document, or an OpenSearch hit with its `_source`

_TITLES = ("title", "headline", "subject", "heading", "name")  # the likeliest first
_NAMED = {"product", "item", "article", "listing", "offer", "book", "movie", "film", "recipe"}
_NAMED |= {"event", "course", "project", "track", "song", "album", "game", "app", "display"}
_BYLINES = {"author", "creator", "user", "owner", "sender", "from", "to", "customer", "person"}
_BYLINES |= {"brand", "manufacturer", "vendor", "seller", "publisher", "category", "site"}
_BYLINES |= {"assignee", "reporter"}
_BESIDE_SOURCE = ("fields", "highlight")  # whole values are better than fragments
_TEXT = (str, list)
_METADATA = {"metadata", "meta"}
_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NOT_PROSE = {"id", "uuid", "guid", "sku", "url", "uri", "href", "link", "permalink", "email"}
_NOT_PROSE |= {"slug", "hash", "checksum", "vector", "embedding", "timestamp", "date"}
_NOT_PROSE |= {"path", "filepath", "filename", "mimetype", "directory", "etag"}
_DATA = re.compile(  # serialised JSON, a path or a file's name
    r"""\s*(?:\[\s*)?\{\s*["'}].*|\[\s*["'].*["']\s*\]|(?:\.{0,2}/|[A-Za-z]:\\|\\\\|(?!http)\w+://)"""
    r"\S.*[/\\.]\w+|(?:\S+ ){0,6}\S+\.(?:pdf|docx?|xlsx?|pptx?|txt|md|html?|csv|json|jpe?g|png)",
    re.DOTALL,
)
_CODE = re.compile(  # an ID, link, address or time
    r"[!-~]*?[\d/@_][!-~]*|(?=.*\d{4})(?:[\d\W]*+[^\W\d]{1,9}\b){0,3}[\d\W]*+|\d[\d:. TZ+-]*"
)
TAG_ARRAYS = ("ids", "labels", "subjects", "topics", "subtopics")
OWN_TAG = re.compile(r"\[[^\]]+\] ")  # how each tag that unbury writes starts


def source_of(hit: Hit) -> Hit:
    """Returns `_source`, with `fields` and `highlight` added and filling in for missing text."""
    source = hit.get("_source")
    if type(source) is dict and hit.keys().isdisjoint(_BESIDE_SOURCE):
        return source  # the usual case, which needs none of the slow checks below
    if source is None or not isinstance(source, Mapping):
        if "_id" not in hit:
            return hit
        source = hit
    for part in _BESIDE_SOURCE:
        if isinstance(beside := hit.get(part), Mapping):
            source = {part: beside, **source}
            for path, value in beside.items():
                if not _has_text(source, str(path)):
                    source[path] = value
    return source


def _has_text(source: Hit, path: str) -> bool:
    """Whether there is text at this path or, for a multi-field, at the field that it indexes."""
    parents = find(source, path.rpartition(".")[0])
    return any(values(source, path)) or any(isinstance(parent, str) for parent in parents)


def find(node: object, path: str, depth: int = 0) -> Iterator[object]:
    """What stands at a dotted path, through lists, objects and keys that hold dots."""
    _check_depth(depth)
    if isinstance(node, list | tuple):
        for item in node:
            yield from find(item, path, depth + 1)
    elif isinstance(node, Mapping):
        for key, child in node.items():
            if key == path:
                yield child
            elif path.startswith(f"{key}."):
                yield from find(child, path[len(f"{key}.") :], depth + 1)
            elif str(key).startswith(f"{path}."):
                yield child


def values(source: Hit, path: str) -> list[str]:
    """Every string at or below a path. Numbers, booleans and nulls are not text.

    Each is a plain `str`, since compiled code takes no subclass.
    """
    found = []
    for node in find(source, path):
        leaves = [node] if isinstance(node, str) else [leaf for _, leaf in _leaves(node)]
        found += [str.__str__(leaf) for leaf in leaves if isinstance(leaf, str)]
    return found


def choose_fields(sources: Sequence[Hit], named: Sequence[str] | None) -> list[str]:
    """The paths to read, a title first: those named, else title and text, else all prose."""
    if named := _checked(named):
        paths = [_present(sources, path) for path in named]
    elif _have_title_and_text(sources):
        paths = ["title", "text"]
    else:
        kinds = {leaf for source in sources for leaf in _prose(source)}
        has_prose = any(kind == "prose" for _, kind in kinds)
        paths = main_fields({path for path, kind in kinds if kind != "data" or not has_prose})
    return title_first(dict.fromkeys(paths))


def main_fields(paths: Collection[str]) -> list[str]:
    """Chooses the prose fields to read. Metadata describes a text's file, so it is skipped."""
    own = [path for path in paths if not _METADATA.intersection(path.lower().split(".")[:-1])]
    titles = [] if any(map(is_title, own)) else title_first(filter(is_title, sorted(paths)))[:1]
    return title_first(sorted(own + titles if own else paths))


def title_first(paths: Iterable[str]) -> list[str]:
    """Moves the likeliest title to the front, and bylines to the end."""
    paths = sorted(paths, key=is_byline)
    best = min(filter(is_title, paths), key=_title_rank, default=None)
    return sorted(paths, key=lambda path: path != best)


@lru_cache(1024)
def is_byline(path: str) -> bool:
    """Tells whether a field names a person, a maker or a category."""
    return not _BYLINES.isdisjoint(_name_words(path))


@lru_cache(1024)
def _title_rank(path: str) -> tuple[bool, int, int, int]:
    """The document's own title ranks before that of a part, such as `review.title`."""
    *owners, last = _name_words(path)
    is_of_part = bool(owners) and owners[-1] not in _NAMED
    return is_of_part, path.count("."), _TITLES.index(last), len(path)


def _checked(fields: Any) -> list[str]:
    if fields is None or isinstance(fields, str):
        return [str.__str__(fields)] if fields else []
    is_list = isinstance(fields, Collection) and getattr(fields, "shape", None) != ()
    if not is_list or not all(isinstance(path, str) for path in fields):
        raise InputError(f"fields must be a list of field names, not {fields!r}.")
    return list(map(str.__str__, fields))


def _have_title_and_text(sources: Sequence[Hit]) -> bool:
    """Most have `text`, or there is nothing else to read."""
    if set().union(*sources) <= {"id", "score", "title", "text"}:
        return True
    texts = [source.get("text") for source in sources]
    return 2 * len([text for text in texts if isinstance(text, _TEXT) and text]) > len(sources)


@lru_cache(1024)
def is_title(path: str) -> bool:
    """`article.title` and `product_name` are titles, but not `author.name` or `file_name`."""
    *owners, last = _name_words(path) or [""]
    if last == "name":
        return not owners or owners[-1] in _NAMED
    return last in _TITLES and _BYLINES.isdisjoint(owners)


def _name_words(path: str) -> list[str]:
    """Splits a name into words, and drops a suffix such as those of `title_en` and `name_t`."""
    words = [word.lower() for word in _NAME_PARTS.findall(path)]
    is_marked = len(words) > 1 and words[-2] in _TITLES and words[-1] != "id"
    return words[:-1] if is_marked and (len(words[-1]) <= 2 or words[-1] == "txt") else words


def field_names(sources: Sequence[Hit]) -> list[str]:
    return sorted({name for source in sources for name, _ in _leaves(source)})


def _present(sources: Sequence[Hit], path: str) -> str:
    """The path itself or, for a multi-field such as `title.english`, the field it indexes."""
    parent = path.rpartition(".")[0]
    if not sources or any(True for source in sources for _ in find(source, path)):
        return path
    if any(name == parent and isinstance(v, str) for s in sources for name, v in _leaves(s)):
        return parent
    there = field_names(sources)
    raise InputError(
        f"No document has the field {path!r}. Their fields are: {', '.join(there[:50]) or 'none'}."
    )


def _prose(source: Hit) -> Iterator[tuple[str, Literal["prose", "word", "data"]]]:
    """Yields each path that may hold prose, and what it holds. "data" is a program's output."""
    for path, leaf in _leaves(source):
        if not isinstance(leaf, str) or _CODE.fullmatch(leaf[:200]):
            continue
        is_own_tag = OWN_TAG.match(leaf) and "." in path and path.split(".")[-1] in TAG_ARRAYS
        part, _, rest = path.partition(".")
        is_repeat = part in _BESIDE_SOURCE and _has_text(source, rest)
        if is_own_tag or is_repeat or not (may_be_prose(path) or _is_mail(path, leaf)):
            continue
        if _DATA.fullmatch(leaf[:200]):
            yield path, "data"
        else:
            yield path, "word" if leaf.isascii() and " " not in leaf else "prose"


def _is_mail(path: str, text: str) -> bool:
    """A field called `email` holds either addresses or a message."""
    return path.lower().endswith("email") and text.count(" ") >= 4 * (1 + text.count("@"))


@lru_cache(1024)
def may_be_prose(path: str) -> bool:
    words = _name_words(path) or [""]
    is_private = path.startswith("_") or "._" in path
    is_of_file = words[-2:] in (["file", "name"], ["file", "type"], ["content", "type"])
    return not (is_private or is_of_file or words[-1].removesuffix("s") in _NOT_PROSE)


def _leaves(node: object, path: str = "", depth: int = 0) -> Iterator[tuple[str, object]]:
    _check_depth(depth)
    if isinstance(node, Mapping):
        for key, child in node.items():
            yield from _leaves(child, f"{path}.{key}" if path else str(key), depth + 1)
    elif isinstance(node, list | tuple):
        for item in node:
            yield from _leaves(item, path, depth + 1)
    else:
        yield path, node


def _check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"A document is nested more than {MAX_DEPTH} levels deep.")
