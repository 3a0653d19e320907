"""From whatever a caller passes to the exact types that the native module takes."""

import json
import math
import operator
import os
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InvalidInput, LimitError

Voxel: TypeAlias = tuple[int, int, int]
#: A box's lowest voxel, and its highest corner, which is not itself inside.
Bounds: TypeAlias = tuple[Voxel, Voxel]
BoundsLike: TypeAlias = tuple[ArrayLike, ArrayLike]
#: A voxel, and how far across it a point lies.
Place: TypeAlias = tuple[Voxel, tuple[float, float, float]]
Index: TypeAlias = tuple[SupportsIndex | slice, SupportsIndex | slice, SupportsIndex | slice]
Path: TypeAlias = str | os.PathLike[str]
Scalar = TypeVar("Scalar", bound=np.generic)

#: Coordinates run from minus this up to but not including this.
RANGE = 1 << 60
MAX_MATERIAL = 32766
#: Stands in an array of ids for a voxel that has not been generated.
UNSET = 0xFFFF
CHUNK = 64
NOWHERE: Bounds = ((0, 0, 0), (0, 0, 0))


def memory() -> int:
    """The machine's memory in bytes. Where the system does not say, an allocation that is too large fails by itself."""
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else sys.maxsize


def require_room(shape: Sequence[int], bytes_each: int) -> None:
    needed = math.prod(shape) * bytes_each
    if needed > memory():
        raise LimitError(
            f"an array of shape {tuple(shape)} takes {needed} bytes, and this machine has {memory()}: "
            "ask for a smaller box, or use `sparse` or `budwood.distributed.to_dask`"
        )


def three(values: Any, what: str) -> list[Any]:
    items = list(values) if np.iterable(values) else [values]
    if len(items) != 3:
        raise InvalidInput(f"{what} needs three numbers, and has {len(items)}")
    return items


def whole(number: Any, what: str, low: int = -RANGE, high: int = RANGE) -> int:
    """An integer from `low` to `high`, which may be written as `4.0`."""
    try:
        value = int(number) if isinstance(number, float | np.floating) and float(number).is_integer() else operator.index(number)
    except TypeError:
        raise InvalidInput(f"{what} is {number!r}, but must be a whole number") from None
    if not low <= value <= high:
        raise InvalidInput(f"{what} is {value}, but must be from {low} to {high}")
    return value


def voxel(at: object) -> Voxel:
    x, y, z = (whole(it, "a coordinate") for it in three(at, "a voxel"))
    return x, y, z


def place(at: ArrayLike) -> Place:
    """A point that keeps every digit of an integer, however large."""
    numbers = three(at, "a point")
    if not all(isinstance(it, int | np.integer) or math.isfinite(it) for it in numbers):
        raise InvalidInput(f"the point {numbers} is not finite")
    floors = [it if isinstance(it, int | np.integer) else math.floor(it) for it in numbers]
    x, y, z = (float(it - floor) for it, floor in zip(numbers, floors, strict=True))
    return voxel(floors), (x, y, z)


def bounds(box: BoundsLike) -> Bounds:
    if not np.iterable(box) or len(box) != 2:
        raise InvalidInput(f"a box is its lowest voxel and its highest corner, and not {box!r}")
    low, high = voxel(box[0]), voxel(box[1])
    if any(a > b for a, b in zip(low, high, strict=True)):
        raise InvalidInput(f"the box's minimum {low} lies beyond its maximum {high}")
    return low, high


def shape_of(box: Bounds) -> Voxel:
    x, y, z = (high - low for low, high in zip(*box, strict=True))
    return x, y, z


def grown(box: Bounds, margin: int) -> Bounds:
    return voxel([max(it - margin, -RANGE) for it in box[0]]), voxel([min(it + margin, RANGE) for it in box[1]])


def intersection(one: Bounds, other: Bounds) -> Bounds | None:
    low, high = voxel(list(map(max, one[0], other[0]))), voxel(list(map(min, one[1], other[1])))
    return (low, high) if all(a < b for a, b in zip(low, high, strict=True)) else None


def has_open_end(index: Index) -> bool:
    return isinstance(index, tuple) and any(isinstance(it, slice) and None in (it.start, it.stop) for it in index)


def sliced(index: Index, extent: Bounds) -> tuple[Bounds, tuple[int | slice, ...]]:
    """The box that an index names, and the index that gives an array of that box its shape.

    An end that is left out is that of `extent`.
    """
    if not isinstance(index, tuple) or len(index) != 3:
        raise InvalidInput("an index has an integer or a slice for each of x, y and z")
    ranges = []
    picks: list[int | slice] = []
    for axis, part in enumerate(index):
        if isinstance(part, slice):
            if part.step not in (None, 1):
                raise InvalidInput(f"a slice's step is {part.step}, but must be 1")
            start = extent[0][axis] if part.start is None else whole(part.start, "a coordinate")
            stop = extent[1][axis] if part.stop is None else whole(part.stop, "a coordinate")
            ranges.append((start, max(start, stop)))
            picks.append(slice(None))
        else:
            start = whole(part, "a coordinate", high=RANGE - 1)
            ranges.append((start, start + 1))
            picks.append(0)
    low, high = zip(*ranges, strict=True)
    return (voxel(low), voxel(high)), tuple(picks)


def packed(array: ArrayLike, dtype: type[Scalar]) -> NDArray[Scalar]:
    """The array in C order and aligned, which copies it only if it is not."""
    return np.require(array, dtype, ["C", "A", "E"])


def numbers(values: ArrayLike, what: str, kinds: str = "biuf") -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InvalidInput(f"{what} are no array: {error}") from None
    if array.size and array.dtype.kind not in kinds:
        raise InvalidInput(f"{what} must be {'numbers' if 'f' in kinds else 'integers'}, and are of type {array.dtype}")
    return array


def integers(values: ArrayLike, what: str, dtype: type[Scalar], low: int, high: int) -> NDArray[Scalar]:
    """Integers in another type, once it is clear that none would wrap around."""
    array = numbers(values, what, "biu")
    if array.dtype != dtype and array.size and not low <= int(array.min()) <= int(array.max()) <= high:
        raise InvalidInput(f"{what} run from {array.min()} to {array.max()}, but must be from {low} to {high}")
    return packed(array, dtype)


def rows(array: NDArray[Scalar], what: str) -> NDArray[Scalar]:
    """An array whose last axis has three numbers, as `[n, 3]`."""
    if array.shape[-1:] != (3,) and array.shape != (0,):
        raise InvalidInput(f"{what} must have the shape [..., 3], and have {array.shape}")
    return array.reshape(-1, 3)


def voxels(points: ArrayLike) -> NDArray[np.int64]:
    return integers(points, "the voxels", np.int64, -RANGE, RANGE - 1)


def floats(points: ArrayLike, what: str) -> NDArray[np.float64]:
    return packed(numbers(points, what), np.float64)


def to_json(value: object) -> str:
    def plain(it: Any) -> Any:
        if isinstance(it, os.PathLike):
            return os.fspath(it)
        if isinstance(it, np.ndarray | np.generic):
            return it.tolist()
        raise InvalidInput(f"{it!r} is no number, text or array")

    try:
        return json.dumps(value, default=plain, allow_nan=False)
    except InvalidInput:
        raise
    except ValueError:
        raise InvalidInput(f"a number is not finite, in {value!r}") from None
