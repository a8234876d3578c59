"""The few best of many, for other compiled loops. leaders.pxd declares it to them."""

import numpy as np
from cython.cimports.unbury.core.buffers import Int


class Leaders:
    """The first `size` of `numbers` are the best so far, in order. A tie goes to the lower."""

    def __init__(self, most: Int) -> None:
        self.numbers, self.scores, self.size = np.empty(most, np.intp), np.empty(most), 0

    def offer(self, number: Int, score: float) -> None:
        most, place = len(self.numbers), self.size
        while place and (
            score > self.scores[place - 1]
            or (score == self.scores[place - 1] and number < self.numbers[place - 1])
        ):
            if place < most:
                self.numbers[place] = self.numbers[place - 1]
                self.scores[place] = self.scores[place - 1]
            place -= 1
        if place < most:
            self.numbers[place], self.scores[place] = number, score
            self.size = min(self.size + 1, most)
