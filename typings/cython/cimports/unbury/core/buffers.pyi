# The types of core/buffers.pxd. An array fits them, but they lack its methods.

from collections.abc import Iterator
from typing import Any, Protocol, TypeAlias, TypeVar

_Index = TypeVar("_Index", contravariant=True)
_Element = TypeVar("_Element", covariant=True)

class _View(Protocol[_Index, _Element]):
    @property
    def shape(self) -> tuple[int, ...]: ...
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __getitem__(self, at: _Index, /) -> _Element: ...

class _Buffer(_View[_Index, _Element], Protocol):
    def __setitem__(self, at: _Index, value: Any, /) -> None: ...

Int: TypeAlias = int
Key: TypeAlias = int
Flag: TypeAlias = bool
Single: TypeAlias = float

IntView: TypeAlias = _View[int, int]
IntBuffer: TypeAlias = _Buffer[int, int]
IndexView: TypeAlias = _View[int, int]
IndexBuffer: TypeAlias = _Buffer[int, int]
CodeView: TypeAlias = _View[int, int]
CodeBuffer: TypeAlias = _Buffer[int, int]
KeyView: TypeAlias = _View[int, int]
KeyBuffer: TypeAlias = _Buffer[int, int]
ByteView: TypeAlias = _View[int, int]
ByteBuffer: TypeAlias = _Buffer[int, int]
FloatView: TypeAlias = _View[int, float]
FloatBuffer: TypeAlias = _Buffer[int, float]
DoubleView: TypeAlias = _View[int, float]
DoubleBuffer: TypeAlias = _Buffer[int, float]
MatrixView: TypeAlias = _View[tuple[int, int], float]
MatrixBuffer: TypeAlias = _Buffer[tuple[int, int], float]
StepsView: TypeAlias = _View[tuple[int, int], int]

def bit_count(bits: int) -> int: ...
def prefetch(address: object) -> None: ...
