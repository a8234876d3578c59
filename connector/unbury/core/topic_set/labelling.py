"""Names topics and sub-topics with the label code of result lists, from some of their members."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from unbury.core.analysis import AnalysedHits, analyse_hits
from unbury.core.arrays import Flags, Ints
from unbury.core.groups import Name
from unbury.core.hits.documents import Texts
from unbury.core.labels.discretion import discreet_enrichments
from unbury.core.labels.enrich import enrich
from unbury.core.labels.rules import LabelRules
from unbury.core.labels.scoring import Candidates, find_candidates, name_groups
from unbury.core.topic_set.model import Model
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING, TUNING

_READ = 24  # members of each sub-topic
_READ_OF_TOPIC = 64
_BACKGROUND = 500  # other documents, which show what words are usual
_CHARS = 4_000_000  # read in all; long documents share them
_KEYWORDS = 6
_MOST_PARTS = 3  # of a label, between commas


@dataclass(frozen=True)
class Description:
    label: str
    keywords: list[str]
    synonyms: list[str]
    broader: str | None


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
    found = find_candidates(analysed, members, parents, rules)

    named: dict[int, Name] = {}
    families = {-1: rules}
    for number, parent in enumerate(parents):
        if parent not in families:
            families[parent] = rules.fork()
        if number in names:
            named[number] = Name(names[number], [], {})
        elif parent < 0 or parent in named:
            if name := _true_name(analysed, found, number, members[number], families[parent]):
                named[number] = name
            elif parent < 0 and len(model.encoder.mean_embedding):
                named[number] = Name(rules.take_placeholder(number + 1), [], {})
    extras = enrich(analysed, [members[n] for n in named], [*named.values()], model.settings)
    extras = discreet_enrichments(analysed.terms, extras)
    return {
        number: Description(
            name.label, _keywords(found, number, rules), extra.synonyms, extra.broader
        )
        for (number, name), extra in zip(named.items(), extras, strict=True)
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
    return analyse_hits(
        read, model.query, space, None, model.settings, TUNING, keep_boilerplate=True
    )


def _true_name(
    analysed: AnalysedHits, found: Candidates, number: int, members: Ints, rules: LabelRules
) -> Name | None:
    """The best phrase whose words most members hold, or else a few that cover most together."""
    phrases = np.array(found.ranked[number], np.intp)
    holds, scores = _holders(analysed, found, phrases, members), found.scores[phrases].clip(min=0)

    def first_free(order: Ints) -> tuple[Name, Flags] | None:
        for at in order.tolist():
            (name,) = name_groups(analysed, replace(found, ranked=[[phrases[at]]]), [0], rules)
            if name:
                return name, holds[at]
        return None

    is_fair = scores >= SET_TUNING.fair_label * scores.max(initial=0)
    is_true = holds.mean(axis=1) > SET_TUNING.true_label
    if not (first := first_free((~(is_true & is_fair)).argsort(kind="stable"))):
        return None
    parts, covered = [first], first[1]
    while covered.mean() <= SET_TUNING.true_label and len(parts) < _MOST_PARTS:
        gains = (holds & ~covered).sum(axis=1)
        order = (-gains * scores).argsort(kind="stable")
        if not (more := first_free(order[gains[order] >= 2])):
            break
        # "Connection reset" makes "Connection reset by peer" needless.
        parts = [*(part for part in parts if (part[1] & ~more[1]).any()), more]
        covered = covered | more[1]
    return replace(parts[0][0], label=", ".join(name.label for name, _ in parts))


def _holders(analysed: AnalysedHits, found: Candidates, phrases: Ints, members: Ints) -> Flags:
    """For each phrase, which members hold all its words."""
    first = found.phrases.first[found.phrases.bounds[phrases]]
    sizes = found.phrases.size[phrases]
    tokens = first[:, None] + np.minimum(np.arange(sizes.max(initial=1)), sizes[:, None] - 1)
    classes = analysed.classes.of_token[tokens]
    words, column = np.unique(classes, return_inverse=True)
    held = analysed.classes.counts[members][:, words].toarray().T[column] > 0
    is_free = ~analysed.terms.content[tokens] | analysed.in_query[classes]
    return np.asarray((held | is_free[:, :, None]).all(axis=1))


def _keywords(found: Candidates, number: int, rules: LabelRules) -> list[str]:
    """The best phrases that say something new, in the fewest words."""
    phrases = found.phrases
    ranked = [phrase for phrase in found.ranked[number] if found.scores[phrase] > 0]
    ranked.sort(key=lambda phrase: phrases.size[phrase] > 1)
    spellings = (rules.offer(phrases.occurrences(n), int(phrases.size[n])) for n in ranked)
    return list(dict.fromkeys(islice(filter(None, spellings), _KEYWORDS)))
