"""Reads a request of the elasticsearch-carrot2 plugin, in its 4.x form."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, FailFast, Field, StrictBool, ValidationError, field_validator

from unbury.errors import InputError
from unbury.web.options import MAX_FIELD_SPECS, MAX_NAME_CHARS, check_limit
from unbury.web.refusals import Refusal

# Name -> method. The first is the default.
ALGORITHMS = {
    "topics": "topics",
    "Lingo": "lingo",
    "STC": "topics",
    "Bisecting K-Means": "topics",
    "cliques": "cliques",
}
SPEC_KINDS = ("_source", "highlight", "fields")
ROLES = ("title", "content", "language")

_POST_PARAMS = {"human", "error_trace", "typed_keys", "rest_total_hits_as_int"}
_GET_OPTIONS = ("query_hint", "algorithm", "max_hits", "language", "vector_field")
FORMAT_PARAMS = ("pretty", "filter_path")
_GET_FLAGS = ("create_ungrouped", "count")
GET_PARAMS = ("q", "size", *_GET_OPTIONS, *_GET_FLAGS, *(f"field_mapping_{r}" for r in ROLES))
# A scroll outlives the request, `source` is a body past the limits, and replies are JSON.
_REFUSED_PARAMS = {"scroll", "source", "format"}
_INVALID = "action_request_validation_exception"


class ClusteringRequest(BaseModel):
    search_request: dict[str, Any] = Field({}, description="A whole `_search` body.")
    query_hint: str = Field(description="The user's words, kept from becoming labels.")
    field_mapping: dict[str, Annotated[list[str], FailFast()]] = Field(
        description="For `title`, `content` and `language`, specs such as `_source.a.b`, "
        "`highlight.f` and `fields.f`."
    )
    algorithm: str = Field("", description="A name from `/_algorithms`, in any letter case.")
    max_hits: int | None = Field(None, ge=0, description="Trims `hits.hits` after clustering.")
    create_ungrouped: StrictBool = Field(False, description="Append a cluster of the leftovers.")
    count: StrictBool = Field(False, description="Count each cluster among all the matches.")
    language: str | None = Field(None, description="For hits that name none, as `German`.")
    vector_field: str | None = Field(
        None,
        max_length=MAX_NAME_CHARS,
        description="Added: a path in `_source` with each hit's embedding; empty for none.",
    )
    attributes: dict[str, Any] = Field({}, description="Carrot2's, or unbury's settings.")

    @field_validator("field_mapping", mode="before")
    @classmethod
    def _known_roles(cls, mapping: object) -> object:
        if not isinstance(mapping, dict):
            return mapping
        if any(role.lower().startswith(("vector", "embedding")) for role in mapping):
            raise InputError("field_mapping takes no vectors. Name their field in vector_field.")
        found = {role: mapping.get(role, mapping.get(role.upper())) for role in ROLES}
        return {role: [] if specs is None else specs for role, specs in found.items()}

    @field_validator("max_hits", mode="before")
    @classmethod
    def _blank_is_unlimited(cls, value: object) -> object:
        return None if value == "" else value

    @property
    def method(self) -> str:
        for name, method in ALGORITHMS.items():
            if self.algorithm.lower() in (name.lower(), ""):
                return method
        raise InputError(f"No such algorithm: {self.algorithm}")


def from_post(params: Mapping[str, str], body: bytes) -> tuple[ClusteringRequest, dict[str, str]]:
    """Returns the request, and the URL parameters for the search."""
    _refuse_params(params.keys() - FORMAT_PARAMS - _POST_PARAMS)
    if not body.strip():
        raise InputError("Request body was expected for a POST request.")
    try:
        given = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not JSON: {error}", "json_parse_exception") from None
    if not isinstance(given, dict):
        raise InputError("The body must be a JSON object.")
    return _validated(given), {name: params[name] for name in params.keys() & _POST_PARAMS}


def from_get(params: Mapping[str, str], body: bytes) -> tuple[ClusteringRequest, dict[str, str]]:
    if body:
        raise InputError("Request body was unexpected for a GET request.")
    _refuse_params(params.keys() & _REFUSED_PARAMS)
    rest = {name: value for name, value in params.items() if name not in FORMAT_PARAMS}
    given: dict[str, Any] = {name: rest.pop(name, None) for name in _GET_OPTIONS}
    if given["query_hint"] is None:
        if "q" not in rest:
            raise InputError("No query hint: give the parameter query_hint or q.")
        given["query_hint"] = rest["q"]
    given |= {name: rest.pop(name, "").lower() == "true" for name in _GET_FLAGS}
    lists = {role: rest.pop(f"field_mapping_{role}", "").split(",") for role in ROLES}
    given["field_mapping"] = {role: [*filter(None, map(str.strip, lists[role]))] for role in ROLES}
    return _validated(given), rest


def _validated(given: dict[str, Any]) -> ClusteringRequest:
    attributes = given.get("attributes")
    if isinstance(attributes, dict) and "vector_field" in attributes:  # where other settings go
        given.setdefault("vector_field", attributes.pop("vector_field"))
    given = {key: value for key, value in given.items() if value is not None}
    try:
        request = ClusteringRequest.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            raise Refusal(400, f"Validation Failed: 1: {key} is required;", _INVALID) from None
        raise InputError(f"{key}: {first['msg']}.") from None
    if not any(request.field_mapping.values()):
        raise Refusal(400, "Validation Failed: 1: field_mapping needs a field spec;", _INVALID)
    for role, specs in request.field_mapping.items():
        request.field_mapping[role] = _distinct_specs(f"field_mapping.{role}", specs)
    return request


def _distinct_specs(key: str, specs: list[str]) -> list[str]:
    """A repeated spec keeps its last place, since of several languages the last one counts."""
    distinct = list(dict.fromkeys(reversed(specs)))[::-1]
    check_limit(key, len(distinct), MAX_FIELD_SPECS, "specs")
    for spec in distinct:
        check_limit(f"A spec in {key}", len(spec), MAX_NAME_CHARS, "characters")
        kind, _, path = spec.partition(".")
        if kind not in SPEC_KINDS or not path:
            starts = ", ".join(f"'{kind}.'" for kind in SPEC_KINDS)
            raise InputError(f"{key}: {spec!r} must start with one of {starts}.")
    return distinct


def _refuse_params(names: set[str]) -> None:
    if names:
        raise InputError(f"The request contains unrecognized parameter: [{min(names)}]")
