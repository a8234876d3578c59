"""Users' own topics, each made from example texts or documents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Ints, row_numbers, with_values
from unbury.core.bags import Bags
from unbury.core.hits.documents import read_paths
from unbury.core.hits.fields import Hit
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.classifier import Spreading, best_threshold, fit_classifier
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.fingerprints import without_repeats
from unbury.core.topic_set.growing import Draft, name_drafts
from unbury.core.topic_set.model import Examples, Layer, Model, Node, category_id
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING
from unbury.limits import MAX_CATEGORY_EXAMPLES, MAX_FIELD_CATEGORIES
from unbury.topics import Category

Stems = list[list[str]]  # of each example
_UNLABELLED = 10_000  # documents that the examples spread over
_SPREADING = 15  # examples of a category that do
_FOLDS, _ENOUGH = 3, 10  # precision and recall are measured from so many examples up


def wanted_examples(
    model: Model, sample: Sample, categories: Sequence[Category] | None
) -> dict[str, Examples]:
    """By label: those of the categories, or else the model's, and then those of its field."""
    wanted = {label: each for label, each in model.categories.items() if not each.from_field}
    if categories is not None:
        wanted = {each.label: Examples(_example_stems(model, each)) for each in categories}
    if model.category_field:
        taken = set(map(str.casefold, wanted))
        for label, stems in _field_examples(model, sample).items():
            if label.casefold() not in taken:
                wanted[label] = Examples(stems, from_field=True)
    return wanted


def document_stems(model: Model, hits: Sequence[Hit]) -> Stems:
    """Documents are not the user's settings, so only words that two of them have are kept."""
    distinct, fingerprints = without_repeats(hits, model.reader.paths)
    shared = set(Sample(distinct, model.reader, fingerprints).shared_stems()) if hits else set()
    return [
        [stem for stem in stems if stem in model.encoder.columns or stem in shared]
        for stems in _stems(Sample(hits, model.reader).bags)
    ]


def _example_stems(model: Model, category: Category) -> Stems:
    texts = [{"text": each} for each in category.examples if isinstance(each, str)]
    documents = [each for each in category.examples if not isinstance(each, str)]
    bags = model.reader.bags(read_paths(texts, ["text"]).texts)
    return _stems(bags) + document_stems(model, documents)


def _field_examples(model: Model, sample: Sample) -> dict[str, Stems]:
    """The stored examples stay beside the sample's, since an update may see only arrivals."""
    stored = {label: each.stems for label, each in model.categories.items() if each.from_field}
    spelt, members = {label.casefold(): label for label in stored}, defaultdict(list)
    for hit, value in zip(sample.hits, sample.values(model.category_field), strict=True):
        if value:
            members[spelt.setdefault(value.casefold(), value)].append(hit)
    # A value is text too, and so is not stored if only one document has it.
    commonest = sorted(members, key=lambda label: -len(members[label]))[:MAX_FIELD_CATEGORIES]
    given = {
        label: document_stems(model, members[label][:MAX_CATEGORY_EXAMPLES])
        for label in commonest
        if len(members[label]) >= 2 or label in stored
    }
    label_of = {tuple(stems): label for label, examples in given.items() for stems in examples}
    found = {}
    for label in [*stored, *sorted(given.keys() - stored.keys())][:MAX_FIELD_CATEGORIES]:
        kept = [s for s in stored.get(label, []) if label_of.get(tuple(s), label) == label]
        examples = dict.fromkeys(map(tuple, kept + given.get(label, [])))
        found[label] = [*map(list, examples)][:MAX_CATEGORY_EXAMPLES]
    return {label: examples for label, examples in found.items() if examples}


def _stems(bags: Bags) -> Stems:
    held = np.split(bags.counts.indices, bags.counts.indptr[1:])[:-1]
    return [sorted(bags.stems[n] for n in each) for each in held]


def lost_examples(model: Model) -> list[str]:
    """Returns a warning for each example that goes to another category, where they are few."""
    layers, warnings = [layer for layer in model.layers if layer.kind == "categories"], []
    own = replace(model, layers=layers)
    for label, examples in model.categories.items():
        if examples.from_field or len(examples.stems) >= _ENOUGH:
            continue
        leaves = own.leaves_of(encoded(examples.stems, model.encoder))
        for number, leaf in enumerate(leaves.tolist(), 1):
            if leaf >= 0 and (owner := own.owners[leaf]) and owner != model.owner_of(label):
                warnings.append(
                    f"Example {number} of the category {label!r} goes to "
                    f"{model.nodes[owner].label!r}. Make their examples differ more."
                )
    return warnings


