"""Reads the scripts and styles that pages inline, and hashes them for the security policy."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files


def asset(*paths: str) -> str:
    return "\n".join((files("unbury.web") / path).read_text(encoding="utf-8") for path in paths)


def policy_digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
