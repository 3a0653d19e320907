"""Solids that an edit can fill or paint. A voxel is inside when its centre is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arguments import BoundsLike, place

#: From `points[n, 3]` to `n` signed distances, which are negative inside.
DistanceFunction = Callable[[NDArray[np.float64]], ArrayLike]


class Shape:
    """The base of the built-in solids."""

    def _keys(self) -> dict[str, Any]:
        """Its keys in a `fill` command."""
        raise NotImplementedError


@dataclass(frozen=True)
class Box(Shape):
    """A half-open box. `rotation` is a quaternion `(x, y, z, w)` about its middle, as SciPy's `as_quat` gives."""

    min: ArrayLike
    max: ArrayLike
    rotation: ArrayLike | None = None

    def _keys(self) -> dict[str, Any]:
        keys: dict[str, Any] = {"shape": {"box": {"min": self.min, "max": self.max}}}
        if self.rotation is not None:
            (low, low_part), (high, high_part) = place(self.min), place(self.max)
            # From `at`, the middle is exact however far out the box lies.
            size = np.subtract(high, low) + high_part
            box = {"min": low_part, "max": size}
            keys = {"at": low, "shape": {"box": box}, "pivot": (size + low_part) / 2, "rotation": self.rotation}
        return keys


@dataclass(frozen=True)
class Sphere(Shape):
    center: ArrayLike
    radius: float

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"sphere": {"center": self.center, "radius": self.radius}}}


@dataclass(frozen=True)
class Capsule(Shape):
    """Everything within `radius` of a line segment."""

    start: ArrayLike
    end: ArrayLike
    radius: float

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"capsule": {"from": self.start, "to": self.end, "radius": self.radius}}}


@dataclass(frozen=True)
class Cylinder(Shape):
    start: ArrayLike
    end: ArrayLike
    radius: float

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"cylinder": {"from": self.start, "to": self.end, "radius": self.radius}}}


@dataclass(frozen=True)
class Cone(Shape):
    start: ArrayLike
    end: ArrayLike
    radius: float
    end_radius: float = 0.0

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"cone": {"from": self.start, "to": self.end, "radius": self.radius, "end_radius": self.end_radius}}}


@dataclass(frozen=True)
class Prism(Shape):
    """An upright prism over a polygon of `(x, z)`, or on a map of eastings and northings."""

    polygon: ArrayLike
    bottom: float
    top: float

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"prism": {"polygon": self.polygon, "bottom": self.bottom, "top": self.top}}}


@dataclass(frozen=True)
class Sweep(Shape):
    """A profile of `(right, up)` that is carried along a path, and stays upright."""

    profile: ArrayLike
    path: ArrayLike

    def _keys(self) -> dict[str, Any]:
        return {"shape": {"sweep": {"profile": self.profile, "path": self.path}}}


@dataclass(frozen=True)
class Field:
    """The solid in which a function of your own is not positive, cut off at a box.

    It need not be an exact distance, but may change by at most `slope` for each voxel. With an infinite slope, every
    voxel of the box is sampled. The function is called on thousands of points at a time, from any thread.
    """

    distance: DistanceFunction
    box: BoundsLike
    slope: float = 1.0
