"""The pseudo-clique search. The only module that touches the C code."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from unbury._kernel import ffi, lib
from unbury.errors import InputError

BUDGET = 5_000_000  # search nodes: under a second's work


@dataclass(frozen=True, slots=True)
class PseudoClique:
    """A union of maximal cliques that overlap."""

    members: tuple[int, ...]  # ascending
    core: tuple[int, ...]  # the members that all its maximal cliques share
    weight: float


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class PseudoCliques(Sequence[PseudoClique]):
    """Heaviest first, ties by members. Items are made on demand from the read-only arrays."""

    weights: NDArray[np.float64]
    offsets: NDArray[np.int64]  # item i is members[offsets[i] : offsets[i + 1]]
    members: NDArray[np.int64]
    in_core: NDArray[np.bool_]  # parallel to members
    groups: NDArray[np.int64]  # per vertex: 0, 1, ... for the greedily disjoint items, else -1
    finished: bool  # False if the budget cut the search short
    examined: int  # cores
    pruned: int

    def __len__(self) -> int:
        return len(self.weights)

    @overload
    def __getitem__(self, index: int) -> PseudoClique: ...
    @overload
    def __getitem__(self, index: slice) -> list[PseudoClique]: ...
    def __getitem__(self, index: int | slice) -> PseudoClique | list[PseudoClique]:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        span = slice(self.offsets[place], self.offsets[place + 1])
        members = self.members[span]
        core = members[self.in_core[span]]
        return PseudoClique(tuple(members.tolist()), tuple(core.tolist()), self.weights.item(place))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"PseudoCliques({list(self)}, finished={self.finished})"


def pseudo_cliques(
    edges: Iterable[Sequence[int]] | NDArray[np.integer],
    weights: Iterable[float] | NDArray[np.number],
    tau: float = 0.8,
    top: int = 15,
    budget: int = BUDGET,
) -> PseudoCliques:
    """The `top` heaviest maximal unions of maximal cliques that overlap by at least `tau`.

    `edges` are pairs of vertex numbers, counted from 0, and `weights` has one for each vertex.
    The result is exact if its `finished` is true, and else the best within `budget` search nodes.
    """
    if not (isinstance(tau, float | Real) and 0 < tau <= 1):
        raise InputError(f"tau must be above 0 and at most 1, not {tau!r}.")
    for name, value in (("top", top), ("budget", budget)):
        if not (isinstance(value, int | Integral) and value >= 1):
            raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")
    pairs = _array(edges, np.int64, (2,), "edges must be pairs of vertex numbers.")
    loads = _array(weights, np.float64, (), "weights must be numbers, one for each vertex.")
    tau, top, budget = float(tau), min(top, 2**31 - 1), min(budget, 2**60)
    found = ffi.new("pcq_result *")
    try:
        status = lib.pcq_search(
            ffi.from_buffer("int64_t[]", pairs),
            len(pairs),
            ffi.from_buffer("double[]", loads),
            len(loads),
            tau,
            top,
            budget,
            found,
        )
        if status not in (lib.PCQ_FINISHED, lib.PCQ_CUT_SHORT):
            raise _failure(status, pairs, loads)
        total = found.offsets[found.count]
        return PseudoCliques(
            weights=_copy(found.weights, found.count, np.float64),
            offsets=_copy(found.offsets, found.count + 1, np.int64),
            members=_copy(found.members, total, np.int64),
            in_core=_copy(found.in_core, total, np.bool_),
            groups=_copy(found.groups, len(loads), np.int64),
            finished=status == lib.PCQ_FINISHED,
            examined=found.examined,
            pruned=found.pruned,
        )
    finally:
        lib.pcq_free(found)


def _array(values: Any, dtype: type, item_shape: tuple[int, ...], complaint: str) -> NDArray[Any]:
    if isinstance(values, Mapping):  # its keys would pass for its values
        raise InputError(complaint)
    try:
        array = values if isinstance(values, np.ndarray) else np.array(list(values))
        if not len(array):
            return np.empty((0, *item_shape), dtype)
        if array.shape[1:] == item_shape:
            return array.astype(dtype, order="C", casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(complaint) from error
    raise InputError(complaint)


def _copy(pointer: Any, count: int, dtype: type) -> NDArray[Any]:
    return np.frombuffer(ffi.buffer(pointer[0:count])[:], dtype)


def _failure(status: int, pairs: NDArray[np.int64], weights: NDArray[np.float64]) -> Exception:
    if status == lib.PCQ_BAD_EDGE:
        edge = pairs[((pairs < 0) | (pairs >= len(weights))).any(axis=1)][0]
        return InputError(
            f"The edge {tuple(edge.tolist())} names a vertex with no weight: "
            f"there are {len(weights)} weights, and vertices are counted from 0."
        )
    if status == lib.PCQ_BAD_WEIGHT:
        for vertex in np.flatnonzero(~np.isfinite(weights) | (weights < 0)):
            return InputError(
                f"Weights must be finite and not negative; vertex {vertex} has {weights[vertex]}."
            )
        return InputError("The weights are too large to add up.")
    return MemoryError("The pseudo-clique search ran out of memory.")
