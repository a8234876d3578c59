"""An update parses a document's decimals as doubles and writes them anew. Some do not survive."""

import json
from decimal import Decimal, InvalidOperation

from opensearchpy import JSONSerializer, OpenSearch, SerializationError
from opensearchpy.serializer import Deserializer

from unbury.opensearch.mappings import Json, mapped_fields

_NUMERIC = {"double", "float", "half_float", "scaled_float", "long", "integer", "short", "byte"}
_NUMERIC |= {"knn_vector", "dense_vector", "geo_point", "geo_shape", "rank_feature", "nested"}


class Respelt(float):
    """A decimal that the server would spell another way, such as 1.10 or 1e3."""

    text: str

    @property
    def keeps_value(self) -> bool:
        try:
            return Decimal(self.text) == Decimal(repr(float(self)))
        except InvalidOperation:  # an exponent of twenty digits
            return False


def _parse_float(text: str) -> float:
    number = float(text)
    if repr(number) == text and (1e-3 <= abs(number) < 1e7 or not number):  # as Java spells it
        return number
    respelt = Respelt(number)
    respelt.text = text
    return respelt


class _Serializer(JSONSerializer):
    def loads(self, s: str) -> object:
        try:
            return json.loads(s, parse_float=_parse_float)
        except ValueError as error:
            raise SerializationError(s, error) from error


def minding_numbers(client: OpenSearch) -> OpenSearch:
    """A client on the same connections, whose answers mark the decimals at risk."""
    twin = OpenSearch()
    vars(twin.transport).update(vars(client.transport))
    serializers = client.transport.deserializer.serializers | {"application/json": _Serializer()}
    twin.transport.deserializer = Deserializer(serializers)
    return twin


def spelt_fields(mapping: Json) -> set[str]:
    """The fields that index a number as it is spelt: to a keyword, 1.10 is not 1.1."""
    return {
        path
        for path, spec in mapped_fields(mapping.get("properties", {}))
        for part in (spec, *spec.get("fields", {}).values())
        if part.get("type", "nested") not in _NUMERIC or "copy_to" in part
    }


def survives_update(source: Json, spelt: set[str]) -> bool:
    pending: list[tuple[str, object]] = list(source.items())
    while pending:
        path, node = pending.pop()
        if isinstance(node, Respelt):
            if not node.keeps_value or any(f"{path}.".startswith(f"{name}.") for name in spelt):
                return False
        elif isinstance(node, dict):
            pending += ((f"{path}.{key}", child) for key, child in node.items())
        elif isinstance(node, list):
            pending += ((path, child) for child in node)
    return True
