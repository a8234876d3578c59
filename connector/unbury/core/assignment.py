"""Assigns further documents to the clusters found on a sample, a page at a time."""

import io
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from unbury.core.analysis import AnalysedHits, analyse_hits
from unbury.core.arrays import Floats
from unbury.core.hits.documents import checked_hits, read_paths, sources_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, choose_fields, find
from unbury.core.methods.topics.algorithm import sample_of
from unbury.core.methods.topics.linkage import group_thresholds, strongest
from unbury.core.methods.topics.thresholds import granularity_z, thresholds
from unbury.core.similarity.views import ListStatistics, views_of
from unbury.core.space.model import Space
from unbury.core.threads import one_thread
from unbury.core.tuning import TUNING
from unbury.errors import InputError
from unbury.results import Result
from unbury.settings import Settings

FORMAT_VERSION = 1
_HEIGHT = 0.75  # higher than for a hit of the list: these may be on topics that the sample missed
_MOST_TERMS = 4000  # the weightiest in any cluster; the space speaks for the rest


@dataclass(frozen=True)
class _Reading:
    """How the sample was read, so that every page is read alike."""

    paths: list[str]
    query: str
    stop_words: list[str]
    vector_field: str | None
    new_stems: dict[str, int]  # that the space lacks -> how many hits of the sample held them

    def analyse(self, hits: Sequence[Hit], space: Space, width: int | None = None) -> AnalysedHits:
        sources, given = sources_of(hits), None
        if field := self.vector_field:
            if width and all(value is None for source in sources for value in find(source, field)):
                given = np.zeros((len(hits), width), np.float32)
            else:
                given = read_embeddings(hits, field)
        settings = Settings(wordnet=False, stop_words=self.stop_words)
        texts = read_paths(sources, self.paths)
        return analyse_hits(
            texts, self.query, space, given, settings, TUNING, keep_boilerplate=True
        )


@dataclass(frozen=True, eq=False)
class Assigner:
    """The clusters' summed vectors. It holds no word that only one document has."""

    reading: _Reading
    stems: list[str]  # a row of word_sums for each
    variety: float
    word_sums: Floats
    dense_sums: Floats
    sizes: Floats
    bars: Floats  # the mean similarity that each cluster asks for
    mean_given: Floats

    @classmethod
    def learn(
        cls,
        hits: Iterable[Hit],
        result: Result,
        *,
        query: str = "",
        space: Space,
        fields: Sequence[str] | None = None,
        vectors: ArrayLike | str | None = None,
        **options: Any,
    ) -> Self:
        """From the hits that gave this result, and the arguments that they were clustered with."""
        settings, hits = Settings.of(**options), checked_hits(hits)
        paths = choose_fields(sources_of(hits), fields)
        field = vectors if isinstance(vectors, str) else None
        reading = _Reading(paths, query, list(settings.stop_words), field, {})
        analysed = reading.analyse(hits, space)
        if not len(analysed.distinct):
            return cls(reading, [], 0, *np.zeros((5, 0), np.float32))
        members = np.zeros((len(hits), len(result.clusters)), np.float32)
        for number, cluster in enumerate(result.clusters):
            originals = analysed.original[np.array(cluster.ranks) - 1]
            members[originals[originals >= 0], number] = 1
        with one_thread():
            seen = views_of(analysed, own_space=False)
            statistics = seen.statistics(analysed.distinct)
            points = seen.combined(statistics, TUNING)
            word_sums, *dense_sums = sums = points.sums(members)
            sizes = np.maximum(members.sum(axis=0), 1)
            closeness = points.times(sums) - points.squares[:, None] * members
            block, _ = points.block(sample_of(analysed.distinct, TUNING))
            z = _HEIGHT + granularity_z(settings.granularity, TUNING)
            (bar,) = thresholds(block.similarity(), [z], TUNING)
        means = closeness / np.maximum(sizes - members, 1)

        weights = word_sums.max(axis=1, initial=0) * (analysed.list_df >= 2)
        kept = (-weights).argsort(kind="stable")[: min(np.count_nonzero(weights), _MOST_TERMS)]
        stems = analysed.terms.stems_from(0)
        counts = zip(stems, analysed.list_df.tolist(), strict=True)
        new_stems = {stem: n for stem, n in list(counts)[analysed.known :] if n >= 2}
        return cls(
            reading=replace(reading, new_stems=new_stems),
            stems=[stems[term] for term in kept],
            variety=statistics.theme_variety,
            word_sums=word_sums[kept],
            dense_sums=np.vstack([word_sums[:0], *dense_sums]),
            sizes=sizes,
            bars=group_thresholds(means, members, sizes, bar, TUNING),
            mean_given=statistics.mean_embedding,
        )

    def assign(self, hits: Iterable[Hit], space: Space) -> list[int]:
        """For each hit, the number of its cluster in the result, or -1 if it fits none."""
        hits = checked_hits(hits)
        if not hits or not len(self.bars):
            return [-1] * len(hits)
        analysed = self.reading.analyse(hits, space, len(self.mean_given))
        terms = analysed.terms
        outside = [self.reading.new_stems.get(stem, 0) for stem in terms.stems_from(analysed.known)]
        analysed = replace(analysed, unknown_df=np.array(outside, np.intp))
        word_sums = np.zeros((len(terms.words), len(self.bars)), np.float32)
        found = terms.with_stems(self.stems)
        word_sums[found[found >= 0]] = self.word_sums[found >= 0]
        with one_thread():
            statistics = ListStatistics(self.variety, self.mean_given)
            points = views_of(analysed, own_space=False).combined(statistics, TUNING)
            ends = np.cumsum([part.shape[1] for part in points.dense], dtype=int)
            means = points.times([word_sums, *np.split(self.dense_sums, ends)[:-1]]) / self.sizes
        places: list[int] = strongest(means, self.sizes, self.bars, TUNING).tolist()
        return places

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        facts = [FORMAT_VERSION, vars(self.reading), self.stems, self.variety]
        file = io.BytesIO()
        np.savez(file, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8), **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        version, *facts = json.loads(arrays.pop("facts").tobytes())
        if version != FORMAT_VERSION:
            raise InputError(f"This run was begun by a newer unbury (format version {version}).")
        reading, stems, variety = facts
        return cls(_Reading(**reading), stems, variety, **arrays)
