"""Checks each request's Host header and reads its body."""

import json
import re
import zlib
from ipaddress import ip_address
from typing import TypeVar

import msgspec
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbury.errors import InputError
from unbury.opensearch.connection import LOOPBACK
from unbury.web.options import MAX_BODY_BYTES, Options
from unbury.web.refusals import Refusal, error_response

T = TypeVar("T")

_SAFE_HEADERS = {
    "Cache-Control": "no-store",  # a reply is for the caller whose credentials fetched it
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page itself carries the rest
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Refuses a foreign Host, by which a web site could read replies (DNS rebinding)."""

    def __init__(self, app: ASGIApp, options: Options) -> None:
        self._app = app
        self._hosts = {*LOOPBACK, options.host.lower(), *map(_name, options.allowed_hosts)}
        self._any_address = options.host in ("0.0.0.0", "::")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFE_HEADERS)
            await send(message)

        host = _name(Headers(scope=scope).get("host", ""))
        app = self._app
        if host not in self._hosts and not (self._any_address and _is_address(host)):
            reason = f"This server does not answer to the host {host!r}. See --allow-host."
            app = error_response(Refusal(400, reason))
        # Routes see the path undecoded, so that an encoded slash stays inside the index name.
        path = scope["raw_path"].decode("latin-1").rstrip("/") or "/"
        await app({**scope, "path": path}, receive, send_safely)


async def read_body(request: Request) -> bytes:
    too_long = Refusal(413, f"The request's body is over the limit of {MAX_BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_long
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_long
        if body and request.headers.get("content-encoding") == "gzip":
            body[:] = zlib.decompressobj(wbits=31).decompress(body, MAX_BODY_BYTES + 1)
    except (ClientDisconnect, zlib.error):
        raise Refusal(400, "The request's body is incomplete or damaged.") from None
    if len(body) > MAX_BODY_BYTES:
        raise too_long
    return bytes(body)


def decoded(body: bytes, shape: type[T], wanted: str) -> T:
    try:  # msgspec's own parser refuses half a surrogate pair, which a document may hold
        return msgspec.convert(json.loads(body), shape)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The body must be {wanted}. {error}.") from None


def _name(host: str) -> str:
    return re.sub(r"^(\[.*\]|[^:]*):\d+$", r"\1", host.lower()).strip("[]")


def _is_address(host: str) -> bool:
    try:
        return bool(ip_address(host))
    except ValueError:
        return False
