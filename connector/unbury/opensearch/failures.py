"""Says in one line, free of secrets, why a request failed."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses

from opensearchpy import exceptions

from unbury.errors import UnburyError
from unbury.opensearch.mappings import Json

_REASON_CHARS = 400
_ADVICE = re.compile(r"(?<=[.?]) [^.?]*OPENSEARCH_[^.]*\.$")


@contextmanager
def opensearch_errors() -> Iterator[None]:
    """Turns the client's exceptions into an UnburyError that names the cause."""
    try:
        yield
    except exceptions.OpenSearchException as error:
        raise UnburyError(explain(error, advice=not hasattr(error, "borrowed"))) from None


def explain(error: exceptions.OpenSearchException, advice: bool = True) -> str:
    """Returns one line without secrets. Advice on variables suits only a client from `connect`."""
    line = _explained(error)
    return line if advice else _ADVICE.sub("", line)


def _explained(error: exceptions.OpenSearchException) -> str:
    if isinstance(error, exceptions.SerializationError):
        return "The reply is not OpenSearch's JSON. Is the URL that of a proxy or of Dashboards?"
    if not isinstance(error, exceptions.TransportError):
        return f"OpenSearch failed: {one_line(str(error.args[0]))}"
    server = f"OpenSearch at {error.address}" if hasattr(error, "address") else "OpenSearch"
    if isinstance(error, exceptions.ConnectionError):
        return _unreachable(error, server)
    if error.status_code == 401:
        return (
            f"{server} wants other credentials (401). Set OPENSEARCH_USERNAME and "
            "OPENSEARCH_PASSWORD, or OPENSEARCH_API_KEY, or OPENSEARCH_TOKEN."
        )
    reason = _reason(error)
    for secret in getattr(error, "secrets", ()):
        reason = reason.replace(secret, "[hidden]")
    reason = one_line(reason)
    if error.error == "index_not_found_exception":
        return f"{server} has {reason}."
    if error.error == "index_closed_exception":
        return f"{server} has closed that index."
    if error.status_code == 403:
        return f"{server} denied the request (403): {reason}."
    return f"{server} answered {error.status_code}: {reason}."


def _unreachable(error: exceptions.ConnectionError, server: str) -> str:
    if isinstance(error, exceptions.ConnectionTimeout):
        return f"{server} did not answer in time. OPENSEARCH_TIMEOUT sets the seconds to wait."
    cause = error.info
    while isinstance(cause, BaseException) and (inner := cause.__cause__ or cause.__context__):
        cause = inner
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"The certificate of {server} is not trusted: {cause.verify_message.rstrip('.')}. "
            "OPENSEARCH_CA_CERT names the file of a private CA."
        )
    if isinstance(cause, ssl.SSLError):
        return (
            f"TLS with {server} failed ({cause.reason}). It may speak plain http, or want a "
            "client certificate (OPENSEARCH_CLIENT_CERT)."
        )
    if isinstance(cause, ConnectionResetError):
        hint = " It may speak only https." if " http://" in server else ""
        return f"{server} closed the connection without a reply.{hint}"
    detail = getattr(cause, "strerror", None) or type(cause).__name__
    return f"Cannot reach {server}: {detail}. Is it running? --url or OPENSEARCH_URL says where."


def _reason(error: exceptions.TransportError) -> str:
    """Returns the engine's reasons, or a gateway's message, or the title of its error page."""
    match error.info:
        case {"error": dict(described)}:
            return reason_of(described)
        case {"error": str(reason)} | {"message": str(reason)} | {"Message": str(reason)}:
            return reason.split("\n\n")[0]  # Amazon goes on to quote the session token
    title = re.search(r"<title>(?:\d{3} )?([^<]+)", str(error.error))
    return title[1] if title else responses.get(int(error.status_code), "no reason given")


def reason_of(error: Json) -> str:
    """Returns the root cause of an error object, and its innermost cause if that says more."""
    root = (error.get("root_cause") or [error])[0]
    inner = innermost_cause(error)
    first, last = root.get("reason") or "", inner.get("reason") or ""
    reasons = [first] if last in first else [first, last]
    return ": ".join(filter(None, reasons)) or str(inner.get("type", "no reason given"))


def innermost_cause(error: Json) -> Json:
    if shards := error.get("failed_shards"):
        error = shards[0].get("reason") or error
    while "caused_by" in error:
        error = error["caused_by"]
    return error


def one_line(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text[:_REASON_CHARS])
    return " ".join(printable.split()).rstrip(".?")
