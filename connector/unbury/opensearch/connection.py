"""Reaching OpenSearch, and saying in one line why it could not be reached.

docs/security.md lists the variables read here. No message quotes their values, or a URL as
it was given, since either can hold a secret.
"""

import os
import re
import ssl
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import urllib3
from opensearchpy import OpenSearch, Urllib3AWSV4SignerAuth, Urllib3HttpConnection, exceptions

from unbury.errors import InputError, UnburyError, needs_extra

DEFAULT_URL = "http://localhost:9200"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_CONNECT_SECONDS = 5
_REPLY_SECONDS = 120
_BUSY_PAUSES = (0.1, 0.2, 0.4, 0.8, 1.6)  # seconds before each new try after a 429
_POOLED_CONNECTIONS = 32
_REASON_CHARS = 400


def connect(url: str | None = None, *, credentials: bool = True) -> OpenSearch:
    """A client for `url`, or else OPENSEARCH_URL. Sends nothing yet.

    With credentials=False it holds no password, key, token, client certificate or AWS
    identity, whatever the URL and the environment offer.
    """
    hosts, login = _parse(url or os.environ.get("OPENSEARCH_URL") or DEFAULT_URL)
    options = _authentication(login) if credentials else {}
    if any(host["use_ssl"] for host in hosts):
        options["ssl_context"] = _tls(credentials)
    return OpenSearch(
        hosts,
        connection_class=_Connection,
        timeout=urllib3.Timeout(connect=_CONNECT_SECONDS, read=_reply_seconds()),
        max_retries=len(hosts) + 1,
        pool_maxsize=_POOLED_CONNECTIONS,
        **options,
    )


@contextmanager
def opensearch_errors() -> Iterator[None]:
    """Turns the client's exceptions into an UnburyError that names the cause."""
    try:
        yield
    except exceptions.OpenSearchException as error:
        raise UnburyError(explain(error)) from None


def explain(error: exceptions.OpenSearchException) -> str:
    """One line, free of secrets, for an exception of a client from `connect`."""
    if isinstance(error, exceptions.SerializationError):
        return "The reply is not OpenSearch's JSON. Is the URL that of a proxy or of Dashboards?"
    if not isinstance(error, exceptions.TransportError):
        return f"OpenSearch failed: {_one_line(str(error.args[0]))}"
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
    reason = _one_line(reason)
    if error.error == "index_not_found_exception":
        return f"{server} has {reason}."
    if error.status_code == 403:
        return f"{server} denied the request (403): {reason}."
    return f"{server} answered {error.status_code}: {reason}."


class _Connection(Urllib3HttpConnection):
    """Waits out a busy server, and marks each error with what `explain` needs."""

    def perform_request(self, *args: Any, **kwargs: Any) -> Any:
        pauses = list(_BUSY_PAUSES)
        while True:
            try:
                return super().perform_request(*args, **kwargs)
            except exceptions.TransportError as error:
                if error.status_code != 429 or not pauses:
                    sent = self.headers.get("authorization", "").split()[1:]
                    vars(error).update(address=self.host + self.url_prefix, secrets=sent)
                    raise
            time.sleep(pauses.pop(0))

    def log_request_fail(self, *args: Any, **kwargs: Any) -> None:
        """Logs nothing: a proxy's refusal may quote the credentials."""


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
    """The engine's root cause, or else the title of a proxy's error page."""
    match error.info:
        case {"error": {"root_cause": [{"reason": str(reason)}, *_]}}:
            return reason
        case {"error": {"reason": str(reason)} | str(reason)} | {"message": str(reason)}:
            return reason
    title = re.search(r"<title>(?:\d{3} )?([^<]+)", str(error.error))
    return title[1] if title else responses.get(int(error.status_code), "no reason given")


def _one_line(text: str) -> str:
    printable = "".join(char if char.isprintable() else " " for char in text[:_REASON_CHARS])
    return " ".join(printable.split()).rstrip(".?")


def _parse(urls: str) -> tuple[list[dict[str, Any]], tuple[str, str] | None]:
    """The hosts of a comma-separated list of URLs, and the user and password in it, if any."""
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


