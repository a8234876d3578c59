"""Gives documents a job's topics before they are indexed."""

import json

import msgspec

from unbury.errors import InputError
from unbury.opensearch.mappings import Json
from unbury.web.engine import Caller
from unbury.web.limits import MAX_ASSIGNED, check_limit
from unbury.workflows import reuse


class _Request(msgspec.Struct, forbid_unknown_fields=True):
    documents: list[Json]


def assign(caller: Caller, job: str, body: bytes) -> Json:
    try:  # msgspec's own parser refuses half a surrogate pair, which a document may hold
        documents = msgspec.convert(json.loads(body), _Request).documents
    except (ValueError, RecursionError) as error:
        raise InputError(f'The body must be {{"documents": [{{...}}]}}. {error}.') from None
    check_limit("The request", len(documents), MAX_ASSIGNED, "documents")
    return reuse.assign(*caller.topics(job), documents)
