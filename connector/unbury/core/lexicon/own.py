"""Finds the entries of users' synonyms in a result list, in whatever form the hits have them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from unbury.core.arrays import Ints
from unbury.core.lexicon.synonyms import Rule, parse_synonyms
from unbury.core.text.matching import Concordance
from unbury.core.text.terms import Terms, analyse
from unbury.core.text.vocabulary import bare

Stems = tuple[str, ...]
_MOST_OFFERED = 32  # synonyms of one entry; a cluster shows fewer


@dataclass(frozen=True)
class Entry:
    """A word or phrase of the synonyms that the hits hold."""

    text: str
    terms: tuple[int, ...]
    content: list[int]  # those that are no stop word
    starts: Ints  # the token at which each occurrence begins
    synonyms: list[str]  # the first that its rules offer for it, found in the hits or not


@dataclass(frozen=True)
class _Rules:
    rules: list[Rule]
    stems: dict[str, Stems]  # of each entry
    by_stem: dict[str, list[int]]  # the rules with a source that starts with each stem


def own_classes(terms: Terms, lines: Sequence[str]) -> list[list[Entry]]:
    """The entries in the hits, grouped by class. Each class starts with its shortest entry."""
    known = _compiled(tuple(lines), terms.language)
    numbers = {stem: term for term, stem in enumerate(terms.stems_from(0))}
    numbered = sorted({n for stem in numbers for n in known.by_stem.get(stem, ())})
    if not numbered:
        return []
    concordance = Concordance(terms)
    found: dict[Stems, Entry | None] = {}

    def entry_of(text: str) -> Entry | None:
        if (stems := known.stems[text]) not in found:
            phrase = [numbers.get(stem, -1) for stem in stems]
            found[stems] = _entry(terms, concordance, text, phrase)
        return found[stems]

    classes: dict[Stems, list[Stems]] = {}  # a group's entries share one list
    for rule in map(known.rules.__getitem__, numbered):
        # "jaguar => cat, car" must not make one class of cat and car, so one target is taken.
        sources = set(rule.sources)
        targets = [text for text in rule.targets if text not in sources]
        targets = [*filter(entry_of, targets), *targets][:1] or rule.targets
        held = {known.stems[text]: entry for text in rule.sources if (entry := entry_of(text))}
        for stems, entry in held.items():
            offered = rule.targets[: _MOST_OFFERED - len(entry.synonyms)]
            entry.synonyms.extend(
                text
                for text in offered
                if known.stems[text] != stems and text not in entry.synonyms
            )
        if held:
            _join(classes, [*held, *map(known.stems.__getitem__, targets)])
    groups = (
        filter(None, map(found.get, entries))
        for key, entries in classes.items()
        if key == entries[0]
    )
    return [sorted(group, key=lambda e: (len(e.terms), -len(e.starts))) for group in groups]


def _join(classes: dict[Stems, list[Stems]], entries: list[Stems]) -> None:
    """The smaller group moves into the larger, so that a chain of rules stays cheap."""
    kept = classes.setdefault(entries[0], [entries[0]])
    for entry in entries:
        if (other := classes.get(entry, [entry])) is not kept:
            if len(other) > len(kept):
                kept, other = other, kept
            kept += other
            classes |= dict.fromkeys(other, kept)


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


def _entry(terms: Terms, concordance: Concordance, text: str, phrase: list[int]) -> Entry | None:
    if not len(starts := concordance.occurrences(phrase)):
        return None
    content = list(compress(phrase, terms.content[starts[0] :][: len(phrase)]))
    return Entry(text, tuple(phrase), content, starts, []) if content else None
