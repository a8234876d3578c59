"""A namer that calls an OpenAI-compatible chat endpoint, and contacts nothing else."""

import os
import re
import ssl
from typing import Any

from unbury.errors import InputError, UnburyError, needs_extra
from unbury.opensearch.credentials import secret
from unbury.topics import Namer

_SECONDS = "30"
_TOKENS = 1000  # two lines need few, but some models think aloud first
_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent")


def chat_namer(url: str, model: str) -> Namer:
    with needs_extra("namer"):
        import openai
    url = url.rstrip("/").removesuffix("/chat/completions")
    key, seconds = _key(url), os.environ.get("UNBURY_NAMER_TIMEOUT") or _SECONDS
    if not (re.fullmatch(r"\d{1,5}(\.\d+)?", seconds) and float(seconds)):
        raise InputError(f"UNBURY_NAMER_TIMEOUT must be a number of seconds, not {seconds!r}.")
    authorities = ssl.create_default_context()

    def with_own_headers(request: Any) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another host."""
        for name in {*request.headers} - {*_HEADERS}:
            del request.headers[name]
        if key:
            request.headers["authorization"] = f"Bearer {key}"

    def ask(prompt: str) -> str:
        hooks = {"request": [with_own_headers]}
        http = openai.DefaultHttpxClient(
            follow_redirects=False, trust_env=False, verify=authorities, event_hooks=hooks
        )
        with openai.OpenAI(base_url=url, api_key="none", max_retries=0, http_client=http) as client:
            try:
                reply = client.chat.completions.create(
                    model=model,
                    messages=[{"role": "user", "content": prompt}],
                    max_completion_tokens=_TOKENS,
                    timeout=float(seconds),
                )
            except openai.APIStatusError as error:
                raise UnburyError(f"HTTP {error.status_code}") from None
            except openai.APITimeoutError:
                raise UnburyError(f"no reply in {seconds} s; see UNBURY_NAMER_TIMEOUT") from None
            except openai.APIConnectionError:
                raise UnburyError("no connection") from None
        if not getattr(reply, "choices", None):
            raise UnburyError("its answer is no chat completion")
        return reply.choices[0].message.content or ""

    return ask


def _key(url: str) -> str:
    """OPENAI_API_KEY goes only to the host that it is meant for."""
    key = secret("UNBURY_NAMER_KEY").strip()
    if url == (os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1").rstrip("/"):
        key = key or os.environ.get("OPENAI_API_KEY", "").strip()
    if not re.fullmatch("[!-~]*", key):
        raise InputError("The namer's key must be one word of ASCII characters.")
    return key
