"""Turns Carrot2's algorithm attributes into unbury's settings."""

from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from unbury.errors import InputError
from unbury.settings import Settings
from unbury.web.options import (
    MAX_ATTRIBUTES,
    MAX_DICTIONARIES,
    MAX_NAME_CHARS,
    check_limit,
    distinct_words,
)

# Attribute -> its setting, and the range that Carrot2 allows.
_NUMBERS = {
    "desiredClusterCount": ("top", 2, 100),
    "maxClusters": ("top", 1, None),
    "clusterCount": ("top", 2, None),
    "preprocessing.documentAssigner.minClusterSize": ("min_size", 1, 100),
    "minBaseClusterSize": ("min_size", 2, 20),
}
_FILTERS = {"dictionaries.wordFilters": "stop_words", "dictionaries.labelFilters": "banned_labels"}
# A request has keys of its own for the first two, and must not name a file of the server's.
_OWN = {setting.name for setting in fields(Settings)} - {"method", "language", "lexicon"}
_WORD_LISTS = ("synonyms", "stop_words", "banned_labels")
_DEEPEST = 5


def read_attributes(
    attributes: Mapping[str, Any], defaults: Settings
) -> tuple[dict[str, Any], list[str]]:
    """Returns the settings, and the names of the attributes that have no counterpart."""
    settings: dict[str, Any] = vars(defaults) | {"explain": True}
    added: dict[str, list[str]] = {name: [] for name in _WORD_LISTS}
    ignored = []
    for number, (name, value) in enumerate(_flat(attributes), 1):
        check_limit("attributes", number, MAX_ATTRIBUTES, "keys")
        if value is None:
            continue
        if name in _NUMBERS:
            setting, least, most = _NUMBERS[name]
            if type(value) is not int or value < least or (most and value > most):
                wanted = f"from {least} to {most}" if most else f"of {least} or more"
                raise InputError(f"{name} must be a whole number {wanted}, not {value!r}.")
            settings[setting] = max(value, 2) if setting == "min_size" else value
        elif name in _FILTERS:
            entries, unread = _filters(name, value)
            added[_FILTERS[name]] += entries
            ignored += unread
        elif name in _WORD_LISTS:
            Settings.of(**{name: value})
            added[name] += value
        elif name in _OWN:
            settings[name] = value
        else:
            ignored.append(name)
    for name, entries in added.items():
        settings[name] = [*settings[name], *distinct_words(name, entries)]
    if attributes:
        Settings.of(**settings)
    return settings, sorted(set(ignored))


def _flat(node: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    for key, value in node.items():
        name = ".".join((*path, key))
        check_limit("The name of an attribute", len(name), MAX_NAME_CHARS, "characters")
        known = name in _NUMBERS or name in _FILTERS or name in _OWN
        if isinstance(value, dict) and not known and len(path) < _DEEPEST:
            yield from _flat(value, (*path, key))
        else:
            yield name, value


def _filters(name: str, dictionaries: object) -> tuple[list[str], list[str]]:
    """Returns the plain entries of Carrot2 dictionaries, and the kinds of entry left unread."""
    malformed = InputError(f'{name} must be a list such as [{{"exact": ["word"]}}].')
    if not isinstance(dictionaries, list) or not all(isinstance(d, dict) for d in dictionaries):
        raise malformed
    check_limit(name, sum(map(len, dictionaries)), MAX_DICTIONARIES, "dictionaries")
    entries, unread = [], []
    for kind, listed in (item for dictionary in dictionaries for item in dictionary.items()):
        if kind not in ("exact", "glob"):
            unread.append(f"{name}.{kind}")
            continue
        if not isinstance(listed, list) or not all(isinstance(entry, str) for entry in listed):
            raise malformed
        for entry in listed:
            words = entry.strip("* ") if kind == "glob" else entry
            if kind == "glob" and set(words) & set("*+?{"):
                unread.append(f"{name}.glob")
            else:
                entries.append(words)
    return entries, unread
