"""Learns a space from a collection."""

import logging
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from numbers import Integral

import numpy as np

from unbury.core.arrays import commonest
from unbury.core.bags import Bags
from unbury.core.hits.documents import checked_hits, read_pages, sources_of, stream_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, choose_fields
from unbury.core.reading import TextReader, Traits
from unbury.core.space.lsi import collection_svd, features, truncated_svd, with_mean_apart
from unbury.core.space.model import QuantisedMatrix, Space
from unbury.core.space.teaching import taught
from unbury.core.space.themes import learn_themes
from unbury.core.teaching.teachers import AUTO, DEFAULT_LANGUAGE, ModelChoice, Teacher, check_model
from unbury.core.text.collection import learn_vocabulary
from unbury.core.text.identify import is_mixed, main_language
from unbury.core.text.language import named
from unbury.core.threads import one_thread
from unbury.core.tuning import TUNING, Tuning
from unbury.errors import InputError
from unbury.limits import FIT_SAMPLE, MAX_DIMENSIONS
from unbury.settings import is_number

_MAX_TERMS = 30_000
UNTAUGHT_LANGUAGES = (
    "The documents are in several languages, so their topics will go by language. "
    "To group them by subject, name a multilingual model with --model (model=)."
)

log = logging.getLogger("unbury")


def fit(
    documents: Iterable[Hit],
    *,
    language: str | None = None,
    fields: Sequence[str] | None = None,
    dimensions: int = 256,
    model: ModelChoice = AUTO,
    vectors: str | None = None,
    warn: Callable[[str], object] = log.warning,
) -> Space:
    """Learn an LSI space from documents, or from a seeded sample if there are many.

    A small collection gives fewer dimensions than were asked for.

    model: the sentence encoder that teaches the space what words mean. "auto" is the default one,
        if the `model` extra is installed and the text is English. You can also give the name or
        folder of an ONNX model, a function from texts to rows, or None.
    vectors: the name of a field whose embeddings teach, in place of a model.
    warn: is called with each warning. By default they are logged.
    """
    if not is_number(dimensions, 1, MAX_DIMENSIONS, Integral):
        raise InputError(f"dimensions must be from 1 to {MAX_DIMENSIONS}, not {dimensions!r}.")
    if not isinstance(language, str | None):
        raise InputError(f"language must be a language's name, not {language!r}.")
    if not callable(warn):
        raise InputError(f"warn must be a function, not {warn!r}.")
    check_model(model)
    if vectors is not None and (not isinstance(vectors, str) or model not in (AUTO, None)):
        raise InputError("vectors must be the name of a field, and cannot go with a model.")
    language = language and named(language)
    sample = sample_of_documents(documents)
    pages = read_pages(sample, choose_fields(sources_of(sample), fields))
    texts = [text for page in pages for text in page.texts]
    embeddings = read_embeddings(sample, vectors)

    # Copies add nothing, but they are a sign of a log.
    position_of = {text: position for position, text in enumerate(texts)}
    distinct = [*position_of]
    reader = TextReader.fit(texts, learn_vocabulary(distinct, language or main_language(texts)))
    language = reader.vocabulary.language
    is_multilingual = bool(reader.traits.conventions.other_languages) and is_mixed(distinct)
    is_default_language = language == DEFAULT_LANGUAGE and not is_multilingual
    teacher = None if vectors else Teacher.chosen(model, is_default_language, warn)
    bags = Bags.of(reader.read_batches(distinct), to_learn=True)
    space = space_of(bags, language, reader.traits, dimensions, TUNING)
    space = replace(space, is_multilingual=is_multilingual)

    counts = bags.counts_of(space.terms)
    if teacher:
        embedded, embeddings = teacher.vectors(distinct, reader)
        return taught(space, teacher.name, counts[embedded], embeddings)
    if embeddings is not None:
        return taught(space, f"the field {vectors}", counts, embeddings[[*position_of.values()]])
    if is_multilingual:
        warn(UNTAUGHT_LANGUAGES)
    return space


def space_of(
    bags: Bags, language: str, traits: Traits, dimensions: int, tuning: Tuning, rough: bool = False
) -> Space:
    """Learns from documents that have been read. Only the stems that may be stored are terms.

    A `rough` space is quicker to fit, and serves where it is not kept.
    """
    bags = bags.without_copies()
    counts, df = bags.counts, bags.df.astype(np.int32)
    kept = commonest(df * bags.shared, 2, _MAX_TERMS)
    rows = {old: new for new, old in enumerate(kept.tolist())}
    with one_thread():
        matrix = features(counts[:, kept], df[kept])
        svd = truncated_svd if rough and matrix.count_nonzero() else collection_svd
        basis, values = svd(matrix, dimensions)
        basis = with_mean_apart(basis, matrix)
        themes = learn_themes(matrix, matrix @ basis[:, :-1], tuning)
    return Space(
        language=language,
        documents=counts.shape[0],
        terms=[bags.stems[old] for old in rows],
        forms={form: rows[old] for form, old in bags.forms.items() if old in rows},
        df=df[kept],
        singular_values=values.astype(np.float32),
        basis=QuantisedMatrix.of(basis),
        themes=QuantisedMatrix.of(themes),
        traits=traits.keeping(bags.forms),
    )


def sample_of_documents(documents: Iterable[Hit]) -> list[Hit]:
    stream, draw = stream_of(documents, "Documents"), random.Random(0).random
    sample = list(islice(stream, FIT_SAMPLE))
    for seen, document in enumerate(stream, FIT_SAMPLE + 1):
        if (slot := int(draw() * seen)) < FIT_SAMPLE:
            sample[slot] = document
    return checked_hits(sample)
