"""Names topics and sub-topics by handing their members to the namer of result lists."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.analysis import AnalysedHits, analyse_hits
from unbury.core.arrays import Ints
from unbury.core.groups import Group
from unbury.core.hits.documents import Texts
from unbury.core.labels.meaning import Judge
from unbury.core.labels.namer import name_tree
from unbury.core.labels.rules import LabelRules
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import TUNING

_WORDS = 600_000  # content words; with more in all, an even share of each group's members is read
_LEAST_READ, _LEAST_READ_OF_TOPIC = 24, 64  # members
_BACKGROUND = 500  # other documents, which show what words are usual
_CHARS = 8_000_000  # read in all; long documents share them
_KEYWORDS = 6
# A set has the members to tell what a phrase means, so one phrase names it, even if few hold it.
_BY_MEANING = replace(
    TUNING,
    label_sample=255,
    anchor_keywords=10,
    nearness_weight=9.0,
    keyword_weight=0.25,
    truth_power=1.2,
    literal_power=1.1,
    going_on_loss=0.9,
    title_gain=0.1,
    candidates=150,
    one_word=0.66,
    exclusive_power=2.0,
    fragment_loss=0.95,
    lone_loss=0.8,
    verb_loss=0.05,
    stop_word=0.85,
    long_phrase=0.7,
    enough_coverage=(),
    plural_share=0.15,
    least_part_share=0.07,
)


@dataclass(frozen=True)
class Description:
    label: str
    keywords: list[str]
    synonyms: list[str]
    broader: str | None
    coverage: float


def describe(
    model: Model,
    sample: Sample,
    groups: Sequence[Group],
    taken: Sequence[str],
    judge: Judge | None = None,
) -> dict[int, Description]:
    """By number, the groups of the tree that can be named. One that has a name keeps it.

    No label is one of `taken`, a topic's or a sibling's.
    """
    if not groups:
        return {}
    share = min(_WORDS / max(sample.bags.counts.sum(), 1), 1)
    least = [_LEAST_READ_OF_TOPIC if group.parent < 0 else _LEAST_READ for group in groups]
    read = [
        _spread(group.members, max(int(share * len(group.members)), fewest))
        for group, fewest in zip(groups, least, strict=True)
    ]
    background = _spread(np.arange(len(sample.hits)), _BACKGROUND)
    documents = np.unique(np.concatenate([*read, background]))
    analysed = _analysed(model, sample, documents)
    rules = LabelRules(analysed, model.settings.banned_labels, discreet=True)
    rules.reserve([*taken, *(group.name.label for group in groups if group.name)])
    tree = [
        group._replace(members=members, core=members[:2])
        for group, members in zip(groups, map(documents.searchsorted, read), strict=True)
    ]
    has_vectors = len(model.encoder.mean_embedding) > 0
    named = name_tree(
        analysed, rules, tree, model.settings, is_set=True, keep_unnamed=has_vectors, judge=judge
    )
    return {
        number: Description(
            node.name.label,
            node.choice.best_words(_KEYWORDS),
            node.extra.synonyms,
            node.extra.broader,
            round(node.coverage, 3),
        )
        for number, node in named.items()
    }


def _spread(members: Ints, most: int) -> Ints:
    return members[np.linspace(0, len(members) - 1, min(most, len(members))).astype(np.intp)]


def _analysed(model: Model, sample: Sample, documents: Ints) -> AnalysedHits:
    room, texts, titles = _CHARS // len(documents), [], []
    for page in model.reader.pages([sample.hits[n] for n in documents]):
        # Cutting at a blank leaves no half word, which would pass for a whole one.
        texts += [
            t if len(t) <= room else t[:room].rpartition(" ")[0] or t[:room] for t in page.texts
        ]
        titles += page.title_lengths
    read, space = Texts(texts, titles, 0), model.reader.space
    reader = model.reader.text_reader
    tuning = _BY_MEANING if space.meanings and space.dimensions > 1 else TUNING
    return analyse_hits(read, model.query, space, None, model.settings, tuning, reader)
