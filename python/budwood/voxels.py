"""All that can be read from a world or from a snapshot of it."""

import json
import math
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native, arguments
from .arguments import NOWHERE, RANGE, UNSET, Bounds, BoundsLike, Index
from .errors import InvalidInput
from .frames import MapFrame, Units
from .meshes import Mesh, MeshOptions, Solver, UnitsName
from .results import Census, Crossings, Diff, Distances, Hits, Level, Section, Sparse
from .tree import Node

#: A smooth surface depends on the voxels this far around it.
SURFACE_MARGIN = 2
SECTION_MARGIN = 8
#: The bytes that each voxel takes while its distance is found.
DISTANCE_BYTES = 12
#: Those that a ray and its hit take.
RAY_BYTES = 94
NOT_GENERATED = "that part of the world has not been generated: call `world.generate(box)` before the edit or the snapshot"


class Voxels:
    """The base of `World` and `Snapshot`. Where a `box` is left out, it is the bounds of what is stored."""

    _is_generated: bool
    # Without this, Python would iterate by indexing for ever.
    __iter__ = None

    def _now(self) -> _native.Snapshot:
        raise NotImplementedError

    def _generate(self, where: Bounds | NDArray[np.int64]) -> None:
        """Generates a box or some voxels, if that can be done."""

    def _with(self, box: Bounds) -> _native.Snapshot:
        """The voxels, with none missing in a box."""
        if not self._is_generated:
            return self._now()
        self._generate(box)
        snapshot = self._now()
        if not snapshot.is_complete(box):
            raise InvalidInput(NOT_GENERATED)
        return snapshot

    def _box(self, box: BoundsLike | None) -> Bounds:
        found = self.bounds if box is None else arguments.bounds(box)
        if found is None and self._is_generated:
            raise InvalidInput("a generated world has no end, and this one stores nothing: give a box")
        return found or NOWHERE

    @property
    def digest(self) -> str:
        """A fingerprint of the stored material ids and crossings, as `budwood info` prints it."""
        return self._now().digest()

    @property
    def pieces(self) -> int:
        """How many sets of stored voxels there are that hang together by their faces."""
        return self._now().pieces()

    @property
    def bounds(self) -> Bounds | None:
        """The tightest box around the stored voxels that are not air."""
        found = self._now().bounds()
        return found and arguments.bounds(found)

    @property
    def units(self) -> Units | None:
        """The coordinate frame, which the first import of a file with units has set."""
        form = json.loads(self._now().frames())["units"]
        return None if form is None else Units._of(form)

    @property
    def map(self) -> MapFrame | None:
        """The place on a map, which the first georeferenced import has set."""
        form = json.loads(self._now().frames())["map"]
        return None if form is None else MapFrame._of(form)

    @property
    def volume(self) -> float:
        """That of the stored ground, under its smooth surface, in the world's units."""
        return self._now().measure()[0]

    @property
    def area(self) -> float:
        """That of the stored ground's smooth surface, in the world's units."""
        return self._now().measure()[1]

    @property
    def root(self) -> Node:
        """The smallest node, from level 6 up, that holds all that is stored or generated."""
        snapshot = self._now()
        origin, level = snapshot.root()
        x, y, z = origin
        return Node(snapshot, (x, y, z), level)

    def census(self) -> Census:
        voxels, crossings, materials, levels = self._now().census()
        return Census(voxels, crossings, dict(materials), [Level(*it) for it in levels])

    def __getitem__(self, index: Index) -> Any:
        """The material ids of a box, as `uint16[x, y, z]`. Indices are coordinates, so negative ones do not count from an end."""
        box, picks = arguments.sliced(index, self._box(None) if arguments.has_open_end(index) else NOWHERE)
        arguments.require_room(arguments.shape_of(box), 2)
        snapshot = self._with(box)
        ids = np.empty(arguments.shape_of(box), np.uint16)
        snapshot.read(box, ids)
        return ids[picks]

    def get(self, points: ArrayLike) -> NDArray[np.uint16]:
        """The material ids at the voxels `points[..., 3]`."""
        given = arguments.voxels(points)
        listed = arguments.rows(given, "the voxels")
        ids = self._now().get(listed)
        if self._is_generated and (is_missing := ids == UNSET).any():
            self._generate(listed[is_missing])
            ids = self._now().get(listed)
            if (ids == UNSET).any():
                raise InvalidInput(NOT_GENERATED)
        return ids.reshape(given.shape[:-1]) if given.size else ids

    def cast(
        self, origins: ArrayLike, directions: ArrayLike, *, max_distance: float = math.inf, base: ArrayLike = (0, 0, 0)
    ) -> Hits:
        """The first surface along each ray. The two arrays have the shape `[..., 3]`, and broadcast.

        Origins count from the voxel `base`, which keeps them exact far out. A generated world needs a `max_distance`.
        Instances are not hit.
        """
        rays = [arguments.floats(origins, "the origins"), arguments.floats(directions, "the directions")]
        try:
            shape = np.broadcast_shapes(rays[0].shape[:-1], rays[1].shape[:-1])
        except ValueError:
            raise InvalidInput(f"origins of shape {rays[0].shape} do not fit directions of shape {rays[1].shape}") from None
        if not max_distance >= 0:
            raise InvalidInput(f"max_distance is {max_distance}, but must be 0 or more")
        arguments.require_room(shape, RAY_BYTES)

        def listed(array: NDArray[np.float64]) -> NDArray[np.float64]:
            one = arguments.rows(array, "the origins and the directions")
            return one if len(one) == 1 else arguments.packed(np.broadcast_to(array, (*shape, 3)), np.float64).reshape(-1, 3)

        starts, ways = map(listed, rays)
        count = math.prod(shape)
        hits = Hits(np.empty(count), np.empty((count, 3), np.float32), np.empty(count, np.uint16), np.empty((count, 3), np.int64))
        needed = swept_box(starts, ways, max_distance, base) if self._is_generated and count else NOWHERE
        _native.cast(self._with(needed), arguments.voxel(base), starts, ways, max_distance, hits)
        distance, normal, material, voxel = hits
        return Hits(distance.reshape(shape), normal.reshape(*shape, 3), material.reshape(shape), voxel.reshape(*shape, 3))

    def mesh(
        self,
        box: BoundsLike | None = None,
        *,
        units: UnitsName = "voxels",
        solver: Solver | None = None,
        **options: Unpack[MeshOptions],
    ) -> Mesh:
        """A watertight mesh of the voxels, without instances. With a `solver`, no repair is made.

        `units="source"` gives the coordinates of the file that was imported, with Y up. `"map"` gives eastings, northings
        and heights.
        """

        def solve(points: NDArray[np.float64], normals: NDArray[np.float64], counts: NDArray[np.int64]) -> NDArray[np.float64]:
            assert solver is not None
            return arguments.rows(arguments.floats(solver(points, normals, counts), "the vertices"), "the solver's vertices")

        wanted = self._box(box)
        snapshot = self._with(arguments.grown(wanted, SURFACE_MARGIN if options.get("open") else 0))
        settings = arguments.to_json(options)
        origin, vertices, faces, materials = _native.extract(snapshot, wanted, settings, units, None if solver is None else solve)
        return Mesh(vertices, faces, materials, arguments.voxel(origin))

    def sparse(self, box: BoundsLike | None = None) -> Sparse:
        """The voxels that are not air, at the cost of their number."""
        wanted = self._box(box)
        return Sparse(*self._with(wanted).sparse(wanted, arguments.memory()))

    def crossings(self, box: BoundsLike | None = None) -> Crossings:
        """The Hermite data of the ground in a box."""
        wanted = self._box(box)
        return Crossings(*self._with(arguments.grown(wanted, 1)).crossings(wanted, arguments.memory()))

    def distances(self, box: BoundsLike | None = None) -> Distances:
        """The signed distance to the surface from each voxel's centre. The default box has two voxels to spare."""
        wanted = arguments.grown(self._box(box), SURFACE_MARGIN if box is None else 0)
        arguments.require_room(arguments.shape_of(wanted), DISTANCE_BYTES)
        values = _native.signed_distances(self._with(arguments.grown(wanted, 2 * SURFACE_MARGIN)), wanted)
        return Distances(values.reshape(arguments.shape_of(wanted)), wanted[0])

    def section(self, line: ArrayLike, box: BoundsLike | None = None, *, units: UnitsName = "voxels") -> Section:
        """Cuts the ground along a line of `(x, z)`, or with `units="map"` of eastings and northings."""
        places = self._line(line, units)
        wanted = self._box(box)
        columns = np.array([voxel for voxel, _ in places])
        around = arguments.grown(arguments.bounds((columns.min(axis=0), columns.max(axis=0))), SECTION_MARGIN)
        (west, _, north), (east, _, south) = around
        needed = arguments.intersection(((west, -RANGE, north), (east, RANGE, south)), wanted)
        return Section(*_native.section(self._with(needed or NOWHERE), wanted, places, units))

    def diff(self, later: "Voxels") -> Diff:
        """What has changed from these voxels to later ones. If the two are of one world, the cost follows the change."""
        count, found = self._now().changes(later._now())
        if found is None:
            return Diff(0, None, 0.0, 0.0)
        box = arguments.bounds(found)
        around = arguments.grown(box, 1)
        return Diff(count, box, *_native.earthworks(self._with(around), later._with(around)))

    def _require_map(self) -> MapFrame:
        if (frame := self.map) is None:
            raise InvalidInput("the world has no place on a map: no georeferenced file was imported into it")
        return frame

    def _line(self, line: ArrayLike, units: UnitsName) -> list[arguments.Place]:
        points = arguments.numbers(line, "the line's points")
        if points.ndim != 2 or points.shape[1] != 2 or len(points) < 2:
            raise InvalidInput(f"a line has two numbers for each of two points or more, and this has the shape {points.shape}")
        if units == "map":
            return [arguments.place(self._require_map().to_world([east, north, 0])) for east, north in points]
        return [arguments.place([x, 0, z]) for x, z in points]


