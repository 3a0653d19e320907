"""Distance functions and generators in Python, which are sampled a chunk at a time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import arguments
from .arguments import CHUNK, RANGE, Bounds, Voxel
from .errors import InvalidInput, LimitError
from .shapes import DistanceFunction

BRICK = 4
#: A bisection of this many steps finds a crossing as finely as it is stored.
ROOT_STEPS = 11
#: The step, in voxels, over which a normal is measured.
NORMAL_STEP = 2.0**-10
#: Beyond this, a `float64` is too coarse for that step.
MAX_COORDINATE = 1 << 32
MAX_CHUNKS = 1 << 20
EVERYWHERE: Bounds = ((-RANGE,) * 3, (RANGE,) * 3)


class Cells(NamedTuple):
    """A chunk's values, or one for all of them, and its crossings."""

    values: NDArray[np.uint16]
    voxel: NDArray[np.int64] = np.empty((0, 3), np.int64)
    axis: NDArray[np.uint8] = np.empty(0, np.uint8)
    t: NDArray[np.float32] = np.empty(0, np.float32)
    normal: NDArray[np.float32] = np.empty((0, 3), np.float32)


def lattice(side: int) -> NDArray[np.int64]:
    return np.indices((side,) * 3, np.int64).reshape(3, -1).T


