"""Finds the entries of users' synonyms in a result list, in whatever form the hits have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from unbury.core.arrays import Ints
from unbury.core.lexicon.synonyms import Rule, parse_synonyms
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import bare


@dataclass(frozen=True)
class Entry:
    """A word or phrase of the synonyms that the hits hold."""

    text: str
    terms: tuple[int, ...]
    content: list[int]  # those that are no stop word
    starts: Ints  # the token at which each occurrence begins
    synonyms: list[str]  # what its rules offer for it, found in the hits or not


@dataclass(frozen=True)
class _Rules:
    rules: list[Rule]
    stems: dict[str, tuple[str, ...]]  # of each entry
    by_stem: dict[str, list[int]]  # the rules with a source that starts with each stem


def own_ideas(terms: Terms, lines: Sequence[str]) -> list[list[Entry]]:
    """The entries in the hits, grouped by idea. Each group starts with its shortest entry."""
    known = _compiled(tuple(lines), terms.language)
    numbers = {stem: term for term, stem in enumerate(terms.stems_from(0))}
    found: dict[tuple[str, ...], Entry | None] = {}

    def entry_of(text: str) -> Entry | None:
        if (stems := known.stems[text]) not in found:
            found[stems] = _find(terms, text, tuple(numbers.get(stem, -1) for stem in stems))
        return found[stems]

    ideas: dict[tuple[str, ...], list[tuple[str, ...]]] = {}  # a group's entries share one list
    for number in sorted({n for stem in numbers for n in known.by_stem.get(stem, ())}):
        rule = known.rules[number]
        # "jaguar => cat, car" must not make one idea of cat and car, so one target is taken.
        targets = [text for text in rule.targets if text not in rule.sources]
        targets = [*filter(entry_of, targets), *targets][:1] or rule.targets
        for text in rule.sources:
            if entry := entry_of(text):
                stems = known.stems[text]
                entry.synonyms.extend(t for t in rule.targets if known.stems[t] != stems)
                kept = ideas.setdefault(stems, [stems])
                for target in map(known.stems.__getitem__, targets):
                    if (other := ideas.get(target, [target])) is not kept:
                        kept += other
                        ideas |= dict.fromkeys(other, kept)
    groups = (filter(None, map(found.get, idea)) for key, idea in ideas.items() if key == idea[0])
    return [sorted(group, key=lambda e: (len(e.terms), -len(e.starts))) for group in groups]


@lru_cache(8)
def _compiled(lines: tuple[str, ...], language: str) -> _Rules:
    rules = parse_synonyms(lines)
    texts = list(dict.fromkeys(text for rule in rules for text in rule.sources + rule.targets))
    entries = analyse(texts, bare(language))
    known = entries.stems_from(0)
    words: list[list[str]] = [[] for _ in texts]
    for entry, term in zip(entries.tokens.hit.tolist(), entries.term.tolist(), strict=True):
        words[entry].append(known[term])
    stems = {text: tuple(stems or [text]) for text, stems in zip(texts, words, strict=True)}
    by_stem: dict[str, list[int]] = {}
    for number, rule in enumerate(rules):
        for text in rule.sources:
            by_stem.setdefault(stems[text][0], []).append(number)
    return _Rules(rules, stems, by_stem)


def _find(terms: Terms, text: str, phrase: tuple[int, ...]) -> Entry | None:
    if min(phrase) < 0:
        return None
    starts = (terms.term[: len(terms.term) - len(phrase) + 1] == phrase[0]).nonzero()[0]
    for offset, term in enumerate(phrase[1:], 1):
        starts = starts[
            (terms.term[starts + offset] == term) & terms.tokens.joined[starts + offset]
        ]
    is_content = terms.content[starts[0] :][: len(phrase)] if len(starts) else ()
    content = list(compress(phrase, is_content))
    return Entry(text, phrase, content, starts, []) if content else None
