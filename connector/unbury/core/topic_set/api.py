"""`unbury.learn` and the topic set that it returns."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from typing import Unpack

from unbury.core.hits.documents import checked_hits, sources_of
from unbury.core.hits.embeddings import read_embeddings
from unbury.core.hits.fields import Hit, choose_fields
from unbury.core.labels.meaning import judge_of
from unbury.core.space.fit import fit, sample_of_documents
from unbury.core.space.model import Space
from unbury.core.teaching.teachers import AUTO, ModelChoice
from unbury.core.threads import one_thread
from unbury.core.topic_set import asking, corrections, moving, splitting, storage
from unbury.core.topic_set.categories import lost_examples
from unbury.core.topic_set.fingerprints import without_repeats
from unbury.core.topic_set.learning import learn_model
from unbury.core.topic_set.model import Model, Node
from unbury.core.topic_set.reading import Reader
from unbury.core.topic_set.sample import Sample
from unbury.core.topic_set.subjects import with_subjects
from unbury.core.topic_set.templates import MOST_TEMPLATES
from unbury.core.topic_set.updating import update_model
from unbury.errors import InputError, unknown
from unbury.limits import MAX_DOCUMENT_CHARS
from unbury.settings import Options, Settings, TopicOptions
from unbury.topics import Category, Namer, Topic

_BATCH = 4000  # documents assigned at a time


def learn(
    documents: Iterable[Hit],
    *,
    space: Space | None = None,
    model: ModelChoice = AUTO,
    fields: Sequence[str] | None = None,
    vectors: str | None = None,
    query: str = "",
    categories: Iterable[Category] = (),
    category_field: str | None = None,
    namer: Namer | None = None,
    namer_language: str | None = None,
    **options: Unpack[TopicOptions],
) -> "TopicSet":
    """Find the topics and sub-topics of a collection, or of a seeded sample if it is large.

    documents: mappings, either plain ({"id", "title", "text"}) or OpenSearch's own hits.
    space: from `unbury.fit`; without one, it is fitted on the documents.
    model: what teaches that new space, as for `unbury.fit`.
    fields: dotted paths to read; by default title and text, or else all prose.
    vectors: the name of a field that holds your own embeddings.
    query: the words that the documents were chosen by, which are kept from becoming labels.
    categories: your own topics, which come before the learnt ones.
    category_field: a field that names some documents' category. Each value becomes one.
    namer, namer_language: a language model to name the topics, as for `TopicSet.name`.
    options: any of `unbury.TopicOptions`, such as granularity=2. The set keeps them.
    """
    hits = sample_of_documents(documents)
    how = space, model, fields, vectors, query, categories, category_field, options
    return _learn(None, hits, *how).name(hits, namer, namer_language)


class TopicSet:
    """A collection's topics. Make one with `unbury.learn` or `unbury.load_topics`.

    It never changes, so threads may share it: each method that edits it returns a new set.
    """

    def __init__(self, model: Model, warnings: Sequence[str] = ()) -> None:
        self._model, self._warnings = model, warnings

    @property
    def subjects(self) -> list[Topic]:
        """The broadest level, the largest first. Each has topics as its children."""
        return corrections.subjects_of(with_subjects(self._model))

    @property
    def topics(self) -> list[Topic]:
        """The largest first, without the hidden ones."""
        return corrections.topics_of(self._model, with_hidden=False)

    @property
    def all_topics(self) -> list[Topic]:
        """The largest first, with the hidden topics and sub-topics."""
        return corrections.topics_of(self._model, with_hidden=True)

    @property
    def retired(self) -> list[str]:
        """The IDs of the topics and sub-topics that wait for their documents to return."""
        return [node.id for node in self._model.nodes.values() if node.retired]

    @property
    def space(self) -> Space:
        """The one that it was learnt in."""
        return self._model.reader.space

    @property
    def fields(self) -> list[str]:
        """The paths that it reads in a document."""
        return [*self._model.reader.paths]

    @property
    def assignment_checksum(self) -> str:
        """Sets with the same one assign alike. An update that changes no topic keeps it."""
        model = self._model
        nodes = {
            n.id: Node(n.id, n.parent, "", hidden=n.hidden, retired=n.retired)
            for n in model.nodes.values()
        }
        deciding = replace(model, nodes=nodes, subjects={}, seen=model.seen[:0], settled=0)
        return sha256(storage.to_bytes(deciding)).hexdigest()

    @property
    def warnings(self) -> list[str]:
        """Says if the set is full, if a category loses its own example, and if the namer failed."""
        model, warnings = self._model, [*self._warnings, *lost_examples(self._model)]
        if model.category_field and not any(c.from_field for c in model.categories.values()):
            warnings.append(f"No two documents have the same {model.category_field!r}.")
        limit = model.settings.top or (MOST_TEMPLATES if model.templates else None)
        if limit and not model.room(limit):
            warnings.append(f"No new topic is learnt, as the limit of {limit:,} is met. Raise top.")
        return warnings

    def assign(self, documents: Iterable[Hit]) -> list[tuple[str, ...]]:
        """For each: (topic ID, sub-topic ID), (topic ID,), or () if none fits.

        A document's path depends on that document and the set alone.
        """
        model, paths = self._model, list[tuple[str, ...]]()
        hits = checked_hits(documents)
        with one_thread():
            for start in range(0, len(hits), _BATCH):
                sample = Sample(hits[start : start + _BATCH], model.reader)
                paths += [model.shown_paths[leaf] for leaf in model.leaves_in(sample).tolist()]
        return paths

    def update(
        self,
        documents: Iterable[Hit],
        *,
        categories: Iterable[Category] | None = None,
        in_use: Iterable[str] | None = None,
        namer: Namer | None = None,
        namer_language: str | None = None,
    ) -> "TopicSet":
        """The old topics under their IDs and labels, and any that are new in these documents.

        Give the new documents, best with a sample of the old. `categories` replace the set's.
        A topic whose documents are gone is retired until some return. If you know which topics
        still have documents beside these, give their IDs as `in_use`.
        """
        hits, wanted = sample_of_documents(documents), _checked(categories)
        if isinstance(in_use, str) or not isinstance(in_use, Iterable | None):
            raise InputError("in_use must be a list of topic IDs.")
        ids = None if in_use is None else [*map(str, in_use)]
        with one_thread():
            updated = TopicSet(update_model(self._model, hits, wanted, ids))
        return updated.name(hits, namer, namer_language)

    def relearn(
        self,
        documents: Iterable[Hit],
        *,
        space: Space | None = None,
        model: ModelChoice = AUTO,
        fields: Sequence[str] | None = None,
        vectors: str | None = None,
        query: str | None = None,
        categories: Iterable[Category] | None = None,
        category_field: str | None = None,
        namer: Namer | None = None,
        namer_language: str | None = None,
        **options: Unpack[TopicOptions],
    ) -> "TopicSet":
        """Learn afresh, keeping every correction, and the IDs of the topics that match.

        The arguments are those of `unbury.learn`. Without `categories` the set's are kept, and
        so is its `category_field`.
        """
        if categories is None:
            category_field = category_field or self._model.category_field
        hits = sample_of_documents(documents)
        how = space, model, fields, vectors, query, categories, category_field, options
        return _learn(self._model, hits, *how).name(hits, namer, namer_language)

    def name(
        self, documents: Iterable[Hit], namer: Namer | None, language: str | None = None
    ) -> "TopicSet":
        """Have a language model name and describe all that it has not been asked about.

        namer: takes a prompt, which quotes some of the documents, and returns the reply.
        language: such as "German". The set keeps it, and another has everything asked again.
        """
        if not (namer is None or callable(namer)):
            raise InputError("namer must be a function from a prompt to a reply.")
        if language is not None and not (namer and isinstance(language, str) and language.strip()):
            raise InputError("namer_language must name a language, and needs a namer.")
        if namer is None:
            return self
        model, hits = with_subjects(self._model), sample_of_documents(documents)
        return TopicSet(*asking.with_names(model, hits, namer, language))

    def unasked(self, language: str | None = None) -> list[str]:
        """The IDs that `name` would ask about, with one call each."""
        return [node.id for node in asking.unasked(with_subjects(self._model), language)]

    def prompts(self, documents: Iterable[Hit], language: str | None = None) -> list[str]:
        """What `name` would send, except that its later prompts show the earlier replies."""
        return asking.prompts(with_subjects(self._model), sample_of_documents(documents), language)

    def awake(self) -> "TopicSet":
        """The set with no topic retired, which shows the retired ones' labels and corrections."""
        return TopicSet(self._model.awake())

    def merge(self, id: str, *other_ids: str) -> "TopicSet":
        """Join topics or sub-topics. The first keeps its ID, its label and its place."""
        return TopicSet(corrections.merge(self._model, id, other_ids))

    def split(self, id: str, documents: Iterable[Hit]) -> "TopicSet":
        """Make topics of its sub-topics or, if it has none, of the groups among its documents.

        Give its documents, best with a sample of the others, which help to name the parts.
        """
        with one_thread():
            return TopicSet(splitting.split(self._model, id, sample_of_documents(documents)))

    def move(self, documents: Iterable[Hit], id: str) -> "TopicSet":
        """Put these documents into a topic or sub-topic for good. Their like follow them."""
        with one_thread():
            return TopicSet(moving.move(self._model, checked_hits(documents), id))

    def hide(self, id: str, hidden: bool = True) -> "TopicSet":
        """Assign its documents to nothing, or for a sub-topic only to the topic."""
        return TopicSet(corrections.hide(self._model, id, hidden))

    def pin(self, id: str, label: str | None) -> "TopicSet":
        """Give it your own label for good. None brings the learnt one back."""
        return TopicSet(corrections.pin(with_subjects(self._model), id, label))

    def with_ids(self, ids: Mapping[str, str]) -> "TopicSet":
        """Change present IDs into wanted ones. A category keeps its own."""
        return TopicSet(corrections.with_ids(self._model, ids))

    def with_fields(self, fields: Sequence[str], vectors: str | None = None) -> "TopicSet":
        """The same topics, for documents that have their text and embeddings in other fields."""
        reader = self._model.reader
        if bool(vectors) != bool(reader.vector_field):
            learnt = (
                "with a vector field, so name one" if reader.vector_field else "without vectors"
            )
            raise InputError(f"These topics were learnt {learnt}.")
        reader = replace(reader, paths=choose_fields([], fields), vector_field=vectors)
        return TopicSet(replace(self._model, reader=reader))

    def to_bytes(self) -> bytes:
        """With the space inside. Equal sets give equal bytes."""
        return storage.to_bytes(self._model)

    @classmethod
    def from_bytes(cls, data: bytes) -> "TopicSet":
        return cls(storage.from_bytes(data))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TopicSet) and self.to_bytes() == other.to_bytes()

    def __hash__(self) -> int:
        return hash(tuple(self._model.nodes))

    def __reduce__(self) -> tuple[object, ...]:
        return TopicSet.from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        topics = self.topics
        subtopics = sum(len(topic.children) for topic in topics)
        return f"<TopicSet: {len(topics)} topics, {subtopics} sub-topics>"


