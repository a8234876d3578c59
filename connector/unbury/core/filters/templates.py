"""The filter of a log's template: all the fixed parts of its label, each as a phrase.

Single words would not do, since "logged in" and "logged out" differ in a stop word.
"""

import re
from collections.abc import Sequence

from unbury.core.filters.indexed import droppable, indexed_text, stands_alone
from unbury.core.hits.fields import Hit, source_of
from unbury.core.text.characters import fold
from unbury.results import Cluster

_USUAL = 0.9  # the share of members that must have a part


def fixed_parts(
    cluster: Cluster, hits: Sequence[Hit], paths: Sequence[str], language: str
) -> tuple[list[str], set[int]]:
    """Those that its lines have as they stand, and the ranks of the members that have them all."""
    sources = {rank: source_of(hits[rank - 1]) for rank in cluster.ranks}
    lines = {
        rank: "\n".join([indexed_text(source, path) for path in paths])
        for rank, source in sources.items()
    }
    parts, found = [], set(lines)
    waiting = [part.strip() for part in cluster.label.split("…")]
    for part in waiting:
        if droppable(language).issuperset(re.findall(r"\w+", fold(part))):
            continue
        holders = {rank for rank, line in lines.items() if stands_alone(part, line)}
        if len(holders) >= _USUAL * len(lines):
            parts.append(part)
            found &= holders
        elif " " in part:
            waiting += part.split()
    return parts, found
