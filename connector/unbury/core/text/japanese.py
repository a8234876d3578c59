"""Morphological analysis of Japanese, with Sudachi."""

import re
from functools import cache
from typing import Any

from unbury.errors import needs_extra

_RUN = re.compile(r"[\u3005\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f]{1,4000}")


@cache
def _dictionary() -> Any:
    with needs_extra("japanese"):
        from sudachipy import Dictionary

        return Dictionary()


def word_starts(text: str) -> list[int]:
    analyser = _dictionary().tokenizer(mode="B")
    return [
        run.start() + word.begin()
        for run in _RUN.finditer(text)
        for word in analyser.tokenize(run[0])
    ]
