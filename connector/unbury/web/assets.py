"""Makes a page of its template, scripts and styles, under a policy that allows nothing else."""

import json
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template


def asset(*paths: str) -> str:
    return "\n".join((files("unbury.web") / path).read_text(encoding="utf-8") for path in paths)


def render_page(folder: str, scripts: Sequence[str], data: object, **html: str) -> str:
    """A page with `data` is a saved one, and may ask no server."""
    style = asset("theme.css", f"{folder}/page.css")
    script = asset("dom.js", *(f"{folder}/{name}" for name in scripts))
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        f"connect-src '{'none' if data else 'self'}'; img-src data:; base-uri 'none'; "
        "form-action 'none'; require-trusted-types-for 'script'"
    )
    return Template(asset(f"{folder}/page.html")).substitute(
        html,
        policy=policy,
        style=style,
        script=script,
        data=json.dumps(data).replace("<", "\\u003c"),  # so no text can end the script element
    )


def _digest(source: str) -> str:
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
