"""Turns hits into vectors whose products say how alike they are.

Words alone lose short texts, and LSI alone loses rare names, so a vector has both, and themes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, ranges, row_numbers, unit_rows, with_values
from unbury.core.listing import Listing
from unbury.core.lsi import truncated_svd
from unbury.core.themes import theme_shares

_LSI_WEIGHT = 4.5
_THEME_WEIGHT = 1.0
_OWN_LSI_WEIGHT = 1.0  # for a space fitted on the hits themselves
_OWN_DIMENSIONS = 12
_OWN_DOCUMENTS = 2000
_GIVEN_WEIGHT = 1.5
_CENTRING = 0.5  # the share of the hits' mean that is taken from themes and given vectors


@dataclass(frozen=True)
class Vectors:
    """A row for each hit, in two parts."""

    words: csr_array
    dense: Floats

    def among(self, hits: Ints) -> Floats:
        """The similarity of each of these hits to each other; 0 to itself."""
        bounds = self.words.indptr
        lengths = bounds.take(hits + 1) - bounds.take(hits)
        at = ranges(bounds.take(hits), lengths)
        terms = self.words.indices.take(at)
        shared = np.bincount(terms) >= 2
        column = np.where(shared, shared.cumsum(), 0)  # column 0 takes the other terms
        first_dense = np.count_nonzero(shared) + 1
        rows = np.zeros((len(hits), first_dense + self.dense.shape[1]), np.float32)
        rows[np.arange(len(hits)).repeat(lengths), column.take(terms)] = self.words.data.take(at)
        rows[:, 0] = 0
        rows[:, first_dense:] = self.dense.take(hits, axis=0)
        similarity: Floats = rows @ rows.T
        np.fill_diagonal(similarity, 0)
        return similarity

    def sums(self, weights: Floats) -> tuple[Floats, Floats]:
        """A sum of the hits' vectors for each column of weights."""
        return self.words.T @ weights, self.dense.T @ weights

    def times(self, sums: tuple[Floats, Floats]) -> Floats:
        """Each hit's similarity to each sum: linear in the hits, where `among` is quadratic."""
        products: Floats = self.words @ sums[0] + self.dense @ sums[1]
        return products

    def squares(self) -> Floats:
        """Each hit's similarity to itself."""
        squares: Floats = _squares(self.words) + np.einsum("ij,ij->i", self.dense, self.dense)
        return squares


@dataclass(frozen=True)
class Views:
    """Each hit as it is whatever list it is in."""

    words: csr_array
    latent: Floats
    themes: Floats
    given: Floats


def embed(listing: Listing) -> Vectors:
    seen = views(listing)
    return combine(seen, *bearings(seen, listing.distinct))


def views(listing: Listing, own_space: bool = True) -> Views:
    strengths, given = listing.strengths, listing.given
    rarity = listing.rarity * (listing.spread >= 2)
    apart = rarity.copy()  # what all hits were chosen by tells none apart
    if listing.short_query:
        apart[listing.query_terms] = 0
    latent = themes = nothing = np.zeros((strengths.shape[0], 0), np.float32)
    if space := listing.space:
        words, rows = _unit(strengths, apart * apart), listing.terms.row
        values = space.singular_values
        latent = space.basis.project(_unit(strengths, apart), rows)
        latent *= values * (_LSI_WEIGHT / values[1])
        latent[:, 0] = 0  # the first dimension only tells how ordinary a hit is
        themes = theme_shares(space.themes.project(_unit(strengths, rarity), rows))
    else:
        words = _unit(strengths, apart)
        if own_space:
            latent = _project_on_itself(words, listing.distinct)
    scale = 1 / np.sqrt(_squares(words) + np.einsum("ij,ij->i", latent, latent) + 1e-12)
    words.data *= scale.take(row_numbers(words))
    latent *= scale[:, None]
    return Views(words, latent, themes, nothing if given is None else unit_rows(given))


def bearings(seen: Views, hits: Ints) -> tuple[Floats, Floats, float]:
    """These hits' mean themes and mean given vector, and how much their themes should count.

    Where the query settles the theme, as in a corpus made of result lists, all hits have the same
    one, and the little that is left to differ is noise.
    """
    themes = seen.themes.take(hits, axis=0)
    mean = themes.mean(axis=0)
    variety = 1 - len(hits) * float(mean @ mean) / max(float(np.vdot(themes, themes)), 1e-12)
    return mean, seen.given.take(hits, axis=0).mean(axis=0), variety


def combine(seen: Views, mean_themes: Floats, mean_given: Floats, variety: float) -> Vectors:
    parts = [seen.latent, _centred(seen.themes, mean_themes, variety * _THEME_WEIGHT)]
    parts.append(_centred(seen.given, mean_given, _GIVEN_WEIGHT))
    return Vectors(seen.words, np.hstack(parts, dtype=np.float32))


def _project_on_itself(words: csr_array, distinct: Ints) -> Floats:
    sample = words[distinct[:: len(distinct) // _OWN_DOCUMENTS + 1]]
    basis, _ = truncated_svd(sample, min(_OWN_DIMENSIONS, len(distinct) // 4 + 1))
    latent: Floats = words @ basis * np.float32(_OWN_LSI_WEIGHT)
    return latent


def _centred(rows: Floats, mean: Floats, weight: float) -> Floats:
    """A row of zeros stays one, or hits of which nothing is known would be alike."""
    centred: Floats = rows - _CENTRING * mean
    centred *= (rows.any(axis=1) * np.float32(weight))[:, None]
    return centred


def _unit(strengths: csr_array, term_weights: Floats) -> csr_array:
    weighed = with_values(strengths, strengths.data * term_weights.take(strengths.indices))
    weighed.data /= np.sqrt(_squares(weighed) + 1e-12).take(row_numbers(weighed))
    return weighed


def _squares(matrix: csr_array) -> Floats:
    squares = np.bincount(row_numbers(matrix), matrix.data * matrix.data, matrix.shape[0])
    return squares.astype(np.float32)
