"""Finds copies, which must neither pass for a topic nor count as several documents."""

import numpy as np
from scipy.sparse import csr_array

from unbury.core.arrays import Floats, Ints, Keys
from unbury.core.text.keys import KeyTable, row_keys, scramble, summed_keys
from unbury.core.text.terms import Terms

_COMMON_WORDS = 6  # that a copy must have for each word that no other text has
FORM_VARIANTS = 3  # texts that differ in little but their numbers are a form, and no copies


def originals(terms: Terms, embeddings: Floats | None) -> Ints:
    """For each hit, the first with the same content words and embedding; -1 if it has neither."""
    keys = content_keys(terms.counts, terms.df)
    if embeddings is not None:
        keys += embeddings.view(np.uint32) @ scramble(np.arange(embeddings.shape[1]))
    return np.where(keys > 0, KeyTable(keys).first, -1)


def sources(content: Keys, wording: Keys) -> Ints:
    """For each text, the first that counts as the same document in deciding what may be stored.

    `content` is a hash of each text's content words, and `wording` of all its tokens.
    """
    copy_of, variant_of = KeyTable(content).first, KeyTable(wording).first
    variants = np.bincount(copy_of[np.unique(variant_of)], minlength=len(content))
    return np.where(variants[copy_of] >= FORM_VARIANTS, variant_of, copy_of)


def content_keys(counts: csr_array, df: Ints) -> Keys:
    """Hashes each row of a sparse matrix of terms. An empty row gives 0.

    A rare word that only one text has is ignored, so that a serial name hides no copy.
    """
    bounds, terms = np.asarray(counts.indptr, np.int32), np.asarray(counts.indices, np.int32)
    return row_keys(bounds, terms, df, _COMMON_WORDS)


def wording_keys(terms: Terms) -> Keys:
    """Hashes all the tokens of each text, stop words and numbers included."""
    return summed_keys(terms.tokens.key, terms.tokens.bounds)
