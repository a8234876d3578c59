"""Users' own topics, each made from a few example texts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from unbury.core.arrays import Floats, Ints, with_values
from unbury.core.bags import Bags
from unbury.core.hits.documents import read_paths
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.topic_set.encoding import Encoder, Points
from unbury.core.topic_set.growing import Draft, name_drafts
from unbury.core.topic_set.joining import WORDS
from unbury.core.topic_set.model import Layer, Model, Node, category_id
from unbury.core.topic_set.sample import Sample
from unbury.core.tuning import SET_TUNING
from unbury.topics import Category

Examples = list[list[str]]  # the stems of each


def example_stems(model: Model, categories: Sequence[Category]) -> dict[str, Examples]:
    """By label. They are the user's own settings, so every word of them may be stored."""
    found = {}
    for category in categories:
        texts = read_paths([{"text": text} for text in category.examples], ["text"]).texts
        bags = model.reader.bags(texts)
        held = np.split(bags.counts.indices, bags.counts.indptr[1:-1])
        found[category.label] = [sorted(bags.stems[n] for n in each) for each in held]
    return found


def wanted_examples(
    model: Model, sample: Sample, categories: Sequence[Category] | None
) -> dict[str, Examples]:
    return model.categories if categories is None else example_stems(model, categories)


def lost_examples(model: Model) -> list[str]:
    """Returns a warning for each example that its own category would not get."""
    layers, warnings = [layer for layer in model.layers if layer.category], []
    category_of = [layer.category for layer in layers for _ in layer.owners]
    for layer in layers:
        leaves = replace(model, layers=layers).leaves_of(_encoded(layer.examples, model.encoder))
        for number, leaf in enumerate(leaves.tolist(), 1):
            if leaf >= 0 and model.owners[leaf] not in layer.owners:
                warnings.append(
                    f"Example {number} of the category {layer.category!r} goes to "
                    f"{category_of[leaf]!r}. Make their examples differ more."
                )
    return warnings


def with_categories(model: Model, sample: Sample, wanted: dict[str, Examples]) -> Model:
    """With these categories and no others. Sizes are left to the caller."""
    old = {layer.category: layer for layer in model.layers if layer.category}
    changed = [name for name in wanted if name not in old or old[name].examples != wanted[name]]
    stems = (stem for label in changed for example in wanted[label] for stem in example)
    model = replace(model, encoder=model.encoder.knowing(stems))
    points = sample.points(model.encoder) if changed else None
    layers = {label: layer for label, layer in old.items() if label in wanted}
    for label in changed:
        assert points is not None
        id_ = category_id(label)
        layer = layer_like(wanted[label], model.merged.get(id_, id_), model.encoder, points)
        layers[label] = replace(layer, category=label)
        if id_ not in model.merged:
            node = model.nodes.get(id_, Node(id_, None, label))
            model = model.with_nodes([_described(model, sample, points, layer, node)])
    learnt = [layer for layer in model.layers if not layer.category]
    model = replace(model, layers=[*(layers[label] for label in wanted), *learnt])
    # A dropped category stays a topic if others were merged into it.
    alive = {each for owner in model.owners for each in model.lineage(owner)}
    gone = {category_id(label) for label in old} - alive
    return replace(
        model,
        nodes={id_: node for id_, node in model.nodes.items() if id_ not in gone},
        merged={id_: into for id_, into in model.merged.items() if into not in gone},
    )


def layer_like(examples: Examples, owner: str, encoder: Encoder, points: Points) -> Layer:
    """Takes the documents that are like these examples, or like the documents nearest to them."""
    tuning, own = SET_TUNING, _example_vectors([each for each in examples if each], encoder)
    size = len(own)
    texts = points.vectors
    if len(encoder.mean_embedding):  # examples have no embedding
        texts = Vectors(texts.words, [*texts.dense[:-1], np.zeros_like(texts.dense[-1])])
    pull = 1 / size if size and len(texts) else 0  # of the examples' mean on each
    own = own.mixed(csr_array(np.eye(size, dtype=np.float32) + pull)).unit()
    likeness = texts.dot(own).T
    nearest = (-likeness).argsort(axis=1, kind="stable")[:, : tuning.category_seeds]
    # How near is near depends on the region: it takes more where documents are almost paraphrases.
    density = np.array([_density(texts, row) for row in nearest]).reshape(nearest.shape)
    least = np.maximum(tuning.category_likeness, tuning.category_seed * density)
    is_near = np.take_along_axis(likeness, nearest, 1) > least
    seeds = np.zeros(likeness.shape, np.float32)
    np.put_along_axis(seeds, nearest, is_near / tuning.category_seeds, axis=1)
    around = texts.mixed(csr_array(seeds))
    dense: list[Floats] = [one + other for one, other in zip(own.dense, around.dense, strict=True)]
    vectors = Vectors(own.words + around.words, dense).pruned(WORDS).unit()
    reach = tuning.category_reach * density.mean(axis=1) if len(texts) else np.ones(size)
    thresholds = reach.clip(tuning.category_likeness, tuning.category_reach).astype(np.float32)
    return Layer(
        Prototypes(vectors, thresholds, np.zeros(size, np.int32), 0.0),
        [owner] * size,
        examples=examples,
    )


def _density(texts: Vectors, documents: Ints) -> Floats:
    """The mean similarity of each of these documents to its nearest neighbours."""
    most = SET_TUNING.category_seeds
    nearest = np.sort(texts.take(documents).unit().dot(texts))[:, -most - 1 : -1]
    density: Floats = nearest.sum(axis=1) / most
    return density


def _example_vectors(examples: Examples, encoder: Encoder) -> Vectors:
    """A word that the documents lack is the rarest of all, so it gets the highest idf.

    Otherwise "the account holder has died" would be about any account.
    """
    vectors, known = _encoded(examples, encoder).vectors, len(encoder.weights)
    words = vectors.words
    is_known = words.indices < known
    idf = np.append(encoder.weights, encoder.weights.max(initial=1)).take(
        words.indices, mode="clip"
    )
    shares = Vectors(with_values(words, idf), []).unit().words
    of_known = np.sqrt(Vectors(with_values(shares, shares.data * is_known), []).squares)
    text = Vectors(with_values(words, words.data * is_known), vectors.dense).unit()
    text = text.mixed(diags_array(of_known, format="csr"))
    return Vectors(text.words + with_values(shares, shares.data * ~is_known), text.dense)


def _encoded(examples: Examples, encoder: Encoder) -> Points:
    stems = [stem for example in examples for stem in example]
    cells = (
        np.ones(len(stems), np.float32),
        np.arange(len(stems)),
        np.cumsum([0, *map(len, examples)]),
    )
    counts = csr_array(cells, (len(examples), len(stems)))
    return encoder.encode(Bags(counts, stems))


def _described(model: Model, sample: Sample, points: Points, layer: Layer, node: Node) -> Node:
    members = (layer.assign(points) >= 0).nonzero()[0]
    if not len(members):
        return node
    _, fits = layer.leaves.nearest(points.vectors, points.embedded)
    return name_drafts(model, sample, [Draft(members, [], node=node)], fits, [])[0]
