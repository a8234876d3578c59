"""Contextual Lingo: labels come first, and the hits are then assigned to them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints, row_numbers, with_values
from unbury.core.label_rules import LabelRules
from unbury.core.lexicon.ideas import Ideas
from unbury.core.listing import Listing
from unbury.core.methods.groups import Group, Grouping, Name
from unbury.core.methods.lingo_features import Candidates, Features, find_candidates, find_features
from unbury.core.space.lsi import truncated_svd
from unbury.settings import Settings

_SAMPLE_HITS, _SAMPLE_TOKENS = 2_000, 250_000  # that labels are induced from
_CONCEPTS = 2  # times the root of the number of hits
_MOST_CONCEPTS = 200
_TRIED = 5  # labels for each concept
_SAME_LABEL = 0.6  # the cosine of two labels, or of their members, at which one is pruned
_HELD = 0.4  # of a label's squared length, that a member must hold
_PASSING = 0.1  # a hit with less than this share of the best cosine only mentions the label
_TYPICAL = 0.35  # the power of the share of members that have the label word for word
_LINKS = 8


@dataclass(frozen=True)
class _Content:
    """The hits of each label: a row for each label, a column for each hit."""

    members: csr_array  # 1 for each
    literal: csr_array  # the members that need no synonym
    qt_factor: Floats


def lingo(listing: Listing, rules: LabelRules, settings: Settings) -> Grouping:
    """The paper's phases from the second on; the first, preprocessing, made the listing."""
    ideas, hits = listing.ideas, len(listing.distinct)
    step = max(1, hits / _SAMPLE_HITS, len(ideas.terms.term) / _SAMPLE_TOKENS)
    sample = listing.distinct.take((np.arange(int(hits / step)) * step).astype(np.intp))
    features = find_features(ideas, listing.query_terms, rules, sample)
    candidates = find_candidates(ideas, features, sample)

    wanted = round(_CONCEPTS * settings.granularity * np.sqrt(hits))
    concepts, _ = truncated_svd(features.vectors[sample], min(max(wanted, 1), _MOST_CONCEPTS))
    matches = abs(candidates.vectors @ concepts).T
    if not matches.size:
        return Grouping([])
    tried = (-matches.round(5)).argsort(kind="stable")[:, :_TRIED]
    shortlist, places = np.unique(tried, return_inverse=True)
    candidates = candidates.take(shortlist)

    content = _assign(candidates.vectors, features)
    scores = np.take_along_axis(matches, tried, 1) * content.qt_factor[places]
    groups = []
    for place, score, name in _choose(candidates, content, places, scores, rules, settings):
        members, core = (_row(matrix, place) for matrix in (content.members, content.literal))
        links = _links_used(ideas, features, name, members) if settings.explain else []
        size = len(np.unique(listing.original.take(members)))  # copies weigh as one
        groups.append(Group(members, core, score * size, name=name, links=links))
    return Grouping(sorted(groups, key=lambda group: -group.score))


def _assign(labels: csr_array, features: Features) -> _Content:
    """The vector space model, with each label as a query; and what synonyms added to each."""
    squares = with_values(labels, labels.data**2)
    cosines = (labels @ features.vectors.T).tocsr()
    best = cosines.max(axis=1).toarray().ravel()
    near = with_values(cosines, cosines.data >= _PASSING * best.take(row_numbers(cosines)))
    members = (near * (squares @ features.strength.sign().T >= _HELD)).astype(np.float32)
    literal = members * (squares @ features.literal.T >= _HELD)
    # Quantity times mean quality is the sum of the qualities.
    reached = ((members - literal) * (squares @ features.strength.T)).sum(axis=1)
    return _Content(members.tocsr(), literal.tocsr(), 1 + np.log1p(reached))


def _choose(
    candidates: Candidates,
    content: _Content,
    places: Ints,
    scores: Floats,
    rules: LabelRules,
    settings: Settings,
) -> list[tuple[int, float, Name]]:
    """Gives each concept its best label, best first, and prunes those like one already given."""
    sizes = content.members.sum(axis=1)
    overlap = (content.members @ content.members.T).toarray()
    overlap /= np.sqrt(np.outer(sizes, sizes)).clip(1)
    alike = np.maximum(overlap, (candidates.vectors @ candidates.vectors.T).toarray()) > _SAME_LABEL
    free: Flags = (sizes >= settings.min_size) & (content.literal.sum(axis=1) > 0)
    # Of labels with much the same hits, the best is one that most of them have word for word.
    typical = (np.array([*map(len, candidates.occurrences)]) / sizes.clip(1)) ** _TYPICAL
    chosen: dict[int, tuple[int, float, Name]] = {}
    for at in (-scores * typical[places]).round(5).argsort(None, "stable").tolist():
        concept, nth = divmod(at, scores.shape[1])
        place, score = int(places[concept, nth]), float(scores[concept, nth])
        if concept in chosen or not free[place] or score < 0.01:
            continue
        occurrences, size = candidates.occurrences[place], candidates.sizes[place]
        if label := rules.take(occurrences, size):
            rivals = zip(places[concept].tolist(), (scores[concept] / score).tolist(), strict=True)
            phrases = {label: 1.0}
            for rival, share in rivals:
                first, length = candidates.occurrences[rival], candidates.sizes[rival]
                if alike[place, rival] and (text := rules.offer(first, length)):
                    phrases.setdefault(text, round(min(share, 1), 3))
            terms = rules.content_terms(int(occurrences[0]), size)
            chosen[concept] = place, score, Name(label, terms, phrases)
            free &= ~alike[place]
    return list(chosen.values())


def _row(matrix: csr_array, row: int) -> Ints:
    return np.sort(matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]]).astype(np.intp)


def _links_used(ideas: Ideas, features: Features, name: Name, members: Ints) -> list[str]:
    """The WordNet links that lead from the members' words to the label's."""
    label = set(ideas.of_term[name.terms].tolist())
    held = set(ideas.of_term[ideas.terms.counts[members].indices].tolist())
    used = (link.text for link in features.links if link.target in label and link.source in held)
    return list(dict.fromkeys(used))[:_LINKS]
