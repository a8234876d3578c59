"""The everyday subjects, such as sport or politics, that a word speaks for."""

import tomllib
from functools import lru_cache, partial
from pathlib import Path

from unbury.core.lexicon.loops import Reach
from unbury.core.lexicon.wordnet import Lexicon, Sense, Vote

_LEAST_SHARE = 0.03  # of a word's uses, for a sense to vote
_STEPS, _STEP = 2, 0.5  # from a sense to a subject's noun, and what each leaves of the vote
_NAME = 0.1  # what is left of a name's vote in a common sense: an Oracle is seldom a prophet


class Subjects:
    """The entries of subjects.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.nouns = lexicon, dict[str, list[str]]()
        listed = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text("utf-8"))
        self.parts: dict[str, list[str]] = listed.pop("wider")
        anchors: dict[int, int] = {}
        for subject, (name, entries) in enumerate(listed.items()):
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                nouns = [n for n in lexicon.uses(word.lower()) if lexicon.part_of_speech(n) == "n"]
                anchors |= dict.fromkeys(nouns[int(nth or 1) - 1 :][:1], subject)
                self.nouns.setdefault(name, [name]).append(word)
        self.wider = {part: name for name, parts in self.parts.items() for part in parts}
        self._reach = Reach(lexicon, anchors, _STEP)
        self.votes = lru_cache(50_000)(partial(self._votes, list(listed)))
        # Words alone cannot tell a subject from its own branches.
        broad = [self.wider[name] if self.wider.get(name) in listed else name for name in listed]
        self.broad_votes = lru_cache(50_000)(partial(self._votes, broad))

    def _votes(self, names: list[str], word: str, is_name: bool) -> tuple[Vote, ...]:
        """WordNet's counts are old and few, so the root of a share lets a rarer sense speak up."""
        parts: dict[str, list[tuple[float, Sense]]] = {}
        for sense in self._lexicon.senses(word) if len(word) > 2 else ():
            if sense.share < _LEAST_SHARE:
                break
            for subject, nearness in self._reach.of(sense.synset, _STEPS).items():
                worth = _NAME if is_name and not self._lexicon.is_proper(sense) else 1.0
                parts.setdefault(names[subject], []).append((sense.share * nearness * worth, sense))
        return tuple(
            (subject, sum([share for share, _ in each]) ** 0.5, max(each)[1])
            for subject, each in parts.items()
        )


subjects = lru_cache(4)(Subjects)
