"""Names templates by their own words, and their sub-topics by their codes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from unbury.core.logs.lines import VARIABLE, is_trouble
from unbury.core.logs.templates import Code, Log, Template
from unbury.core.text.matching import phrase_stems
from unbury.core.text.stop_words import listed, stop_words

GAP = "…"
_WORDS, _SLACK = 10, 3  # of a label, and more if those end it or tell two apart
_AROUND = 3  # words shown on either side of one that reports trouble
_NEGATIONS = listed("negations")
_PLAIN_JOINT = re.compile(r"[,:;.]? ?| - | ?= ?")


class TemplateLabels:
    """Hands out labels: none twice, and none with a banned phrase."""

    def __init__(
        self, log: Log, language: str, banned: Sequence[str], taken: Iterable[str] = ()
    ) -> None:
        self._log, self._language = log, language
        self._banned = [stems for ban in banned if (stems := phrase_stems(ban, language))]
        self._stops = stop_words(language) - _NEGATIONS
        self._taken = {label.casefold() for label in taken}

    def of_templates(self, templates: Sequence[Template]) -> list[str | None]:
        """Labels each template. One that has only banned words gets None."""
        words = [tuple(self._words(template)) for template in templates]
        starts = Counter(each[:size] for each in words for size in range(_WORDS, len(each) + 1))
        return [self._take(self._shortened(each, starts)) for each in words]

    def _shortened(self, words: tuple[str, ...], starts: Counter[tuple[str, ...]]) -> str:
        """Keeps a long label's start, the part that makes it unique, and its word of trouble."""
        if len(words) <= _WORDS + _SLACK:
            return "".join(words)
        plain = [word.strip(" ,.:;=").lower() for word in words]
        size = next((n for n in range(_WORDS, len(words)) if starts[words[:n]] == 1), len(words))
        is_short = size <= _WORDS + _SLACK
        shown = {n for n in range(size) if is_short or min(n, size - 1 - n) < _WORDS // 2}
        bad = [n for n, word in enumerate(plain) if is_trouble(word) or word in _NEGATIONS]
        if bad and shown.isdisjoint(bad):
            shown.update(range(bad[0] - _AROUND, min(bad[0] + _AROUND + 1, len(words))))
        kept = sorted(shown)
        while len(words) > len(kept) > 1 and plain[kept[-1]] in self._stops and kept[-1] not in bad:
            kept.pop()
        return "".join(words[n] if not n or n - 1 in shown else f" {GAP} {words[n]}" for n in kept)

    def of_code(self, code: Code, topic: str) -> str | None:
        """Another topic may have the same code, and then the label says which."""
        label = "".join(self._allowed(f"{code.place[0]} {code.value}".split(" "), " ")).strip()
        if code.value not in label:
            return None
        return self._take(f"{label} ({topic})" if label.casefold() in self._taken else label)

    def _take(self, label: str) -> str | None:
        label = re.sub(rf"{GAP}(?:[ ,:;.]*{GAP})+", GAP, " ".join(label.split()))
        label = unique = re.sub(rf"^(?:[{GAP} ,:;.]|-(?!\d))+", "", label).rstrip(f"{GAP} ,:;.-")
        number = 1
        while unique.casefold() in self._taken:
            unique = f"{label} ({(number := number + 1)})"
        if label:
            self._taken.add(unique.casefold())
        return unique or None

    def _words(self, template: Template) -> list[str]:
        """Lists the fixed words, and a code that all lines have, each after its punctuation."""
        line, codes = self._log.lines[template.members[0]], template.codes
        is_shared = codes and not template.parts
        fixed = [word for word in template.shape if word != VARIABLE]
        words, end = list[str](), 0
        for piece in line.pieces:
            text, joint = line.text[piece.start : piece.end], line.text[end : piece.start]
            if fixed and piece.word == fixed[0]:
                del fixed[0]
            elif not (is_shared and text == codes[0].value):
                text = GAP
            if not _PLAIN_JOINT.fullmatch(joint) or GAP in (text, "".join(words[-1:])[-1:]):
                joint = " "
            if text != GAP or (words and not words[-1].endswith(GAP)):
                words.append(joint + text)
            end = piece.end
        return self._allowed(words)

    def _allowed(self, words: list[str], joint: str = "") -> list[str]:
        if not self._banned:
            return [joint + word for word in words]
        stems = (phrase_stems(word, self._language) for word in words)
        flat = [(stem, number) for number, each in enumerate(stems) for stem in each]
        hidden = {
            number
            for phrase in self._banned
            for at in range(len(flat))
            if [stem for stem, _ in flat[at : at + len(phrase)]] == phrase
            for _, number in flat[at : at + len(phrase)]
        }
        return [f" {GAP}" if n in hidden else joint + word for n, word in enumerate(words)]