def with_categories(model: Model, sample: Sample, wanted: dict[str, Examples]) -> Model:
    """With these categories and no others. Sizes are left to the caller."""
    old = model.categories
    kept = [
        layer
        for layer in model.layers
        if layer.kind == "moved"
        or (layer.category and old[layer.category] == wanted.get(layer.category))
    ]
    learnt = [layer for layer in model.layers if not layer.is_own]
    model = replace(model, categories=wanted)
    if labels := [label for label in wanted if all(label != layer.category for layer in kept)]:
        stems = (stem for label in labels for example in wanted[label].stems for stem in example)
        model, layer = _trained(
            replace(model, encoder=model.encoder.knowing(stems)), sample, labels
        )
        kept.append(layer)
    model = replace(model, layers=[*kept, *learnt])
    # A dropped category stays a topic if others were merged or moved into it.
    alive = {each for owner in model.owners for each in model.lineage(owner)}
    gone = {category_id(label) for label in old} - alive
    return replace(
        model,
        nodes={id_: node for id_, node in model.nodes.items() if id_ not in gone},
        merged={id_: into for id_, into in model.merged.items() if into not in gone},
    )


def _trained(model: Model, sample: Sample, labels: list[str]) -> tuple[Model, Layer]:
    """Returns the model with these categories' nodes, and the layer that tells them apart."""
    given = [model.categories[label].stems for label in labels]
    stems = [example for each in given for example in each]
    classes = np.repeat(np.arange(len(labels)), [len(each) for each in given])
    ranks = np.concatenate([np.arange(len(each)) for each in given])
    examples, points = _example_vectors(stems, model.encoder), sample.points(model.encoder)
    step = len(sample.hits) // (_UNLABELLED + 1) + 1
    spreading = Spreading(points.take(np.arange(0, len(sample.hits), step)))

    def fit(rows: Ints) -> Prototypes:
        first = rows[ranks[rows] < _SPREADING]
        guesses = spreading.guesses(examples.take(first), classes[first], len(labels))
        others, doubt = spreading.documents, SET_TUNING.category_doubt
        return fit_classifier(examples.take(rows), classes[rows], others, guesses, doubt)

    leaves, sizes = fit(np.arange(len(classes))), np.bincount(classes)
    predicted, scores = np.full(len(classes), -1), np.zeros(len(classes), np.float32)
    for fold in range(_FOLDS if sizes.max() >= _ENOUGH else 0):
        held_out = np.flatnonzero(ranks % _FOLDS == fold)
        classifier = fit(np.flatnonzero(ranks % _FOLDS != fold))
        predicted[held_out], scores[held_out] = classifier.nearest(examples.take(held_out))
    # Only a field's examples are a fair sample of their categories.
    is_fair = np.array([model.categories[label].from_field for label in labels]) & (
        sizes >= _ENOUGH
    )
    if is_fair.any() and len(spreading.documents):
        best, others = classifier.nearest(spreading.documents)
        own = is_fair[classes]
        least = best_threshold(scores[own], (predicted == classes)[own], others * is_fair[best])
        leaves = replace(leaves, thresholds=np.where(is_fair, least, leaves.thresholds))
    predicted = leaves.accepted(predicted, scores)

    nearest, fits = leaves.nearest(points.vectors, points.embedded)
    leaf_of, drafts = leaves.accepted(nearest, fits), []
    for number, label in enumerate(labels):
        if (id_ := category_id(label)) in model.merged:
            continue
        hits, is_measured = classes[predicted == number] == number, sizes[number] >= _ENOUGH
        # Only other categories' examples can show that it takes too much.
        has_precision = is_measured and len(hits) and len(classes) - sizes[number] >= _ENOUGH
        node = replace(
            model.nodes.get(id_, Node(id_, None, label)),
            precision=round(float(hits.mean()), 3) if has_precision else None,
            recall=round(float(hits.sum() / sizes[number]), 3) if is_measured else None,
        )
        model = model.with_nodes([node])
        if (leaf_of == number).any():
            drafts.append(Draft(np.flatnonzero(leaf_of == number), [], node=node))
    model = model.with_nodes([*name_drafts(model, sample, drafts, fits, []).values()])
    return model, Layer(leaves, [*map(model.owner_of, labels)], kind="categories")


def _example_vectors(examples: Stems, encoder: Encoder) -> Vectors:
    """A word that the documents lack is the rarest of all, so it gets the highest idf.

    Otherwise "the account holder has died" would be about any account.
    """
    vectors, known = encoded(examples, encoder).vectors, len(encoder.weights)
    words = vectors.words
    is_known = words.indices < known
    idf = np.append(encoder.weights, encoder.weights.max(initial=1)).take(
        words.indices, mode="clip"
    )
    lengths = np.sqrt(Vectors(with_values(words, idf), []).squares + 1e-12)
    shares = with_values(words, idf / lengths[row_numbers(words)])
    of_known = np.sqrt(Vectors(with_values(shares, shares.data * is_known), []).squares)
    text = Vectors(with_values(words, words.data * is_known), vectors.dense).unit()
    text = text.mixed(diags_array(of_known, format="csr"))
    return Vectors(text.words + with_values(shares, shares.data * ~is_known), text.dense)


def encoded(examples: Stems, encoder: Encoder) -> Points:
    stems = [stem for example in examples for stem in example]
    cells = (
        np.ones(len(stems), np.float32),
        np.arange(len(stems)),
        np.cumsum([0, *map(len, examples)]),
    )
    counts = csr_array(cells, (len(examples), len(stems)))
    return encoder.encode(Bags(counts, stems))