class Sampler:
    """Finds the voxels and crossings of a distance function, at the cost of its surface."""

    def __init__(self, distance: DistanceFunction, slope: float, box: Bounds) -> None:
        if not slope > 0:
            raise InvalidInput(f"the slope of the distance function is {slope}, but must be above zero")
        self._distance = distance
        self._slope = slope
        self._low, self._high = np.array(box)

    def sample(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        if not len(points):
            return np.empty(0)
        values = arguments.floats(self._distance(points), "the distances")
        if values.shape != (len(points),):
            raise InvalidInput(f"the distance function gave the shape {values.shape} for {len(points)} points")
        if np.isnan(values).any():
            raise InvalidInput(f"the distance function is NaN at {points[np.isnan(values)][0]}")
        return values

    def plan(self) -> tuple[list[Bounds], list[Voxel]]:
        """The boxes that are wholly inside, and the chunks that the surface may pass through."""
        self._require_near(np.concatenate([self._low, self._high]))
        first = self._low // CHUNK * CHUNK
        side = CHUNK << int((self._high - first).max() // CHUNK).bit_length()
        corners = first[None]
        inside: list[Bounds] = []
        while True:
            low, high = np.maximum(corners, self._low), np.minimum(corners + side, self._high)
            has_voxels = (low < high).all(axis=1)
            corners, low, high = corners[has_voxels], low[has_voxels], high[has_voxels]
            values = self.sample((low + high) / 2)
            # The margin takes in the far ends of the edges.
            swing = self._slope * np.linalg.norm(high - low + 2, axis=1) / 2
            inside += map(arguments.bounds, zip(low[values < -swing], high[values < -swing], strict=True))
            corners = corners[abs(values) <= swing]
            if len(corners) > MAX_CHUNKS:
                raise LimitError(f"the surface may pass through more than the limit of {MAX_CHUNKS} chunks")
            if side == CHUNK:
                return inside, list(map(arguments.voxel, corners))
            side //= 2
            corners = (corners[:, None] + side * lattice(2)).reshape(-1, 3)

    def cells(self, corner: Voxel) -> Cells:
        first = np.array(corner)
        self._require_near(first)
        middle = self.sample(first[None] + CHUNK / 2)[0]
        is_in_box = (first >= self._low).all() and (first + CHUNK <= self._high).all()
        swing = self._slope * math.sqrt(3) * (CHUNK / 2 + 1)
        if middle > swing or (middle < -swing and is_in_box):
            return Cells(np.array([middle < 0], np.uint16))

        inside = self._signs(first)
        core = inside[1:-1, 1:-1, 1:-1]
        steps = np.concatenate([np.eye(3, dtype=np.int64), -np.eye(3, dtype=np.int64)])
        beside = (inside[tuple(slice(1 + it, CHUNK + 1 + it) for it in step)] for step in steps)
        cuts = [np.flatnonzero(core > other) for other in beside]
        ground = np.stack(np.unravel_index(np.concatenate(cuts), core.shape), axis=1)
        outward = np.repeat(steps, [len(it) for it in cuts], axis=0)
        return Cells(core.astype(np.uint16).ravel(), *self._crossings(first, ground, outward))

    def _signs(self, first: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Whether each voxel of a chunk, and of one layer around it, is inside."""
        count = CHUNK // BRICK + 2
        bricks = first + BRICK * (lattice(count) - 1)
        middles = self.sample(bricks + BRICK / 2)
        signs = np.repeat(middles <= 0, BRICK**3).reshape(-1, BRICK**3)
        is_near = abs(middles) <= self._slope * math.sqrt(3) * (BRICK - 1) / 2
        centres = bricks[is_near, None] + (lattice(BRICK) + 0.5)
        signs[is_near] = self.sample(centres.reshape(-1, 3)).reshape(-1, BRICK**3) <= 0
        whole = signs.reshape((count,) * 3 + (BRICK,) * 3).transpose(0, 3, 1, 4, 2, 5).reshape((count * BRICK,) * 3)
        inside = whole[(slice(BRICK - 1, 1 - BRICK),) * 3]
        for axis in range(3):
            places = first[axis] + np.arange(-1, CHUNK + 1)
            np.moveaxis(inside, axis, 0)[(places < self._low[axis]) | (places >= self._high[axis])] = False
        return inside

    def _crossings(
        self, first: NDArray[np.int64], ground: NDArray[np.int64], outward: NDArray[np.int64]
    ) -> tuple[NDArray[np.int64], NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32]]:
        start = first + ground + 0.5
        beyond = first + ground + outward
        reach = np.where(((beyond < self._low) | (beyond >= self._high)).any(axis=1), 0.5, 1.0)
        # A solid that reaches the wall of its box ends in the face of a block, which is not stored.
        ends = self.sample(start + reach[:, None] * outward) > 0
        start, ground, outward, reach = start[ends], ground[ends], outward[ends], reach[ends]
        depth = np.zeros(len(start))
        for _ in range(ROOT_STEPS):
            reach = reach / 2
            depth += reach * (self.sample(start + (depth + reach)[:, None] * outward) <= 0)
        depth += reach / 2

        points = start + depth[:, None] * outward
        rises = [self.sample(points + step) - self.sample(points - step) for step in NORMAL_STEP * np.eye(3)]
        normal = np.stack(rises, axis=1)
        length = np.linalg.norm(normal, axis=1, keepdims=True)
        normal = np.divide(normal, length, out=outward.astype(float), where=(length > 0) & np.isfinite(length))
        return (
            arguments.packed(ground + np.minimum(outward, 0), np.int64),
            abs(outward).argmax(axis=1).astype(np.uint8),
            np.where(outward.sum(axis=1) > 0, depth, 1 - depth).astype(np.float32),
            arguments.packed(normal, np.float32),
        )

    @staticmethod
    def _require_near(coordinates: NDArray[np.int64]) -> None:
        if abs(coordinates).max() > MAX_COORDINATE:
            raise LimitError(f"a distance function is given floats, which are too coarse beyond the limit of {MAX_COORDINATE}")


class Generator:
    """Makes an endless world on demand. Subclass it, and define `fill`, `distance` or both.

    Its output must depend only on the place and on the four attributes from `name` to `settings`, which a world saves.
    It is called from any thread, and must not use the world that it generates.
    """

    name: str = "python"
    #: Raise it whenever the output changes, so that old worlds do not get seams.
    version: int = 1
    seed: int = 0
    settings: str = ""
    #: The sRGB colour of each role, from role 1.
    colors: Sequence[tuple[int, int, int]] = ((127, 127, 127),)
    #: The most that `distance` changes for each voxel.
    slope: float = 1.0

    def fill(self, x: NDArray[np.int64], y: NDArray[np.int64], z: NDArray[np.int64]) -> ArrayLike:
        """The role of each voxel of a chunk, where 0 is air. The coordinates broadcast to `(64, 64, 64)`, as the result must."""
        return 1

    def distance(self, points: NDArray[np.float64]) -> ArrayLike:
        """If it is defined, the ground is smooth, and lies only where this is not positive."""
        raise NotImplementedError

    def _cells(self, corner: Voxel) -> Cells:
        is_smooth = type(self).distance is not Generator.distance
        cells = Sampler(self.distance, self.slope, EVERYWHERE).cells(corner) if is_smooth else Cells(np.ones(1, np.uint16))
        if not cells.values.any():
            return cells
        x, y, z = np.ix_(*(it + np.arange(CHUNK, dtype=np.int64) for it in corner))
        roles = arguments.integers(self.fill(x, y, z), "the roles", np.uint16, 0, len(self.colors))
        if roles.size > 1:
            try:
                roles = np.broadcast_to(roles, (CHUNK,) * 3)
            except ValueError:
                raise InvalidInput(f"the generator gave the shape {roles.shape} for a chunk of {CHUNK} a side") from None
        elif roles.size == 0:
            raise InvalidInput("the generator gave no role for a chunk")
        return cells._replace(values=cells.values * roles.ravel())
