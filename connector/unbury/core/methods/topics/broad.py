"""Joins narrow groups into the few subjects or senses that people see."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, with_values
from unbury.core.methods.topics.linkage import membership
from unbury.core.tuning import Tuning


def broad_topics(
    similarity: Floats, words: csr_array, narrow: Ints, threshold: float, tuning: Tuning
) -> Ints:
    """Each narrow group's topic, by average linkage. `narrow` has each hit's group.

    A space finds unrelated senses alike, such as two bands of one name, so the groups must also
    share words about as much as any two hits of the list do.
    """
    members = membership(narrow)
    sizes, alike = members.sum(axis=0), members.T @ similarity @ members
    summed, held = members.T @ words, members.T @ with_values(words, np.sign(words.data))
    shared, whole = summed @ summed.T, np.bincount(words.indices, words.data)
    usual = (whole @ whole - words.data @ words.data) / len(narrow) ** 2
    topics, is_open = np.arange(len(sizes)), ~np.eye(len(sizes), dtype=bool)
    while True:
        pairs = sizes * sizes[:, None]
        able = is_open & (shared > tuning.broad_words * usual * pairs)
        gains = np.where(able, alike / pairs - threshold, 0)
        if gains.max(initial=0) <= 0:
            return np.unique(topics, return_inverse=True)[1]
        one, other = divmod(int(gains.argmax()), len(sizes))
        if _have_own_words(held[[one, other]], sizes[[one, other]], tuning):
            is_open[one, other] = is_open[other, one] = False
            continue
        for sums in (alike, alike.T, shared, shared.T, held, sizes):
            sums[one] += sums[other]
        is_open[other] = is_open[:, other] = False
        topics[topics == other] = one


def _have_own_words(held: Floats, sizes: Floats, tuning: Tuning) -> bool:
    """Whether each of two groups has a word that most of its hits hold and the other's lack."""
    shares = held / (sizes[:, None] + tuning.own_word_doubt)
    lead = shares[0] - shares[1]
    return bool(min(lead.max(), -lead.min()) > tuning.own_word_share)
