"""Triangle meshes, and the distance between two."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, arguments
from .arguments import Voxel

#: From `points[n, 12, 3]`, `normals[n, 12, 3]` and `counts[n]` to `vertices[n, 3]`. Each row has the crossings of one
#: sheet, in a cell that runs from 0 to 1. Those beyond its count are zero.
Solver = Callable[[NDArray[np.float64], NDArray[np.float64], NDArray[np.int64]], ArrayLike]
UnitsName = Literal["voxels", "source", "map"]


class MeshOptions(TypedDict, total=False):
    """The flags with which the command exports a mesh."""

    method: Literal["dual", "surface-nets", "marching-cubes", "blocks"]
    lod: int
    error: float | None
    clamp: bool
    open: bool
    ground_only: bool
    unrepaired: bool


class Triangles(Protocol):
    """A `Mesh`, a `trimesh.Trimesh` or the like."""

    @property
    def vertices(self) -> ArrayLike: ...
    @property
    def faces(self) -> ArrayLike: ...


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: NDArray[np.float64]
    #: Anticlockwise as seen from outside.
    faces: NDArray[np.uint32]
    #: The material of each face.
    materials: NDArray[np.uint16]
    #: What to add to the vertices. It is zero unless they lie so far out that floats would lose digits.
    origin: Voxel

    @property
    def volume(self) -> float:
        a, b, c = self._corners()
        return float(np.vdot(a, np.cross(b, c)) / 6)

    @property
    def area(self) -> float:
        a, b, c = self._corners()
        return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2)

    def _corners(self) -> NDArray[np.float64]:
        # Measuring from a vertex keeps the terms small, wherever the mesh lies.
        return (self.vertices - self.vertices[:1])[self.faces.T]


class Errors(NamedTuple):
    mean: float
    rms: float
    max: float


class Comparison(NamedTuple):
    #: From the mesh to the reference, and back. Corners that the mesh has lost show in the second.
    forward: Errors
    backward: Errors


def arrays_of(vertices: ArrayLike, faces: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.uint32]]:
    indices = arguments.integers(faces, "the faces", np.uint32, 0, (1 << 32) - 1)
    return arguments.rows(arguments.floats(vertices, "the vertices"), "the vertices"), arguments.rows(indices, "the faces")


def compare(mesh: Triangles, reference: Triangles) -> Comparison:
    """Measures how far two meshes lie from each other."""
    forward, backward = _native.compare(arrays_of(mesh.vertices, mesh.faces), arrays_of(reference.vertices, reference.faces))
    return Comparison(Errors(*forward), Errors(*backward))
