"""Logins and TLS, from the variables that docs/security.md lists. No message quotes a value."""

import os
import re
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import urllib3
from opensearchpy import Urllib3AWSV4SignerAuth, Urllib3HttpConnection

from unbury.errors import InputError, needs_extra
from unbury.opensearch.failures import one_line


def authentication(login: tuple[str, str] | None) -> dict[str, Any]:
    user, password = login or ("", "")
    user = user or secret("OPENSEARCH_USERNAME")
    password = password or secret("OPENSEARCH_PASSWORD")
    key, token = secret("OPENSEARCH_API_KEY").strip(), secret("OPENSEARCH_TOKEN").strip()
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


def secret(name: str) -> str:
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
        raise InputError(f"Cannot load AWS credentials: {one_line(str(error))}.") from None
    if identity is None:
        raise InputError("OPENSEARCH_AWS_REGION is set, but no AWS credentials were found.")
    return Urllib3AWSV4SignerAuth(identity, region, "es")


def tls_context(credentials: bool) -> ssl.SSLContext:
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
        password = secret("OPENSEARCH_CLIENT_KEY_PASSWORD")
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
