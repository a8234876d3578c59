"""Builds queries from data. No word or ID is ever parsed as syntax."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

Json = dict[str, Any]
Rules = list[list[list[str]]]  # a document meets a rule if it has a word of each of its lists

# Compiled only when met, as that takes milliseconds.
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\ud7ff\U00020000-\U0003ffff]"
_MOST_FIELDS = 8  # each word is a clause in each field, and a server takes 1,024
_FEW_OTHERS = 2  # hits beside the members that any filter may select


@dataclass(frozen=True)
class SearchFields:
    """Where an index keeps the words of the hits, for the clusters' filters."""

    by_nest: Mapping[str, Sequence[str]]  # the path of a nested type, or "" -> fields to search
    dependable: bool = True  # they find every word that was read; if not, all members go by ID
    phrases: bool = True  # they index positions, which a phrase query needs

    @classmethod
    def guessed(cls, paths: Sequence[str]) -> Self:
        """Without a mapping. A dotted path may be nested, and a plain match would then miss it."""
        return cls({"": paths}, dependable=not any("." in path for path in paths))

    def shortened(self) -> "SearchFields":
        pairs = [(nest, field) for nest, fields in self.by_nest.items() for field in fields]
        kept: dict[str, list[str]] = {}
        for nest, field in pairs[:_MOST_FIELDS]:
            kept.setdefault(nest, []).append(field)
        return SearchFields(kept, self.dependable and 0 < len(pairs) <= _MOST_FIELDS, self.phrases)

    def filter(self, levels: Sequence[Rules], members: list[Json]) -> Json:
        """Selects these members, and documents that meet a rule of each level.

        A topic has one level. A sub-topic has its topic's too, so that it selects a part of that.
        """
        if not all(levels):
            return any_of(members)
        words = [[all_of([*map(self._any_word, rule)]) for rule in rules] for rules in levels]
        return any_of((words[0] if len(words) == 1 else [all_of([*map(any_of, words)])]) + members)

    def _any_word(self, choices: Sequence[str]) -> Json:
        """What an analyzer may cut into several tokens must stand as a phrase."""
        words, phrases = choices, []
        if _is_several_tokens("".join(choices)):
            phrases = [text for text in choices if _is_several_tokens(text)]
            words = [text for text in choices if text not in phrases]
        clauses = []
        for nest, fields in self.by_nest.items():
            matches = [word_match(" ".join(words), fields)] if words else []
            for phrase in phrases:
                how = {"type": "phrase"} if self.phrases else {"operator": "and"}
                matches.append(word_match(phrase, fields, **how))
            query = any_of(matches)
            if nest:
                query = {"nested": {"path": nest, "query": query, "ignore_unmapped": True}}
            clauses.append(query)
        return any_of(clauses)


def _is_several_tokens(text: str) -> bool:
    """Several words, or a script that is written without spaces."""
    is_word = text.replace("_", "a").isalnum()
    return not is_word or not (text.isascii() or re.search(_UNSPACED, text) is None)


def word_match(text: str, fields: Sequence[str], **how: str) -> Json:
    return {"multi_match": {"query": text, "fields": [*fields], "lenient": True, **how}}


def any_of(queries: Sequence[Json]) -> Json:
    if len(queries) > 1:
        return {"bool": {"should": [*queries]}}
    return queries[0] if queries else {"match_none": {}}


def all_of(queries: Sequence[Json]) -> Json:
    return queries[0] if len(queries) == 1 else {"bool": {"filter": [*queries]}}


def by_id(documents: Iterable[tuple[str | None, str]], name_indices: bool = True) -> list[Json]:
    """A query for each index among these pairs of an index and an ID. None is any index."""
    by_index: dict[str | None, list[str]] = {}
    for index, id_ in documents:
        by_index.setdefault(index if name_indices else None, []).append(id_)
    return [
        all_of([{"term": {"_index": index}}, with_ids(ids)]) if index else with_ids(ids)
        for index, ids in by_index.items()
    ]


def with_ids(ids: Iterable[str]) -> Json:
    return {"ids": {"values": [*ids]}}


def matches_in(query: Json) -> Iterator[Json]:
    """The body of each `multi_match` in a query that this module built."""
    if "multi_match" in query:
        yield query["multi_match"]
    elif "nested" in query:
        yield from matches_in(query["nested"]["query"])
    for clauses in query.get("bool", {}).values():
        for clause in clauses:
            yield from matches_in(clause)


def word_clauses(query: Json) -> list[Json]:
    """The alternatives in a cluster's filter that ask for words. The others list IDs."""
    return [each for each in query.get("bool", {}).get("should", [query]) if any(matches_in(each))]


def takes_too_many(others: int, members: int, hits: int) -> bool:
    """Whether a filter fails by selecting this many of a list's hits that are no members."""
    return others > max(min(members, (hits - members) / 2), _FEW_OTHERS)
