"""Users' own topics, each made from example texts or documents."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Floats, Ints, indicator, row_numbers, with_values
from unbury.core.bags import Bags
from unbury.core.hits.documents import read_paths
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.classifier import Trainer
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.growing import Draft, name_drafts
from unbury.core.topic_set.model import Examples, Layer, Model, Node, category_id
from unbury.core.topic_set.sample import Sample
from unbury.limits import MAX_CATEGORY_EXAMPLES, MAX_FIELD_CATEGORIES
from unbury.topics import Category

Stems = list[list[str]]  # of each example
_ENOUGH = 10  # examples of a category, from which its precision and recall are measured
_THRESHOLDS = np.linspace(0.6, 0.1, 11)  # a tie goes to the strictest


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


def document_stems(model: Model, sample: Sample, documents: Ints | slice = slice(None)) -> Stems:
    """Documents are not the user's settings, so only words that two of them have are kept."""
    shared = set(sample.shared_stems(documents))
    return [
        [stem for stem in stems if stem in model.encoder.columns or stem in shared]
        for stems in _stems(sample.bags.take(documents))
    ]


def _example_stems(model: Model, category: Category) -> Stems:
    texts = [{"text": each} for each in category.examples if isinstance(each, str)]
    documents = [each for each in category.examples if not isinstance(each, str)]
    bags = model.reader.bags(read_paths(texts, ["text"]).texts)
    return _stems(bags) + document_stems(model, Sample.to_learn(documents, model.reader))


def _field_examples(model: Model, sample: Sample) -> dict[str, Stems]:
    """The stored examples stay beside the sample's, since an update may see only arrivals."""
    stored = {label: each.stems for label, each in model.categories.items() if each.from_field}
    spelt, members = {label.casefold(): label for label in stored}, defaultdict(list)
    for number, value in enumerate(sample.values(model.category_field)):
        if value:
            members[spelt.setdefault(value.casefold(), value)].append(number)
    # A value is text too, and so is not stored if only one document and its copies have it.
    commonest = sorted(members, key=lambda label: -len(members[label]))[:MAX_FIELD_CATEGORIES]
    given = {
        label: document_stems(model, sample, np.array(members[label][:MAX_CATEGORY_EXAMPLES]))
        for label in commonest
        if len(set(sample.bags.source[members[label]])) >= 2 or label in stored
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
    owners = [*model.owners, *(each.owner for each in model.absent)]
    alive = {each for owner in owners for each in model.lineage(owner)}
    gone = {category_id(label) for label in old} - alive
    return replace(
        model,
        nodes={id_: node for id_, node in model.nodes.items() if id_ not in gone},
        merged={id_: into for id_, into in model.merged.items() if into not in gone},
    )


def _trained(model: Model, sample: Sample, labels: list[str]) -> tuple[Model, Layer]:
    """Returns the model with these categories' nodes, and the layer that tells them apart."""
    given, points = [model.categories[label] for label in labels], sample.points(model.encoder)
    examples = _example_vectors([stems for each in given for stems in each.stems], model.encoder)
    sizes = np.array([len(each.stems) for each in given])
    from_field = np.array([each.from_field for each in given])
    is_common = from_field & (sizes >= _ENOUGH)
    trainer = Trainer(examples, sizes, from_field & ~is_common & is_common.any(), points)
    leaves, (precision, recall) = trainer.classifier(), np.full((2, len(labels)), np.nan)
    if sizes.max() >= _ENOUGH:
        # Only a field's examples are a fair sample. Each stands for so many labelled documents.
        values = [*map(str.casefold, sample.values(model.category_field))]
        counts, known = Counter(values), {*map(str.casefold, model.categories)}
        weights = np.maximum([counts[label.casefold()] for label in labels] / sizes, 1)
        weights *= is_common
        unlabelled = points.vectors.take(np.flatnonzero([each not in known for each in values]))
        leaves, precision, recall = _measured(trainer, leaves, weights, unlabelled)
        recall[sizes < _ENOUGH] = np.nan

    nearest, fits = leaves.nearest(points.vectors, points.embedded)
    leaf_of, drafts = leaves.accepted(nearest, fits), []
    for number, label in enumerate(labels):
        if (id_ := category_id(label)) in model.merged:
            continue
        node = model.nodes.get(id_, Node(id_, None, label))
        node = replace(node, precision=_figure(precision[number]), recall=_figure(recall[number]))
        model = model.with_nodes([node])
        if (leaf_of == number).any():
            drafts.append(Draft(np.flatnonzero(leaf_of == number), [], node=node))
    model = model.with_nodes([*name_drafts(model, sample, drafts, fits, []).values()])
    return model, Layer(leaves, [*map(model.owner_of, labels)], kind="categories")


def _measured(
    trainer: Trainer, leaves: Prototypes, weights: Floats, unlabelled: Vectors
) -> tuple[Prototypes, Floats, Floats]:
    """Returns the classifier, and each category's precision and recall on held-out examples.

    Only the categories that have a weight get a precision, and the threshold with the best F1.
    """
    classes, (predicted, scores) = trainer.classes, trainer.held_out()
    shares, count = weights[classes] / max(weights[classes].sum(), 1), len(weights)
    best, others = leaves.nearest(unlabelled)
    others *= weights[best] > 0
    members, is_right = 1.0, predicted == classes
    if shares.any() and len(unlabelled):
        # Fewer documents than examples score high if some are in no category. That gives the share
        # of those that are in one.
        middle = np.median(scores[shares > 0])
        members = min((others >= middle).mean() / (shares @ (scores >= middle)), 1)
        recalls = (scores * is_right > _THRESHOLDS[:, None]) @ shares
        takings = (others > _THRESHOLDS[:, None]).mean(axis=1)
        least = _THRESHOLDS[np.argmax(recalls / (members + takings + 1e-9))]
        thresholds = np.where(weights > 0, least, leaves.thresholds).astype(np.float32)
        leaves = replace(leaves, thresholds=thresholds)
    predicted, best = leaves.accepted(predicted, scores), leaves.accepted(best, others)
    is_right = predicted == classes
    recall = np.bincount(classes, is_right) / np.bincount(classes)
    # A category takes too much if it takes others' examples, or more documents than it should have.
    right = members * np.bincount(classes, shares * is_right)
    by_examples = members * (indicator(predicted, count) @ shares)
    by_documents = np.bincount(best + 1, minlength=count + 1)[1:] / max(len(unlabelled), 1)
    taken = np.maximum(by_examples, by_documents)
    return leaves, right / np.where((weights > 0) & (taken > 0), taken, np.nan), recall


def _figure(share: float) -> float | None:
    return None if np.isnan(share) else round(float(share), 3)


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
