"""Gives a set a topic for each template of its log lines, and a sub-topic for each code."""

from dataclasses import replace

import numpy as np

from unbury.core.arrays import Flags
from unbury.core.logs.labels import TemplateLabels
from unbury.core.logs.templates import Log, Template
from unbury.core.logs.variables import key_of, learn_places
from unbury.core.topic_set.model import Model, Node, TemplateLayer, id_from
from unbury.core.topic_set.sample import Sample

MOST_TEMPLATES = 1000
_EXAMPLES = 3


def with_templates(
    model: Model, sample: Sample, is_free: Flags, learning: bool
) -> tuple[Model, Flags]:
    """Adds the new templates and codes of the free lines, and flags those that are prose.

    A set with no templates gains some only while `learning`.
    """
    is_log = model.templates or (learning and model.reader.traits.is_log)
    if not is_log or len(model.encoder.mean_embedding):
        return model, is_free
    left, layers = is_free.nonzero()[0].tolist(), model.templates
    grower, least = _Grower(model, sample), model.settings.min_size
    for number, layer in enumerate(layers):
        log = Log([sample.lines[n] for n in left], set(layer.places))
        old = [each for each in log.split(least)[0] if key_of(each.shape) in layer.owner_of]
        grower.add(log, old, left, number)
        left = [n for n, leaf in zip(left, layer.assign(log.lines), strict=True) if leaf < 0]

    # Places that are learnt now must not change how the earlier layers read a line.
    lines, known = [sample.lines[n] for n in left], layers[-1].places if layers else []
    log = Log(lines, {*learn_places(line.shape for line in lines), *known})
    templates, prose = log.split(least)
    if templates:
        if not layers or len(log.places) > len(known):
            grower.layers.append(TemplateLayer(sorted(log.places), [], []))
        grower.add(log, templates, left, len(grower.layers) - 1)
    is_prose = np.zeros(len(is_free), bool)
    is_prose[[left[n] for n in prose]] = True
    return replace(model, templates=grower.layers, nodes=grower.nodes), is_prose


class _Grower:
    def __init__(self, model: Model, sample: Sample) -> None:
        self._model, self._sample = model, sample
        self.layers, self.nodes = list(model.templates), dict(model.nodes)

    def add(self, log: Log, templates: list[Template], documents: list[int], number: int) -> None:
        """`documents` are the log's lines in the sample, and `number` is the layer that grows."""
        settings, layer = self._model.settings, self.layers[number]
        owners = {key: id_ for each in self.layers for key, id_ in each.owner_of.items()}
        added: dict[str, str] = {}

        def grow(key: str, parent: str | None, label: str | None, members: list[int]) -> None:
            if label:
                ids = [self._sample.ids[documents[n]] for n in members[:_EXAMPLES]]
                added[key] = id_ = id_from(self._model.generation, key)
                self.nodes[id_] = Node(id_, parent, label, examples=ids, core=ids)

        taken = [node.name for node in self.nodes.values()]
        labels = TemplateLabels(
            log, self._model.reader.space.language, settings.banned_labels, taken
        )
        room = replace(self._model, nodes=self.nodes).room(MOST_TEMPLATES)
        new = [each for each in templates if key_of(each.shape) not in owners][:room]
        # Today's only code may be one of several tomorrow, so no topic is named by it.
        names = labels.of_templates([Template(each.shape, each.members) for each in new])
        for template, label in zip(new, names, strict=True):
            grow(key_of(template.shape), None, label, template.members)
        for template in templates:
            if not (topic := added.get(key := key_of(template.shape), owners.get(key))):
                continue
            added[key] = topic
            may_split = settings.subtopics and not self.nodes[topic].parent
            for code in template.codes if may_split else []:
                if (key := key_of(template.shape, code.place, code.value)) in owners:
                    added[key] = owners[key]
                else:
                    grow(key, topic, labels.of_code(code, self.nodes[topic].label), code.members)
        both = layer.owner_of | added
        self.layers[number] = replace(layer, keys=[*both], owners=[*both.values()])
