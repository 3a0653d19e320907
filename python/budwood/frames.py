"""How a world's voxels lie in an imported file's coordinates, and on a map."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from affine import Affine
from numpy.typing import ArrayLike, NDArray

from . import arguments
from .arguments import Bounds, Voxel


@dataclass(frozen=True)
class Units:
    """The world's point `at + d` is the file's point `origin + d * voxel_size`."""

    at: Voxel
    origin: tuple[float, float, float]
    voxel_size: tuple[float, float, float]

    @classmethod
    def _of(cls, form: dict[str, Any]) -> Self:
        return cls(tuple(form["at"]), tuple(form["origin"]), tuple(form["voxel_size"]))


@dataclass(frozen=True)
class MapFrame:
    """A world's place on a map, as `rasterio` spells it. The world's x is a raster's column, and its z the row."""

    #: An EPSG code or well-known text, if the system has a name.
    crs: str | None
    #: From `(x, z)` to an easting and a northing.
    transform: Affine
    #: The height of `y = 0`, and what each voxel adds to it.
    datum: float
    rise: float

    @classmethod
    def _of(cls, form: dict[str, Any], first: Voxel = (0, 0, 0)) -> Self:
        """The frame in which the voxel `first` is the origin."""
        (a, d), (b, e) = form["steps"]
        easting, northing, height = form["origin"]
        x, y, z = (own - at for own, at in zip(first, form["at"], strict=True))
        transform = Affine(a, b, easting + a * x + b * z, d, e, northing + d * x + e * z)
        return cls(form["system"], transform, height + form["rise"] * y, form["rise"])

    def to_map(self, points: ArrayLike) -> NDArray[np.float64]:
        """The easting, the northing and the height of points of the world."""
        x, y, z = np.moveaxis(self._points(points), -1, 0)
        a, b, c, d, e, f = self.transform[:6]
        return np.stack([a * x + b * z + c, d * x + e * z + f, self.datum + self.rise * y], axis=-1)

    def to_world(self, positions: ArrayLike) -> NDArray[np.float64]:
        """The points of the world at eastings, northings and heights. Their floors are the voxels there."""
        easting, northing, height = np.moveaxis(self._points(positions), -1, 0)
        a, b, c, d, e, f = self.transform[:6]
        # Dividing last keeps the corner of a cell a corner.
        x = ((easting - c) * e - (northing - f) * b) / (a * e - b * d)
        z = ((northing - f) * a - (easting - c) * d) / (a * e - b * d)
        return np.stack([x, (height - self.datum) / self.rise, z], axis=-1)

    def box(self, corner: ArrayLike, opposite: ArrayLike) -> Bounds:
        """The box of the voxels whose centres lie between two corners on the map."""
        a, b = self._points(corner), self._points(opposite)
        corners = np.floor(self.to_world(np.array([a, b, [a[0], b[1], a[2]], [b[0], a[1], a[2]]])) + 0.5)
        return arguments.bounds((corners.min(axis=0), corners.max(axis=0)))

    @staticmethod
    def _points(points: ArrayLike) -> NDArray[np.float64]:
        array = arguments.floats(points, "the points")
        arguments.rows(array, "the points")
        return array
