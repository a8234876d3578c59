"""The whole pipeline, from hits to a result."""

from collections.abc import Iterable, Sequence
from typing import Unpack

from numpy.typing import ArrayLike

from unbury.core.analysis import AnalysedHits, analyse_hits
from unbury.core.buried import find_buried
from unbury.core.diagnosis import diagnose
from unbury.core.diverse import diverse_ranks, ranks_without_copies
from unbury.core.filters.building import Filters, Sources
from unbury.core.filters.dsl import SearchFields
from unbury.core.filters.words import ListWords
from unbury.core.groups import Grouping
from unbury.core.hits.documents import checked_hits, ids_of, indices_of, read_texts
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit
from unbury.core.labels.clusters import ClusterBuilder
from unbury.core.labels.explain import buried_reasons
from unbury.core.labels.rules import LabelRules
from unbury.core.logs.clusters import LogClusters
from unbury.core.logs.templates import Log
from unbury.core.methods.topics.algorithm import find_topics
from unbury.core.similarity.views import Views, vectors_of, views_of
from unbury.core.space.model import Space
from unbury.core.threads import one_thread
from unbury.core.tuning import TUNING
from unbury.errors import InputError
from unbury.limits import MAX_DOCUMENT_CHARS
from unbury.results import Result
from unbury.settings import Options, Settings

_DEFAULTS = Settings()
_CUT_SHORT = "The graph is dense, so the search stopped at its budget with the best so far."


def cluster(
    hits: Iterable[Hit] | Hit,
    *,
    query: str | None = "",
    space: Space | None = None,
    fields: Sequence[str] | None = None,
    vectors: ArrayLike | str | None = None,
    discreet: bool = False,
    search_fields: SearchFields | None = None,
    **options: Unpack[Options],
) -> Result:
    """Group ranked hits into named clusters, and find the buried ones.

    hits: mappings in rank order, either plain ({"id", "title", "text"}) or OpenSearch's own;
        or a whole response of OpenSearch or Solr.
    query: the user's words, which are kept from becoming labels.
    space: from `unbury.fit`; without one, a small one is fitted on the hits.
    fields: dotted paths to read; by default title and text, or else all prose.
    vectors: your own embeddings, as a row for each hit or as the name of a field.
    discreet: never quote a spelling that only one hit has, for a result that is to be stored.
    search_fields: where the filters are to look, if not in `fields`, as for a nested type.
    options: any of `unbury.Options`, such as method="lingo" or explain=True.
    """
    settings = Settings.of(**options) if options else _DEFAULTS
    _check_types(query, space, discreet, search_fields)
    query = str.__str__(query or "")[:MAX_DOCUMENT_CHARS]
    hits = checked_hits(hits)

    ids, indices, read = ids_of(hits), indices_of(hits), read_texts(hits, fields)
    embeddings = read_embeddings(hits, vectors)
    analysed = analyse_hits(read, query, space, embeddings, settings, TUNING)
    rules = LabelRules(analysed, settings.banned_labels, discreet)
    templates, prose = None, analysed
    if analysed.is_log and settings.method == "topics" and embeddings is None:
        log = analysed.log or Log.of(read.texts)
        found, prose_hits = log.split(settings.min_size, discreet)
        if found or not prose_hits:  # a log may be only a part of the collection
            templates = LogClusters(log, found, ids, indices, settings)
            prose = analysed.only(prose_hits)

    grouping, buried, reasons = Grouping([]), [], []
    with one_thread():
        if len(analysed.distinct):
            views = views_of(analysed, for_topics=settings.method == "topics" and not templates)
            buried = find_buried(analysed, views)
            if settings.explain:
                reasons = buried_reasons(analysed, views, buried, ids, rules)
        if len(prose.distinct):
            grouping = _group(prose, views_of(prose) if templates else views, hits, rules, settings)
        builder = ClusterBuilder(prose, ids, indices, rules, settings)
        clusters, rare = builder.clusters(grouping), []
    prose_ids = {topic.id for topic in clusters}
    if templates:
        clusters = templates.clusters(analysed.terms.language, clusters, builder.new_id)
        clusters, rare = clusters[: settings.top], templates.rare(clusters)
    warnings = [_CUT_SHORT] if grouping.search and not grouping.search.finished else []
    if not (templates and clusters):
        warnings += diagnose(analysed, hits, settings, bool(clusters))
    of_logs = {topic.id for topic in clusters} - prose_ids
    words, searched = ListWords.of(analysed), search_fields or SearchFields.guessed(read.paths)
    sources = Sources.of(hits, read, is_log=bool(of_logs))
    Filters(sources, (*ids,), (*indices,), words, searched, discreet).add_to(clusters, of_logs)
    diverse = diverse_ranks(clusters, ranks_without_copies(analysed.original))
    return Result(
        clusters=clusters,
        buried=[ids[hit] for hit, _ in buried],
        buried_indices=[indices[hit] for hit, _ in buried],
        buried_ranks=[hit + 1 for hit, _ in buried],
        buried_reasons=reasons if settings.explain else None,
        diverse=[ids[rank - 1] for rank in diverse],
        diverse_ranks=diverse,
        hit_ids=ids,
        hit_indices=indices,
        method=settings.method,
        language=analysed.terms.language,
        hits=len(hits),
        without_text=analysed.terms.tokens.empty_texts,
        truncated=read.truncated,
        known_words=round(analysed.known_words, 3),
        search=grouping.search,
        warnings=warnings,
        rare=[ids[hit] for hit in rare],
        rare_ranks=[hit + 1 for hit in rare],
    )


def _check_types(query: object, space: object, discreet: object, search_fields: object) -> None:
    if not isinstance(query, str | None):
        raise InputError(f"The query must be text, not a {type(query).__name__}.")
    if not isinstance(space, Space | None):
        raise InputError("The space must come from unbury.fit or unbury.load_space.")
    if not isinstance(discreet, bool):
        raise InputError(f"discreet must be true or false, not {discreet!r}.")
    if not isinstance(search_fields, SearchFields | None):
        raise InputError("search_fields must be an unbury.SearchFields.")


def _group(
    analysed: AnalysedHits, views: Views, hits: Sequence[Hit], rules: LabelRules, settings: Settings
) -> Grouping:
    if settings.method == "cliques":
        from unbury.core.methods.cliques import find_cliques

        return find_cliques(analysed, hits, settings)
    if settings.method == "lingo":
        from unbury.core.methods.lingo.algorithm import lingo

        return lingo(analysed, rules, settings)
    return find_topics(analysed, vectors_of(analysed, views), settings)
