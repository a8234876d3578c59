"""The everyday subjects, such as sport or politics, that a word speaks for."""

import tomllib
from functools import lru_cache
from pathlib import Path

from unbury.core.lexicon.wordnet import Lexicon
from unbury.core.tuning import Tuning

# For a topic whose label already says its subject.
WIDER = dict.fromkeys(("film", "music", "television"), "entertainment")


class Subjects:
    """The entries of subjects.toml that a lexicon has."""

    def __init__(self, lexicon: Lexicon, tuning: Tuning) -> None:
        self._lexicon, self._tuning = lexicon, tuning
        listed = tomllib.loads(Path(__file__).with_name("subjects.toml").read_text("utf-8"))
        self._anchors: dict[int, str] = {}  # by synset
        for subject, entries in listed.items():
            for entry in map(str.strip, entries.split(",")):
                word, _, nth = entry.partition("/")
                senses = lexicon.uses(word.lower())
                nouns = [n for n in senses if lexicon.synset(n).part_of_speech == "n"]
                self._anchors |= dict.fromkeys(nouns[int(nth or 1) - 1 :][:1], subject)
        self._reach = lru_cache(50_000)(self._reached)
        self.votes = lru_cache(50_000)(self._votes)

    def _votes(self, word: str, is_name: bool) -> list[tuple[str, float]]:
        """Each subject with the share of the word's uses that belong to it.

        WordNet's counts are old and few, so the root lets a rarer sense speak up. A name counts
        for little in a common sense: an Oracle is seldom a prophet.
        """
        lexicon, tuning = self._lexicon, self._tuning
        shares: dict[str, float] = {}
        for sense in lexicon.senses(word) if len(word) > 2 else ():
            if sense.share >= tuning.subject_sense_share:
                worth = tuning.subject_name if is_name and not lexicon.is_proper(sense) else 1
                for subject, nearness in self._reach(sense.synset, tuning.subject_steps).items():
                    shares[subject] = shares.get(subject, 0) + sense.share * nearness * worth
        return [(subject, share**0.5) for subject, share in shares.items()]

    def _reached(self, synset: int, steps: int) -> dict[str, float]:
        """Through the nearest hypernym that has one, or else by derivation and topic."""
        lexicon = self._lexicon
        for above, distance in lexicon.ancestors(synset).items():
            if subject := self._anchors.get(above):
                return {subject: 1.0 if distance <= 2 else self._tuning.subject_step}
        reached: dict[str, float] = {}
        entry = lexicon.synset(synset)
        for other in (*entry.related, *entry.hypernyms) if steps else ():
            for subject, nearness in self._reach(other, steps - 1).items():
                reached[subject] = max(
                    reached.get(subject, 0), nearness * self._tuning.subject_step
                )
        return reached


subjects = lru_cache(4)(Subjects)
