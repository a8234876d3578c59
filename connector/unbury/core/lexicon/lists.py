"""Many short lists of numbers in two flat arrays, as a lexicon stores them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbury.core.arrays import Ints


class Lists:
    """From all their values, which may be of any width, and the length of each."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        starts = np.zeros(len(arrays[f"{name}_lengths"]) + 1, np.int32)
        starts[1:] = arrays[f"{name}_lengths"]
        starts.cumsum(out=starts)
        self._starts, self._values = starts.data, arrays[name].data

    def __getitem__(self, number: int) -> Any:
        """A memoryview."""
        return self._values[self._starts[number] : self._starts[number + 1]]

    def flat(self) -> tuple[Ints, Ints]:
        """Where each list starts, and all their values."""
        return np.asarray(self._starts), np.asarray(self._values, np.int32)

    def closure(self, number: int) -> dict[int, int]:
        """Where values are numbers of lists: all that this one leads to, with the fewest steps."""
        steps, found = {number: 0}, [number]
        for current in found:
            for value in self[current]:
                if value not in steps:
                    steps[value] = steps[current] + 1
                    found.append(value)
        return steps
