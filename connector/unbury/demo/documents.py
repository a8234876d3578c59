"""Makes the demo's documents from the docstrings of installed libraries."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from opensearchpy import OpenSearch, helpers

LIBRARIES = ("nltk", "numpy", "scipy", "sklearn")
_LEAST_WORDS = 12
_MAPPING = {
    "properties": {
        "title": {"type": "text", "analyzer": "english"},
        "text": {"type": "text", "analyzer": "english"},
        "library": {"type": "keyword"},
    }
}
# Where the prose ends: a section's heading, a list of fields, an example or a directive.
_REFERENCE = re.compile(r"^\s*(.+\n\s*-{3,}|:\w+( \S+)?: |>>>|\.\. |Read more in)", re.MULTILINE)
_MARKUP = re.compile(r":math:`[^`]*`|:[\w:]+:(?=`)|\[\w+\]_|[`*]")

Document = dict[str, str]


@cache
def docstrings() -> dict[str, Document]:
    """Returns documents by class or function name. Parsing the source is faster than importing."""
    by_prose: dict[str, tuple[str, Document]] = {}
    for library in LIBRARIES:
        for name, docstring in _library_docstrings(library):
            prose = " ".join(_MARKUP.sub("", _REFERENCE.split(docstring)[0]).split())
            if prose.count(" ") >= _LEAST_WORDS:
                title, *text = re.split(r"(?<=\w\w\.) ", prose, maxsplit=1)
                document = {"title": title, "text": "".join(text), "library": library}
                by_prose.setdefault(prose, (name, document))
    return dict(by_prose.values())


def load(client: OpenSearch, index: str, documents: dict[str, Document]) -> None:
    """Creates the index, and fails if it exists."""
    settings = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
    client.indices.create(index=index, body={"settings": settings, "mappings": _MAPPING})
    actions = ({"_id": name, "_source": document} for name, document in documents.items())
    helpers.bulk(client, actions, index=index)
    client.indices.refresh(index=index)


def _library_docstrings(library: str) -> Iterator[tuple[str, str]]:
    spec = find_spec(library)
    assert spec and spec.origin  # a dependency of ours
    root = Path(spec.origin).parent
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root.parent).with_suffix("").parts
        if {"test", "tests", "testing", "externals", "distutils", "f2py", "_lib"}.isdisjoint(parts):
            module = ".".join(part for part in parts if not part.startswith("_"))
            yield from _public_docstrings(module, ast.parse(path.read_bytes()).body)


def _public_docstrings(scope: str, body: Iterable[ast.stmt]) -> Iterator[tuple[str, str]]:
    for node in body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_"):
            yield f"{scope}.{node.name}", ast.get_docstring(node) or ""
            if isinstance(node, ast.ClassDef):
                yield from _public_docstrings(f"{scope}.{node.name}", node.body)
