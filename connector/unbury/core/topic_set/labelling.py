"""Names topics and sub-topics with the label code of result lists, from some of their members."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbury.core.analysis import AnalysedHits, analyse_hits
from unbury.core.arrays import Ints
from unbury.core.groups import Name
from unbury.core.hits.documents import Texts
from unbury.core.labels.choice import choices_among
from unbury.core.labels.coverage import holders
from unbury.core.labels.discretion import discreet_enrichments
from unbury.core.labels.enrich import enrich
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import find_candidates
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING, TUNING

_READ = 24  # members of each sub-topic
_READ_OF_TOPIC = 64
_BACKGROUND = 500  # other documents, which show what words are usual
_CHARS = 4_000_000  # read in all; long documents share them
_KEYWORDS = 6
# Only a sample is read, so a label needs a margin to be true of most members.
_TUNING = replace(TUNING, least_coverage=SET_TUNING.least_coverage)


@dataclass(frozen=True)
class Description:
    label: str
    keywords: list[str]
    synonyms: list[str]
    broader: str | None
    coverage: float  # among the members read


def describe(
    model: Model,
    sample: Sample,
    groups: Sequence[Ints],
    parents: Sequence[int],
    taken: Sequence[str],
    names: Mapping[int, str] = {},
) -> dict[int, Description]:
    """By number, the groups that can be named. Topics come first, and have the parent -1.

    No label is one of `taken`, a topic's or a sibling's. `names` are labels that stand already.
    """
    if not groups:
        return {}
    read = [
        _spread(members, _READ_OF_TOPIC if parent < 0 else _READ)
        for members, parent in zip(groups, parents, strict=True)
    ]
    documents = np.unique(
        np.concatenate([*read, _spread(np.arange(len(sample.hits)), _BACKGROUND)])
    )
    analysed = _analysed(model, sample, documents)
    members = [documents.searchsorted(each) for each in read]
    rules = LabelRules(analysed, model.settings.banned_labels, discreet=True)
    rules.reserve([*taken, *names.values()])
    choices = choices_among(analysed, find_candidates(analysed, members, parents, rules), rules)

    named: dict[int, Name] = {}
    families = {-1: rules}
    for number, parent in enumerate(parents):
        if parent not in families:
            families[parent] = rules.fork()
        if number in names:
            named[number] = Name(names[number], [], {})
        elif parent < 0 or parent in named:
            if name := choices[number].name(families[parent]):
                named[number] = name
            elif parent < 0 and len(model.encoder.mean_embedding):
                named[number] = Name(rules.take_placeholder(number + 1), [], {})
    extras = enrich(analysed, [members[n] for n in named], [*named.values()], model.settings)
    extras = discreet_enrichments(analysed.terms, extras)
    labels = [name.label for name in named.values()]
    holding = holders(analysed.classes, labels)
    return {
        number: Description(
            name.label,
            choices[number].keywords(_KEYWORDS),
            extra.synonyms,
            extra.broader,
            round(float(holds.take(members[number]).mean()), 3),
        )
        for (number, name), extra, holds in zip(named.items(), extras, holding, strict=True)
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
    return analyse_hits(read, model.query, space, None, model.settings, _TUNING, reader)
