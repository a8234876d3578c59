"""Contextual Lingo: labels come first, and the hits are then assigned to them."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.analysis import AnalysedHits
from unbury.core.arrays import Flags, Floats, Ints, row_numbers
from unbury.core.groups import Group, Grouping, Name
from unbury.core.labels.rules import LabelRules
from unbury.core.lexicon.classes import SynonymClasses
from unbury.core.methods.lingo.content import Content, find_content
from unbury.core.methods.lingo.features import Candidates, Features, find_candidates, find_features
from unbury.core.similarity.loops import postings_of, products_with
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
    tried = _best_columns(matches.round(5), _LABELS_TRIED)
    shortlist, tried_rows = np.unique(tried, return_inverse=True)
    candidates = candidates.take(shortlist)

    content = find_content(candidates.vectors, features, tuning)
    scores = np.take_along_axis(matches, tried, 1) * content.qt_factor[tried_rows]
    groups = []
    chosen = _choose(candidates, content, tried_rows, scores, rules, settings.min_size, tuning)
    for row, score, name in chosen:
        members, core = content.hits_of(row)
        links = _links_used(classes, features, name, members) if settings.explain else []
        size = len({*analysed.original.take(members).tolist()})  # copies weigh as one
        groups.append(Group(members, core, score * size, name=name, links=links))
    return Grouping(sorted(groups, key=lambda group: -group.score))


def _best_columns(matches: Floats, most: int) -> Ints:
    """The columns of each row's highest values, best first. Those are overwritten."""
    rows, best = np.arange(len(matches)), []
    for _ in range(min(most, matches.shape[1])):  # for so few, quicker than any sort
        best.append(matches.argmax(axis=1))
        matches[rows, best[-1]] = -1
    return np.column_stack(best)


def _products(matrix: csr_array) -> Floats:
    """Of each row with each."""
    return products_with(matrix, postings_of(matrix, np.arange(matrix.shape[0])))


def _choose(
    candidates: Candidates,
    content: Content,
    tried_rows: Ints,
    scores: Floats,
    rules: LabelRules,
    min_size: int,
    tuning: Tuning,
) -> list[tuple[int, float, Name]]:
    """Gives each concept its best label, best first, and prunes those like one already given."""
    overlap = _products(content.members)
    sizes = overlap.diagonal().copy()
    overlap /= np.sqrt(np.outer(sizes, sizes)).clip(1)
    alike = np.maximum(overlap, _products(candidates.vectors)) > tuning.lingo_same_label
    literal = np.bincount(row_numbers(content.members), content.is_literal, len(sizes))
    free: Flags = (sizes.astype(np.intp) >= min_size) & (literal > 0)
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
