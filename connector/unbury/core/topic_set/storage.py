"""The bytes that a topic set is stored as. docs/topic-sets.md describes them."""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from scipy.sparse import csr_array

from unbury.core.envelope import Envelope
from unbury.core.reading import Traits
from unbury.core.similarity.prototypes import Prototypes
from unbury.core.similarity.vectors import Vectors
from unbury.core.space.model import Space
from unbury.core.text.synonyms import Synonym
from unbury.core.topic_set.encoding import Encoder
from unbury.core.topic_set.model import (
    Examples,
    Layer,
    Model,
    Moved,
    Node,
    Signature,
    TemplateLayer,
)
from unbury.core.topic_set.reading import Reader
from unbury.settings import Settings

FORMAT_VERSION = 2
_ENVELOPE = Envelope(b"unbury topics\n", FORMAT_VERSION, "topic set", "learn the topics again")
_RECORDS = [Model, Settings, Reader, Synonym, Encoder, Layer, TemplateLayer]
_RECORDS += [Prototypes, Vectors, Node, Signature, Examples, Moved]


def to_bytes(model: Model) -> bytes:
    return _ENVELOPE.around(msgspec.msgpack.encode([model.reader.space.to_bytes(), _plain(model)]))


def from_bytes(data: bytes) -> Model:
    start = _ENVELOPE.body_start(data)
    with _ENVELOPE.decoding():
        space, plain = msgspec.msgpack.decode(memoryview(data)[start:])
        if _ENVELOPE.version_of(data) == 1:
            _upgrade_from_version_1(plain["Model"])
        model: Model = _rich(plain, Space.from_bytes(space))
    return model


def _upgrade_from_version_1(model: dict[str, Any]) -> None:
    for _, node in model["nodes"]["map"]:
        del node["Node"]["opposed"]
    model["categories"] = {"map": []}
    for layer in (each["Layer"] for each in model["layers"]):
        examples = {"Examples": {"stems": layer.pop("examples")}}
        if layer["category"] is not None:
            layer["kind"] = "categories"
            model["categories"]["map"].append([layer["category"], examples])
    model["has_old_fingerprints"] = True
    reader = model["reader"]["Reader"]
    boilerplate = reader.pop("boilerplate")["Boilerplate"]
    kind, _, data = boilerplate["keys"]["array"]
    windows = np.frombuffer(data, kind).tolist()
    traits = {
        "conventions": {"other_languages": reader.pop("other_languages")},
        "boilerplate": {"width": boilerplate["width"], "windows": windows, "lines": []},
        "is_log": bool(model["templates"]),
    }
    reader["traits"] = {"traits": traits}


def _plain(value: Any) -> Any:
    """Whatever MessagePack lacks becomes a map of one entry, from its kind to its content."""
    match value:
        case Space():
            return {"space": None}
        case Traits():
            return {"traits": msgspec.to_builtins(value)}
        case np.ndarray():
            return {"array": [value.dtype.str, value.shape, value.tobytes()]}
        case csr_array():
            parts = value.data, value.indices.astype(np.int32), value.indptr.astype(np.int32)
            return {"sparse": [[int(size) for size in value.shape], _plain(parts)]}
        case dict():
            return {"map": _plain(list(value.items()))}
        case list() | tuple():
            return [_plain(item) for item in value]
        case np.generic():
            return value.item()
        case Path():
            return _plain(str(value))
        case str():  # half a surrogate pair is no UTF-8
            return str.__str__(value) if value.isascii() else value.encode(errors="surrogatepass")
        case _ if is_dataclass(value):
            content = {each.name: _plain(getattr(value, each.name)) for each in fields(value)}
            return {type(value).__name__: content}
    return value


def _rich(value: Any, space: Space) -> Any:
    match value:
        case {"space": None}:
            return space
        case {"traits": traits}:
            return msgspec.convert(traits, Traits)
        case {"array": [kind, shape, data]}:
            return np.frombuffer(data, kind).reshape(shape).copy()
        case {"sparse": [shape, parts]}:
            matrix = csr_array(tuple(_rich(parts, space)), tuple(shape))
            matrix.check_format()  # scipy's own loops trust the indices
            return matrix
        case {"map": pairs}:
            return dict(_rich(pairs, space))
        case dict():
            [(name, content)] = value.items()
            record = {kind.__name__: kind for kind in _RECORDS}[name]
            return record(**{key: _rich(item, space) for key, item in content.items()})
        case list():
            return [_rich(item, space) for item in value]
        case bytes():
            return value.decode(errors="surrogatepass")
    return value
