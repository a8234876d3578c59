"""Makes a client from a URL and the environment.

docs/security.md lists the variables read here. No message quotes their values, or a URL as
it was given, since either can hold a secret.
"""

import os
import re
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from opensearchpy import OpenSearch

from unbury.errors import InputError
from unbury.opensearch.credentials import authentication, tls_context
from unbury.opensearch.transport import REPLY_SECONDS, Connection, Serializer

DEFAULT_URL = "http://localhost:9200"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECT_SECONDS = 5
_POOLED_CONNECTIONS = 32


def connect(url: str | None = None, *, credentials: bool = True) -> OpenSearch:
    """Returns a client for `url`, or else OPENSEARCH_URL. Sends nothing yet.

    With credentials=False it holds no password, key, token, client certificate or AWS
    identity, whatever the URL and the environment offer.
    """
    hosts, login = _parse(url or os.environ.get("OPENSEARCH_URL") or DEFAULT_URL)
    options = authentication(login) if credentials else {}
    if any(host["use_ssl"] for host in hosts):
        options["ssl_context"] = tls_context(credentials)
    return OpenSearch(
        hosts,
        connection_class=Connection,
        serializer=Serializer(),
        timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=_reply_seconds()),
        max_retries=len(hosts) + 1,
        pool_maxsize=_POOLED_CONNECTIONS,
        **options,
    )


def _parse(urls: str) -> tuple[list[dict[str, Any]], tuple[str, str] | None]:
    """Returns the hosts of a comma-separated list of URLs, and its user and password, if any."""
    hosts, logins = [], set()
    for part in re.split(r"(?i),\s*(?=https?://)", urls.strip()):
        scheme, rest = part.split("://", 1) if "://" in part else ("", part)
        login, _, addresses = rest.rpartition("@")
        if re.search("[/?#]", login):
            raise InputError(
                "The password in the OpenSearch URL must be percent-encoded. "
                "OPENSEARCH_PASSWORD takes it as it is."
            )
        if login:
            user, _, password = login.partition(":")
            logins.add((unquote(user), unquote(password)))
        hosts += [_host(scheme.lower(), address.strip()) for address in addresses.split(",")]
    if len(logins) > 1:
        raise InputError("The OpenSearch URLs hold different users or passwords. Give one login.")
    return hosts, logins.pop() if logins else None


def _host(scheme: str, address: str) -> dict[str, Any]:
    malformed = InputError(
        "The OpenSearch URL is malformed. Write http(s)://host[:port][/path], with commas "
        "between several."
    )
    try:
        url = urlsplit(f"//{address}")
        port = url.port
    except ValueError:
        raise malformed from None
    if not url.hostname or scheme not in ("", "http", "https") or re.search(r"[\s?#]", address):
        raise malformed
    # With no scheme, credentials leave this machine only under TLS.
    secure = scheme == "https" or (not scheme and url.hostname not in LOOPBACK)
    return {
        "host": url.hostname,
        "port": port or {"": 9200, "http": 80, "https": 443}[scheme],
        "use_ssl": secure,
        "url_prefix": url.path.strip("/"),
    }


def _reply_seconds() -> float:
    seconds = os.environ.get("OPENSEARCH_TIMEOUT", "").strip() or str(REPLY_SECONDS)
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", seconds) or not float(seconds):
        raise InputError("OPENSEARCH_TIMEOUT must be a number of seconds above 0.")
    return float(seconds)
