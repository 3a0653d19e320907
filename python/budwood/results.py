"""What is read from a world, with a name for each array."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from affine import Affine
from numpy.typing import NDArray

from .arguments import Bounds, Voxel


class Hits(NamedTuple):
    """A row for each ray. A miss has an infinite distance, and zeros elsewhere."""

    distance: NDArray[np.float64]
    normal: NDArray[np.float32]
    material: NDArray[np.uint16]
    voxel: NDArray[np.int64]


class Grid(NamedTuple):
    """What an OpenVDB file says of one of its grids."""

    name: str
    value_type: str
    grid_class: str | None
    active_voxels: int | None


class Sparse(NamedTuple):
    """The voxels that are not air, in no particular order."""

    points: NDArray[np.int64]
    materials: NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class Crossings:
    """Hermite data: where the surface cuts the edges between voxels' centres. The faces of blocks are not listed."""

    #: The lower end of each edge, and its axis.
    voxel: NDArray[np.int64]
    axis: NDArray[np.uint8]
    #: How far along the edge the surface lies, and its normal out of the ground.
    t: NDArray[np.float32]
    normal: NDArray[np.float32]

    @property
    def points(self) -> NDArray[np.float64]:
        return np.asarray(self.voxel + 0.5 + np.eye(3)[self.axis] * self.t[:, None])


class Distances(NamedTuple):
    """Signed distances in voxels, at the centres of the voxels from `origin` on."""

    values: NDArray[np.float32]
    origin: Voxel


@dataclass(frozen=True, eq=False)
class Heights:
    """The highest ground in each column, as `values[row, column]`, with NaN where there is none."""

    values: NDArray[np.float32]
    transform: Affine
    crs: str | None

    @property
    def profile(self) -> dict[str, Any]:
        """The keywords with which `rasterio.open` writes it."""
        height, width = self.values.shape
        place = {"transform": self.transform, "crs": self.crs}
        return {"driver": "GTiff", "width": width, "height": height, "count": 1, "dtype": "float32", "nodata": np.nan, **place}


@dataclass(frozen=True, eq=False)
class Section:
    """Where the ground meets the upright surface over a line."""

    length: float
    area: float
    #: For each outline, how far along the line its points lie, and their positions.
    outlines: list[tuple[NDArray[np.float64], NDArray[np.float64]]]


class Diff(NamedTuple):
    """How many stored voxels differ, and where; and the volumes of ground that have gone and come, in the world's units."""

    voxels: int
    bounds: Bounds | None
    cut: float
    fill: float


class Level(NamedTuple):
    """The stored nodes of one level: how many differ, how many there would be without sharing, and their bytes."""

    level: int
    distinct: int
    unshared: int
    bytes: int


class Census(NamedTuple):
    """What is stored, counted exactly."""

    voxels: int
    crossings: int
    #: The voxels of each material.
    materials: dict[int, int]
    #: From the root down.
    levels: list[Level]


class Step(NamedTuple):
    revision: int
    label: str
    is_undone: bool
