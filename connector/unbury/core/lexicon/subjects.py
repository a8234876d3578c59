"""The everyday subjects, such as sport or politics, that a word speaks for."""

import tomllib
from functools import lru_cache
from pathlib import Path

from unbury.core.lexicon.loops import Reach
from unbury.core.lexicon.wordnet import Lexicon, Sense, Vote
from unbury.core.tuning import Tuning

_LEAST_SHARE = 0.03  # of a word's uses, for a sense to vote
# For a topic whose label already says its subject, or that is about several of these.
WIDER = dict.fromkeys(("film", "music", "television"), "entertainment")


class Subjects:
    """The entries of subjects.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon, tuning: Tuning) -> None:
        self._lexicon, self._tuning = lexicon, tuning
        listed = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text("utf-8"))
        self.names = list(listed)
        anchors: dict[int, int] = {}
        for subject, entries in enumerate(listed.values()):
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                nouns = [n for n in lexicon.uses(word.lower()) if lexicon.part_of_speech(n) == "n"]
                anchors |= dict.fromkeys(nouns[int(nth or 1) - 1 :][:1], subject)
        self._reach = Reach(lexicon, anchors, tuning.subject_step)
        self.votes = lru_cache(50_000)(self._votes)

    def _votes(self, word: str, is_name: bool) -> tuple[Vote, ...]:
        """Each subject with the share of the word's uses that belong to it.

        WordNet's counts are old and few, so the root lets a rarer sense speak up. A name counts
        for little in a common sense: an Oracle is seldom a prophet.
        """
        lexicon, tuning = self._lexicon, self._tuning
        parts: dict[int, list[tuple[float, Sense]]] = {}
        for sense in lexicon.senses(word) if len(word) > 2 else ():
            if sense.share < _LEAST_SHARE:
                break
            for subject, nearness in self._reach.of(sense.synset, tuning.subject_steps).items():
                worth = tuning.subject_name if is_name and not lexicon.is_proper(sense) else 1.0
                parts.setdefault(subject, []).append((sense.share * nearness * worth, sense))
        return tuple(
            (subject, sum([share for share, _ in each]) ** 0.5, max(each)[1])
            for subject, each in parts.items()
        )


subjects = lru_cache(4)(Subjects)
