"""Joins what modularity cut apart. It cuts up any large group, even one of near-copies."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Flags, Floats, Ints, indicator
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.modularity import numbered
from unbury.core.tuning import SET_TUNING

WORDS = 300  # the weightiest of a group, which stand for all


@dataclass(frozen=True)
class Leaves:
    vectors: Vectors  # of the documents
    members: csr_array  # a row of weights for each leaf

    def related(self, links: csr_array) -> csr_array:
        """Drops the links between a small, isolated leaf and the leaves that are unlike it.

        Modularity would join a small group to whatever it touches, however unlike the two are.
        Small groups far from the rest all seem alike, so two of those must share words as well.
        """
        tuning, lengths = SET_TUNING, np.sqrt(self._products.diagonal())
        is_alike = self._products > tuning.related * np.outer(lengths, lengths)
        words = Vectors(self.vectors.words, []).mixed(self.members).pruned(WORDS).unit()
        degrees = links.sum(axis=1)
        is_isolated = links.diagonal() > tuning.isolated * degrees
        shares, (least, most) = degrees / degrees.sum(), tuning.small_leaf
        is_isolated &= (least < shares) & (shares < most)
        is_apart = np.logical_or.outer(is_isolated, is_isolated) & ~is_alike
        is_apart |= np.outer(is_isolated, is_isolated) & (words.dot(words) < tuning.related)
        return csr_array(links * ~is_apart)

    def joined_topics(self, topic_of: Ints) -> Ints:
        """Each leaf's topic, once the topics that point the same way are joined."""
        topic_of = self._with_copies_joined(indicator(topic_of, topic_of.max() + 1))[topic_of]
        kin = indicator(topic_of, topic_of.max() + 1)
        products, same = kin @ (kin @ self._products).T, self._same(SET_TUNING.same_topic)
        lengths = np.sqrt(products.diagonal())
        chains = _components(products > same * np.outer(lengths, lengths))
        return _merged(products, np.ones(len(chains)), chains, same, math.inf)[topic_of]

    def joined_leaves(self, topic_of: Ints, most: float) -> Ints:
        """What each leaf becomes, so that topics and sub-topics are no more than `most`."""
        same = self._same(SET_TUNING.same_leaf)
        return _merged(self._products, self.members.sum(axis=1), topic_of, same, most)

    def _with_copies_joined(self, kin: csr_array) -> Ints:
        """Joins a topic that is mostly copies of one text to the nearest, if that is near."""
        products = kin @ (kin @ self._products).T
        lengths = np.sqrt(products.diagonal())
        cohesion = lengths / (kin @ self.members @ np.sqrt(self.vectors.squares))
        cosines = products / np.outer(lengths, lengths) - np.eye(len(lengths))
        is_near = (cosines == cosines.max(axis=1, keepdims=True)) & (cosines > SET_TUNING.same_text)
        return _components(is_near & (cohesion > SET_TUNING.formulaic[1])[:, None])

    @cached_property
    def _products(self) -> Floats:
        sums = self.vectors.mixed(self.members).pruned(WORDS)
        return sums.dot(sums).astype(float)

    def _same(self, cosines: tuple[float, float]) -> float:
        """The cosine from which two groups are one, between these two.

        In formulaic text, documents are close to their leaf, and a greeting sets a group apart.
        """
        lengths = self.members @ np.sqrt(self.vectors.squares)
        cohesion = np.sqrt(self._products.diagonal()).sum() / lengths.sum()
        return float(np.interp(cohesion, SET_TUNING.formulaic, cosines))


def _components(linked: Flags) -> Ints:
    from scipy.sparse.csgraph import connected_components  # slow, and of no use in assigning

    return np.asarray(connected_components(csr_array(linked))[1])


def _merged(products: Floats, sizes: Floats, families: Ints, same: float, most: float) -> Ints:
    """Within families: merges groups with a cosine above `same`, and then by Ward's linkage.

    That goes on until the families, and the groups of those that have several, are `most`.
    """
    products, sizes, into = products.copy(), sizes.astype(float), np.arange(len(sizes))
    pairs = np.argwhere(np.triu(families[:, None] == families, 1))
    groups = np.bincount(families)
    while len(pairs):
        one, other = pairs.T
        lengths = np.sqrt(products.diagonal()) + 1e-12
        cosines = products[one, other] / (lengths[one] * lengths[other])
        if cosines.max() > same:
            kept, gone = pairs[cosines.argmax()]
        elif len(groups) + groups[groups > 1].sum() > most:
            kept, gone = pairs[((1 - cosines) / (1 / sizes[one] + 1 / sizes[other])).argmin()]
        else:
            break
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept] += sizes[gone]
        into[into == gone] = kept
        groups[families[kept]] -= 1
        pairs = pairs[(one != gone) & (other != gone)]
    return numbered(into)