def _learn(
    previous: Model | None,
    hits: Sequence[Hit],
    space: Space | None,
    model: ModelChoice,
    fields: Sequence[str] | None,
    vectors: str | None,
    query: str | None,
    categories: Iterable[Category] | None,
    category_field: str | None,
    options: TopicOptions,
) -> TopicSet:
    settings, wanted = _settings(options), _checked(categories)
    if not isinstance(query, str | None):
        raise InputError(f"The query must be text, not a {type(query).__name__}.")
    if not isinstance(space, Space | None):
        raise InputError("The space must come from unbury.fit or unbury.load_space.")
    if space and model != AUTO:
        raise InputError("model teaches a new space, so give it to unbury.fit or leave out space.")
    if not isinstance(vectors, str | None):
        raise InputError("vectors must be the name of a field, since later documents need theirs.")
    if not isinstance(category_field, str | None):
        raise InputError("category_field must be the name of a field.")
    paths = choose_fields(sources_of(hits), fields)
    if category_field in paths:
        # The documents that are to be filled in lack it, so its words must not count.
        fields = paths = [path for path in paths if path != category_field]
        if not fields:
            raise InputError(f"The documents have no text beside {category_field!r}.")
    with one_thread():
        hits, fingerprints = without_repeats(hits, paths)
        space = space or fit(hits, language=settings.language, fields=fields, model=model)
        space.check_language(settings.language)
        sample = Sample(hits, Reader.fit(hits, space, paths, vectors, settings), fingerprints)
        if sample.embeddings is None:
            read_embeddings(hits, vectors)  # refuses a field that no document has
        query = str.__str__(query or "")[:MAX_DOCUMENT_CHARS]
        judge = judge_of(space, model)
        learnt = learn_model(sample, query, settings, wanted, category_field, previous, judge)
    return TopicSet(replace(learnt, namer_language=previous.namer_language) if previous else learnt)


def _settings(options: TopicOptions) -> Settings:
    for name in sorted(options.keys() - TopicOptions.__annotations__):
        if name in Options.__annotations__:
            raise InputError(f"The setting {name!r} is for result lists, and not for a topic set.")
        raise unknown("setting", name, TopicOptions.__annotations__)
    settings = Settings(**options)
    return replace(  # with copies of the caller's lists, which might change
        settings,
        granularity=float(settings.granularity),
        tau=float(settings.tau),
        top=settings.top and min(settings.top, sys.maxsize),  # which can be stored
        min_size=min(settings.min_size, sys.maxsize),
        synonyms=list(settings.synonyms),
        stop_words=list(settings.stop_words),
        banned_labels=list(settings.banned_labels),
    )


def _checked(categories: Iterable[Category] | None) -> list[Category] | None:
    if categories is None:
        return None
    listed = list(categories) if isinstance(categories, Iterable) else [None]
    labels = set()
    for category in listed:
        if not isinstance(category, Category):
            raise InputError("categories must be a list of unbury.Category(label, examples).")
        if category.label.casefold() in labels:
            raise InputError(f"Two categories have the label {category.label!r}.")
        labels.add(category.label.casefold())
    return [category for category in listed if category]
