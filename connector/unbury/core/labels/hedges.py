"""Whether an English clause, given as its folded words, stops short of stating a fact."""

import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_ASKING, _SUPPOSING, _UNFULFILLED, _BEFORE_NOUN = (
    frozenset(_LISTS[name].split())
    for name in ("asking", "supposing", "unfulfilled", "before_noun")
)


def is_hedged(words: list[str], place: int, is_denied: bool) -> bool:
    """About the word at this place."""
    before, after = words[:place], words[place + 1 :]
    # "Does it work" asks, and "does not work" tells.
    asks = words[0] in _ASKING and words[1:2] not in (["not"], ["t"])
    if asks or not _SUPPOSING.isdisjoint(before):
        return True
    if is_denied:
        return not _BEFORE_NOUN.isdisjoint(before[-2:])
    return "to" in before[-2:] or not _UNFULFILLED.isdisjoint(before + after)
