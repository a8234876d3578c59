"""Contextual Lingo: labels come first, and the hits are then assigned to them."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, pattern_of, row_numbers, with_values
from unbury.core.groups import Group, Grouping, Name
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.methods.lingo.features import Candidates, Features, find_candidates, find_features
from unbury.core.space.lsi import truncated_svd
from unbury.core.tuning import Tuning
from unbury.settings import Settings

_SAMPLE_HITS, _SAMPLE_TOKENS = 2_000, 250_000  # that labels are induced from
_MOST_CONCEPTS = 200
_LABELS_TRIED = 5  # for each concept
_LINKS = 8


def lingo(analysed: AnalysedHits, rules: LabelRules, settings: Settings) -> Grouping:
    """The paper's phases from the second on; the first, preprocessing, is the hits' analysis."""
    classes, tuning, hits = analysed.classes, analysed.tuning, len(analysed.distinct)
    step = max(1, hits / _SAMPLE_HITS, len(classes.terms.term) / _SAMPLE_TOKENS)
    sample = analysed.distinct.take((np.arange(int(hits / step)) * step).astype(np.intp))
    features = find_features(analysed, rules, sample)
    candidates = find_candidates(classes, features, sample)

    wanted = round(tuning.lingo_concepts * settings.granularity * np.sqrt(hits))
    concepts, _ = truncated_svd(features.vectors[sample], min(max(wanted, 1), _MOST_CONCEPTS))
    matches = abs(candidates.vectors @ concepts).T
    if not matches.size:
        return Grouping([])
    tried = (-matches.round(5)).argsort(axis=1, kind="stable")[:, :_LABELS_TRIED]
    shortlist, tried_rows = np.unique(tried, return_inverse=True)
    candidates = candidates.take(shortlist)

    content, qt_factor = _content(candidates.vectors, features, tuning)
    scores = np.take_along_axis(matches, tried, 1) * qt_factor[tried_rows]
    groups = []
    chosen = _choose(candidates, content, tried_rows, scores, rules, settings.min_size, tuning)
    for row, score, name in chosen:
        span = slice(*content.indptr[row : row + 2])
        members = content.indices[span].astype(np.intp)
        core = members[content.data[span]]
        links = _links_used(classes, features, name, members) if settings.explain else []
        size = len({*analysed.original.take(members).tolist()})  # copies weigh as one
        groups.append(Group(members, core, score * size, name=name, links=links))
    return Grouping(sorted(groups, key=lambda group: -group.score))


def _content(labels: csr_array, features: Features, tuning: Tuning) -> tuple[csr_array, Floats]:
    """Each label's members, and its QTFactor. A member's cell is true if it needs no synonym.

    A member has enough of the label, and is near enough beside the label's best hit.
    """
    squares, cosines = labels * labels, labels @ features.vectors.T
    least = tuning.lingo_passing * cosines.max(axis=1).toarray().take(row_numbers(cosines))
    has_enough = squares @ pattern_of(features.strength).T >= tuning.lingo_held
    members = has_enough * with_values(cosines, cosines.data >= least)
    is_literal = members * (squares @ features.literal.T >= tuning.lingo_held)
    # Quantity times mean quality is the sum of the qualities.
    added = ((members != is_literal) * (squares @ features.strength.T)).sum(axis=1)
    votes = (pattern_of(members) + is_literal).sorted_indices()
    return with_values(votes, votes.data > 1), 1 + np.log1p(added)


def _choose(
    candidates: Candidates,
    content: csr_array,
    tried_rows: Ints,
    scores: Floats,
    rules: LabelRules,
    min_size: int,
    tuning: Tuning,
) -> list[tuple[int, float, Name]]:
    """Gives each concept its best label, best first, and prunes those like one already given."""
    overlap = (pattern_of(content) @ pattern_of(content).T).toarray()
    sizes = overlap.diagonal().copy()
    overlap /= np.sqrt(np.outer(sizes, sizes)).clip(1)
    cosines = (candidates.vectors @ candidates.vectors.T).toarray()
    alike = np.maximum(overlap, cosines) > tuning.lingo_same_label
    free: Flags = (sizes.astype(np.intp) >= min_size) & (content.sum(axis=1) > 0)
    # Of labels with much the same hits, the best is one that most of them have word for word.
    literal_share = np.array([*map(len, candidates.occurrences)]) / sizes.clip(1)
    typical = literal_share**tuning.lingo_literal_power
    chosen: dict[int, tuple[int, float, Name]] = {}
    for at in (-scores * typical[tried_rows]).round(5).argsort(None, "stable").tolist():
        concept = at // scores.shape[1]
        row, score = tried_rows.item(at), scores.item(at)
        if concept in chosen or not free[row] or score < 0.01:
            continue
        occurrences, size = candidates.occurrences[row], candidates.sizes[row]
        part = rules.speller.spell(occurrences, size, False)
        part = part or rules.speller.spell(occurrences, size, not rules.discreet)
        if part and rules.is_free(part):
            label = rules.take(part)
            rivals = zip(
                tried_rows[concept].tolist(), (scores[concept] / score).tolist(), strict=True
            )
            phrases = {label: 1.0}
            for rival, share in rivals:
                first, length = candidates.occurrences[rival], candidates.sizes[rival]
                if alike[row, rival] and (other := rules.speller.spell(first, length, False)):
                    phrases.setdefault(other.text, round(min(share, 1), 3))
            chosen[concept] = row, score, Name(label, part.terms, phrases)
            free &= ~alike[row]
    return list(chosen.values())


def _links_used(
    classes: SynonymClasses, features: Features, name: Name, members: Ints
) -> list[str]:
    """The WordNet links that lead from the members' words to the label's."""
    label = set(classes.of_term[name.terms].tolist())
    present = set(classes.of_term[classes.terms.counts[members].indices].tolist())
    used = (link.text for link in features.links if link.target in label and link.source in present)
    return list(dict.fromkeys(used))[:_LINKS]
