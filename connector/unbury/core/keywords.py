"""The words that are typical of each group and rare outside it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from unbury.core.arrays import Flags, Floats, Ints, best_in_each, spans
from unbury.core.label_rules import LabelRules
from unbury.core.lexicon.table import Lexicon
from unbury.core.listing import Listing

_KEPT, _BEST = 16, 5  # of each group
_BREADTH = 0.3  # of two such words, the one that the collection uses more names the subject
_WEAK = 0.15  # what is left of a weak word's score
_LARGE, _LAST_RESORT = 5, 1e-3  # a group this large is kept even if it shares weak words only
_NOT_NOUN = 0.3  # what a word loses by being no noun


@dataclass(frozen=True)
class Keywords:
    """Keywords go by number. Number 0 stands for every word that is none."""

    hits: Ints  # the members that were read
    owners: Ints  # the group of each
    columns: Ints  # each term's column in `numbers`
    numbers: Ints  # a row for each group
    scores: Floats
    holders: Ints  # among the members read
    is_best: Flags

    def number(self, groups: Ints, terms: Ints) -> Ints:
        cells: Ints = groups * self.numbers.shape[1] + self.columns.take(terms)
        return self.numbers.take(cells)


def find_keywords(
    listing: Listing, groups: Sequence[Ints], parents: Sequence[int], rules: LabelRules, most: int
) -> Keywords:
    sampled = [members[:: (len(members) - 1) // most + 1] for members in groups]
    sizes, read = np.array([[*map(len, groups)], [*map(len, sampled)]])
    hits, owners = np.concatenate(sampled), np.arange(len(groups)).repeat(read)
    usable = listing.terms.frequency >= 2
    usable[listing.query_terms] = False
    terms = np.append(0, usable.nonzero()[0])
    columns = usable.cumsum() * usable  # column 0 takes all other terms
    holders = _holders(listing, hits, owners * len(terms), columns, (len(groups), len(terms)))

    # Two hits at least: a label must give away no word of a single document.
    group, column = np.divmod((holders.ravel() >= 2).nonzero()[0], len(terms))
    term, parent = terms.take(column), np.array(parents).take(group)
    size, scale = sizes.take(group), sizes / read
    inside = holders[group, column] * scale.take(group)
    around = holders[parent, column] * scale.take(parent)
    around = np.where(parent < 0, listing.frequency.take(term), around)
    others = np.append(sizes, len(listing.distinct)).take(parent) - size
    share, elsewhere = inside / size, np.maximum(around - inside, 0) / np.maximum(others, 1)
    scores = np.maximum(share - elsewhere, 0)
    if listing.space:
        scores *= (listing.rarity.take(term) + 0.5) ** -_BREADTH

    kept = best_in_each(group, scores, _KEPT)
    group, column, term = group.take(kept), column.take(kept), term.take(kept)
    weak, nouns, _ = word_roles(listing, term, rules)
    scores = scores.take(kept) * np.where(weak, _WEAK * nouns**2, 1 - _NOT_NOUN * (1 - nouns))
    scores += (
        _LAST_RESORT * (sizes.take(group) >= _LARGE) * (holders[group, column] / read.take(group))
    )
    numbers = np.zeros(holders.shape, np.int32)
    numbers[group, column] = np.arange(1, len(kept) + 1)
    is_best = np.zeros(len(kept) + 1, bool)
    is_best[best_in_each(group, scores, _BEST) + 1] = True
    return Keywords(
        hits=hits,
        owners=owners,
        columns=columns,
        numbers=numbers,
        scores=np.append(0, scores),
        holders=np.append(1, holders[group, column]),
        is_best=is_best,
    )


def _holders(
    listing: Listing, hits: Ints, rows: Ints, columns: Ints, shape: tuple[int, int]
) -> Ints:
    """How many of each group's hits hold each term. `rows` are the hits' offsets in the result."""
    counts = listing.terms.counts
    at, lengths = spans(counts.indptr, hits)
    cells = rows.repeat(lengths) + columns.take(counts.indices.take(at))
    holders = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    holders[:, 0] = 0
    return holders


def word_roles(listing: Listing, terms: Ints, rules: LabelRules) -> tuple[Flags, Floats, Floats]:
    """Which terms are weak words, and the shares of their uses as nouns and as (ad)verbs."""
    weak = rules.weak(terms)
    if not (lexicon := listing.ideas.lexicon):
        return weak, 1.0 - weak, 1.0 * weak
    roles = listing.terms.apply(_roles(lexicon), terms, complex)
    roles[listing.ideas.is_name.take(terms) & ~weak] = 1
    roles = np.where(roles == -1, np.where(weak, 1j, 1), roles)
    return weak, roles.real, roles.imag


@lru_cache(4)
def _roles(lexicon: Lexicon) -> Callable[[str], complex]:
    """Both shares in one number, which numpy reads fastest; -1 for a word that WordNet lacks."""

    @lru_cache(50_000)
    def roles(word: str) -> complex:
        senses = lexicon.senses(word)
        shares = (
            sum(s.share for s in senses if s.part_of_speech in parts) for parts in ("n", "vr")
        )
        return complex(*shares) if senses else -1

    return roles