def _authentication(login: tuple[str, str] | None) -> dict[str, Any]:
    user, password = login or ("", "")
    user = user or _secret("OPENSEARCH_USERNAME")
    password = password or _secret("OPENSEARCH_PASSWORD")
    key, token = _secret("OPENSEARCH_API_KEY").strip(), _secret("OPENSEARCH_TOKEN").strip()
    region = os.environ.get("OPENSEARCH_AWS_REGION")
    ways = {
        "a user and password": user or password,
        "OPENSEARCH_API_KEY": key,
        "OPENSEARCH_TOKEN": token,
        "OPENSEARCH_AWS_REGION": region,
    }
    if len(given := [name for name, value in ways.items() if value]) > 1:
        raise InputError(f"Give one way to log in to OpenSearch, not {' and also '.join(given)}.")
    if not given:
        return {}
    if region:
        return {"http_auth": _aws_signer(region)}
    if key:
        header = f"ApiKey {_base64(key) if ':' in key else key}"
    elif token:
        header = f"Bearer {token}"
    elif user and password:
        header = f"Basic {_base64(f'{user}:{password}')}"
    else:
        raise InputError(f"OPENSEARCH_{'PASSWORD' if user else 'USERNAME'} is missing.")
    if not re.fullmatch(r"\w+ [!-~]+", header):
        raise InputError(f"{given[0]} must be one word of ASCII characters.")
    return {"headers": {"authorization": header}}


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="surrogateescape")).decode()


def _secret(name: str) -> str:
    """The variable's value, or the content of the file that NAME_FILE names."""
    value, path = os.environ.get(name, ""), os.environ.get(f"{name}_FILE")
    if not path:
        return value
    if value:
        raise InputError(f"Set {name} or {name}_FILE, not both.")
    try:
        value = Path(path).expanduser().read_text(encoding="utf-8-sig").rstrip("\n")
    except (OSError, UnicodeDecodeError) as error:
        why = getattr(error, "strerror", "not UTF-8")
        raise InputError(f"Cannot read the file that {name}_FILE names: {why}.") from None
    if not value:
        raise InputError(f"The file that {name}_FILE names is empty.")
    return value


def _aws_signer(region: str) -> Urllib3AWSV4SignerAuth:
    with needs_extra("aws"):
        from botocore.exceptions import BotoCoreError
        from botocore.session import get_session
    try:
        identity = get_session().get_credentials()
    except BotoCoreError as error:
        raise InputError(f"Cannot load AWS credentials: {_one_line(str(error))}.") from None
    if identity is None:
        raise InputError("OPENSEARCH_AWS_REGION is set, but no AWS credentials were found.")
    return Urllib3AWSV4SignerAuth(identity, region, "es")


def _tls(credentials: bool) -> ssl.SSLContext:
    with _pem_in("OPENSEARCH_CA_CERT"):
        context = ssl.create_default_context(cafile=os.environ.get("OPENSEARCH_CA_CERT") or None)
    if not os.environ.get("OPENSEARCH_CA_CERT") and not context.get_ca_certs():
        context.load_verify_locations(Urllib3HttpConnection.default_ca_certs())
    verify = os.environ.get("OPENSEARCH_VERIFY_TLS", "").lower() or "true"
    if verify not in ("true", "false"):
        raise InputError("OPENSEARCH_VERIFY_TLS must be true or false.")
    if verify == "false":
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        urllib3.disable_warnings(urllib3.exceptions.InsecureRequestWarning)
    certificate, key = (os.environ.get(f"OPENSEARCH_CLIENT_{part}") for part in ("CERT", "KEY"))
    if credentials and key and not certificate:
        raise InputError("OPENSEARCH_CLIENT_KEY is set, but OPENSEARCH_CLIENT_CERT is missing.")
    if credentials and certificate:
        # Always a password, if empty: OpenSSL would otherwise prompt for one under cron.
        password = _secret("OPENSEARCH_CLIENT_KEY_PASSWORD")
        with _pem_in("OPENSEARCH_CLIENT_CERT, OPENSEARCH_CLIENT_KEY and its password"):
            context.load_cert_chain(certificate, key or None, password)
    return context


@contextmanager
def _pem_in(variables: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        why = "not valid PEM, or no match" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"Cannot load {variables}: {why}.") from None


def _reply_seconds() -> float:
    seconds = os.environ.get("OPENSEARCH_TIMEOUT", "").strip() or str(_REPLY_SECONDS)
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", seconds) or not float(seconds):
        raise InputError("OPENSEARCH_TIMEOUT must be a number of seconds above 0.")
    return float(seconds)
