"""Errors in the engine's own envelope, which clients of the plugin already parse."""

import json
from typing import Any

import msgspec
from opensearchpy import exceptions
from starlette.exceptions import HTTPException
from starlette.responses import Response

from unbury.errors import InputError, UnburyError
from unbury.opensearch.failures import explain

_HEADERS = {
    401: {"WWW-Authenticate": 'Basic realm="OpenSearch", charset="UTF-8"'},  # browsers then ask
    429: {"Retry-After": "1"},
}


class Refusal(Exception):
    def __init__(self, status: int, reason: str, kind: str = "illegal_argument_exception") -> None:
        self.status, self.reason, self.kind = status, reason, kind


def json_response(body: object, status: int = 200, *, pretty: bool = False) -> Response:
    try:
        text = json.dumps(body, indent=2) + "\n" if pretty else msgspec.json.encode(body)
    except UnicodeEncodeError:  # a stored document may contain half a surrogate pair
        text = json.dumps(body, separators=(",", ":"))
    return Response(text, status, _HEADERS.get(status), "application/json")


def error_response(error: Exception) -> Response:
    match error:
        case Refusal():
            return _envelope(error.status, error.kind, error.reason)
        case InputError():
            return _envelope(400, "illegal_argument_exception", str(error))
        case UnburyError():
            return _envelope(400, "unbury_exception", str(error))
        case HTTPException():
            reason = f"{error.detail}. /openapi.json lists the routes."
            response = _envelope(error.status_code, "illegal_argument_exception", reason)
            response.headers.update(error.headers or {})
            return response
        case exceptions.TransportError(status_code=int(status), info={"error": dict()}):
            return json_response(error.info, status)
        case exceptions.TransportError(status_code=401):
            return _envelope(401, "security_exception", "OpenSearch wants other credentials.")
        case exceptions.TransportError(status_code=int(status)) if status >= 400:
            return _envelope(status, "status_exception", explain(error))
        case exceptions.OpenSearchException():
            status = 504 if isinstance(error, exceptions.ConnectionTimeout) else 502
            return _envelope(status, "connect_transport_exception", explain(error, advice=False))
    return _envelope(500, "exception", "Clustering error: the server's log has the cause.")


def _envelope(status: int, kind: str, reason: str) -> Response:
    cause: dict[str, Any] = {"type": kind, "reason": reason}
    return json_response({"error": {"root_cause": [cause], **cause}, "status": status}, status)
