"""A few occurrences of a phrase, which vote on how far it reaches. spans.pxd declares them."""

import numpy as np
from cython.cimports.unbury.core.buffers import Flag, Int, IntView


class Spans:
    """The first `size` of `first` and `last` are their tokens."""

    def __init__(self, most: Int) -> None:
        self.first, self.last, self._new_first, self._new_last = np.empty((4, most), np.intp)
        self.size = self._proposed = 0

    def start(self, occurrences: IntView, tokens: Int) -> None:
        self.size = min(len(occurrences), len(self.first))
        for at in range(self.size):
            self.first[at], self.last[at] = occurrences[at], occurrences[at] + tokens - 1

    def propose(self, first: Int, last: Int) -> None:
        """A longer span for one of them."""
        self._new_first[self._proposed], self._new_last[self._proposed] = first, last
        self._proposed += 1

    def vote(self) -> Flag:
        """The longer spans replace them all, if most have one."""
        size, self._proposed = self._proposed, 0
        if 2 * size <= self.size:
            return False
        for at in range(size):
            self.first[at], self.last[at] = self._new_first[at], self._new_last[at]
        self.size = size
        return True