class Snapshot(Voxels):
    """A world's voxels at one moment. It costs nothing to take, never changes, and any thread may read it.

    It generates nothing, so of a generated world it has only what had been generated by then.
    """

    def __init__(self, native: _native.Snapshot, is_generated: bool) -> None:
        self._snapshot = native
        self._is_generated = is_generated

    def _now(self) -> _native.Snapshot:
        return self._snapshot


def swept_box(starts: NDArray[np.float64], ways: NDArray[np.float64], reach: float, base: ArrayLike) -> Bounds:
    """The box in which some rays can hit anything."""
    if math.isinf(reach):
        raise InvalidInput("a generated world has no end: give the rays a max_distance")
    lengths = np.linalg.norm(ways, axis=1, keepdims=True)
    if not (np.isfinite(starts).all() and np.isfinite(lengths).all() and lengths.all()):
        raise InvalidInput("a ray's origin must be finite, and its direction finite and not zero")
    ends = np.concatenate([starts, starts + ways / lengths * reach])
    at = arguments.voxel(base)
    low = [own + math.floor(it) for own, it in zip(at, ends.min(axis=0), strict=True)]
    high = [own + math.ceil(it) for own, it in zip(at, ends.max(axis=0), strict=True)]
    return arguments.grown(arguments.bounds((low, high)), 2 * SURFACE_MARGIN)
