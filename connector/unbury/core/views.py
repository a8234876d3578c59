"""Turns hits into vectors whose products say how alike they are.

Words alone lose short texts, and LSI alone loses rare names, so a vector has both, and themes.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, row_numbers, unit_rows, with_values
from unbury.core.listing import Listing
from unbury.core.space.lsi import truncated_svd
from unbury.core.space.themes import theme_shares
from unbury.core.vectors import Vectors

_LSI_WEIGHT = 3.5
_THEME_WEIGHT = 1.15
_SMALL_TO_LARGE = math.log(200), math.log(1000)  # documents
_OWN_LSI_WEIGHT = 2.0  # for a space fitted on the hits themselves
_OWN_DIMENSIONS = 6, 24
_LONG_TEXT = 80  # terms
_OWN_DOCUMENTS = 2000
_GIVEN_WEIGHT = 1.2
_CENTRING = 0.5  # the share of the hits' mean that is taken from given vectors


@dataclass(frozen=True)
class Views:
    """Each hit as it is whatever list it is in. A view that is missing has no columns."""

    words: csr_array
    latent: Floats
    stress: Floats  # what each dimension of `latent` was multiplied by
    themes: Floats
    given: Floats

    def bearings(self, hits: Ints) -> tuple[float, Floats]:
        """How much these hits' themes differ, from 0 to 1, and the mean of their given vectors.

        Where the query settles the theme, as in a corpus made of result lists, all hits have the
        same one, and the little that is left to differ is noise.
        """
        share = np.zeros(len(self.themes), np.float32)
        share[hits] = 1 / len(hits)
        mean, squares = share @ self.themes, share @ np.einsum("ij,ij->i", self.themes, self.themes)
        return max(1 - float(mean @ mean / (squares + 1e-12)), 0), share @ self.given

    def combined(self, variety: float, mean_given: Floats) -> Vectors:
        # A row of zeros stays one, or hits without a vector would be alike.
        given = (self.given - _CENTRING * mean_given) * self.given.any(axis=1, keepdims=True)
        reach = math.sqrt(max(1 - float(mean_given @ mean_given), 0.02))  # some models' is small
        parts = (
            self.latent,
            self.themes * (_THEME_WEIGHT * variety**0.5),
            given * (_GIVEN_WEIGHT / reach),
        )
        return Vectors(self.words, [part for part in parts if part.shape[1]])


def views(listing: Listing, own_space: bool = True) -> Views:
    """`own_space` fits a small space on the hits if they came without one."""
    counts, given = listing.terms.counts, listing.given
    rarity = listing.rarity * (listing.spread >= 2)
    apart = rarity.copy()  # what all hits were chosen by tells none apart
    if listing.short_query:
        apart[listing.query_terms] = 0
    hits, hit = counts.shape[0], row_numbers(counts)

    def squares(values: Floats) -> Floats:
        return np.bincount(hit, values * values, hits).astype(np.float32) + 1e-12

    logs = 1 + np.log(counts.data)

    def unit(term_weights: Floats) -> Floats:
        values: Floats = logs * term_weights.take(counts.indices)
        return values / np.sqrt(squares(values)).take(hit)

    latent = themes = nothing = np.zeros((hits, 0), np.float32)
    if space := listing.space:
        # In a small collection, as among the hits alone, rare words, fine dimensions and themes
        # are mostly noise.
        trust = float(np.interp(math.log(space.documents), _SMALL_TO_LARGE, (0, 1)))
        words, rows = unit(apart ** (0.5 + 1.5 * trust)), listing.terms.row
        latent = space.basis.project(counts, unit(apart), rows)
        latent[:, -1] = 0  # how ordinary a hit is
        stress = np.append(
            _LSI_WEIGHT * _relative(space.singular_values) ** (3 - 2 * trust), np.float32(1)
        )
        if trust:
            themes = theme_shares(space.themes.project(counts, unit(rarity), rows), trust)
    else:
        # Among the hits alone a topic's own words are common, so idf helps only in long texts.
        words = unit(apart ** min(math.sqrt(counts.nnz / hits / _LONG_TEXT) + 0.01, 1))
        stress = np.zeros(0, np.float32)
        if own_space:
            latent, values = _project_on_itself(with_values(counts, words), listing.distinct)
            stress = _OWN_LSI_WEIGHT * _relative(values) ** 2
    latent *= stress
    scale = 1 / np.sqrt(squares(words) + np.einsum("ij,ij->i", latent, latent))
    latent *= scale[:, None]
    scaled = with_values(counts, words * scale.take(hit))
    return Views(scaled, latent, stress, themes, nothing if given is None else unit_rows(given))


def _project_on_itself(words: csr_array, distinct: Ints) -> tuple[Floats, Floats]:
    """The hits in a small space of their own, and its singular values."""
    sample = words[distinct[:: len(distinct) // _OWN_DOCUMENTS + 1]]
    dimensions = int(np.clip(math.sqrt(len(distinct) / 3) + 1, *_OWN_DIMENSIONS))
    basis, values = truncated_svd(sample, dimensions)
    return words @ basis, values


def _relative(singular_values: Floats) -> Floats:
    """To the second, since the first often stands far above the rest."""
    relative: Floats = singular_values / singular_values[:2].min(initial=np.inf)
    return relative.clip(max=1)
