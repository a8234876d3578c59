"""Binds a port and runs the app until a signal ends it."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from unbury.errors import UnburyError
from unbury.process import become_worker
from unbury.web.app import create_app
from unbury.web.connections import TimedConnection
from unbury.web.options import Options


def serve(
    url: str | None,
    options: Options = Options(),  # noqa: B008  # frozen
    *,
    port: int,
    workers: int = 1,
    ready: Callable[[str], object],
) -> None:
    """Calls `ready` with the server's address, and returns after Ctrl-C or SIGTERM."""
    app = create_app(url, options)  # also for workers, so that bad settings fail here
    config = uvicorn.Config(
        partial(_worker_app, url, options) if workers > 1 else app,
        factory=workers > 1,
        workers=workers,
        log_level="warning",  # an access log would hold users' queries
        access_log=False,
        lifespan="off",
        http=TimedConnection,
        ws="none",
        server_header=False,
        proxy_headers=False,  # nothing reads the caller's address
        timeout_graceful_shutdown=5,
    )
    # uvicorn shuts down on either signal, and then raises it again.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _listen(options.host, port) as listener, suppress(KeyboardInterrupt):
            host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(options.host, options.host)
            ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
            if workers > 1:
                Multiprocess(config, [listener]).run()
            else:
                uvicorn.Server(config).run([listener])
    finally:
        signal.signal(signal.SIGTERM, previous)


def _worker_app(url: str | None, options: Options) -> FastAPI:
    become_worker()
    return create_app(url, options)


def page_address(base: str, index: str, query: str) -> str:
    return f"{base}/?{urlencode({'index': index, 'q': query})}"


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise UnburyError(f"Cannot listen on {host}, port {port}: {cause}.") from None
