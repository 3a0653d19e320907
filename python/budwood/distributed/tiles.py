"""Reading one world on many machines: as a lazy array, as meshes, or as a picture."""

import itertools
import math
import uuid
from typing import Any, Unpack

import dask.array
import numpy as np
from dask.delayed import delayed
from numpy.typing import ArrayLike, NDArray

from .. import arguments
from ..arguments import Bounds, BoundsLike, Voxel
from ..errors import InvalidInput, LimitError
from ..meshes import Mesh, MeshOptions, UnitsName
from ..picture import Picture, RenderOptions
from ..world import World
from .job import compute

MAX_TILES = 1 << 20
#: Each tile of a picture is drawn with this many pixels to spare, since denoising looks at a pixel's neighbours.
PIXEL_MARGIN = 16


def cuts(low: int, high: int, side: int | None) -> list[int]:
    """The ends of a range, and the multiples of `side` between them."""
    if side is not None and (high - low) // side > MAX_TILES:
        raise LimitError(f"that would be more than the limit of {MAX_TILES} tiles")
    return [low, *(range((low // side + 1) * side, high, side) if side else ()), high]


def split(box: Bounds, sides: tuple[int | None, int | None, int | None]) -> list[Bounds]:
    """A box in tiles that line up with the world's chunks. It has none if it is empty."""
    spans = [[it for it in itertools.pairwise(cuts(*ends)) if it[0] < it[1]] for ends in zip(*box, sides, strict=True)]
    if math.prod(map(len, spans)) > MAX_TILES:
        raise LimitError(f"that would be more than the limit of {MAX_TILES} tiles")
    return [((x[0], y[0], z[0]), (x[1], y[1], z[1])) for x, y, z in itertools.product(*spans)]


class Window:
    """A box of a world, as the array that Dask slices."""

    dtype = np.dtype(np.uint16)
    ndim = 3

    def __init__(self, world: World, box: Bounds) -> None:
        self._world = world
        self._low = box[0]
        self.shape: Voxel = arguments.shape_of(box)

    def __getitem__(self, index: tuple[slice | int, ...]) -> Any:
        wanted = [range(low, low + side)[part] for low, side, part in zip(self._low, self.shape, index, strict=True)]
        spans = [it if isinstance(it, range) else range(it, it + 1) for it in wanted]
        x, y, z = (slice(min(it[0], it[-1]), max(it[0], it[-1]) + 1) if it else slice(0, 0) for it in spans)
        return _own(self._world)[x, y, z][tuple(slice(None, None, it.step) if isinstance(it, range) else 0 for it in wanted)]


def to_dask(world: World, box: BoundsLike | None = None, *, tile: int = 256) -> Any:
    """A lazy `dask.array` of the ids in a box. Element `[0, 0, 0]` is the box's lowest voxel."""
    wanted = _shared(world)._box(box)
    side = arguments.whole(tile, "the tile", 1)
    chunks = tuple(tuple(b - a for a, b in itertools.pairwise(cuts(low, high, side))) for low, high in zip(*wanted, strict=True))
    if math.prod(map(len, chunks)) > MAX_TILES:
        raise LimitError(f"that would be more than the limit of {MAX_TILES} tiles")
    meta = np.empty((0, 0, 0), np.uint16)
    return dask.array.from_array(Window(world, wanted), chunks, name=f"budwood-{uuid.uuid4().hex}", fancy=False, meta=meta)


def mesh(
    world: World,
    box: BoundsLike | None = None,
    *,
    tile: int = 512,
    units: UnitsName = "voxels",
    client: object = None,
    **options: Unpack[MeshOptions],
) -> list[Mesh]:
    """A mesh for each tile of a box that has any surface. They are open, and meet exactly."""
    side = arguments.whole(tile, "the tile", 1)
    tiles = split(_shared(world)._box(box), (side, side, side))
    shared = delayed(world, traverse=False)
    meshes = compute([delayed(_mesh)(shared, it, units, {**options, "open": True}) for it in tiles], client)
    return [it for it in meshes if len(it.faces)]


def render(
    world: World,
    size: tuple[int, int],
    eye: ArrayLike,
    target: ArrayLike,
    *,
    tile: int = 1024,
    client: object = None,
    **options: Unpack[RenderOptions],
) -> Picture:
    """An orthographic picture of any size, which is `span` voxels from its top edge to its bottom."""
    width, height = (arguments.whole(it, "the picture's size", 1) for it in size)
    side = arguments.whole(tile, "the tile", 1)
    arguments.require_room((height, width, 4), 2)
    start, end = (arguments.floats(arguments.three(it, "a point"), "the eye and the target") for it in (eye, target))
    if not (span := options.get("span")) or (start == end).all():
        raise InvalidInput("a picture in tiles needs a span, and an eye that is not at its target")
    forward = (end - start) / np.linalg.norm(end - start)
    # As the camera has it: up is +Y, or -Z when looking straight up or down.
    right = np.cross(forward, [0, 1, 0] if forward[[0, 2]].any() else [0, 0, -1])
    right /= np.linalg.norm(right)
    down = np.cross(forward, right)
    pixel = span / height
    shared = delayed(_shared(world), traverse=False)

    def part(columns: tuple[int, int], rows: tuple[int, int]) -> Any:
        shift = pixel * (right * (sum(columns) - width) + down * (sum(rows) - height)) / 2
        own = (columns[1] - columns[0] + 2 * PIXEL_MARGIN, rows[1] - rows[0] + 2 * PIXEL_MARGIN)
        return delayed(_render)(shared, own, start + shift, end + shift, {**options, "span": pixel * own[1]})

    across, along = (list(itertools.pairwise(cuts(0, it, side))) for it in (width, height))
    drawn = compute([part(columns, rows) for rows in along for columns in across], client)
    inner = np.s_[PIXEL_MARGIN:-PIXEL_MARGIN, PIXEL_MARGIN:-PIXEL_MARGIN]

    def joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
        strips = (arrays[first : first + len(across)] for first in range(0, len(arrays), len(across)))
        return np.concatenate([np.concatenate([it[inner] for it in strip], axis=1) for strip in strips])

    return Picture(joined([np.asarray(it) for it in drawn]), joined([it.depth for it in drawn]) if options.get("depth") else None)


def _shared(world: World) -> World:
    if not world._is_read_only:
        raise InvalidInput("workers open the world for themselves: save it, and open it with read_only=True")
    return world


def _own(world: World) -> World:
    """A world for one task. What is generated stays in a world's memory, so it must not outlive the task."""
    reopen, inputs = world.__reduce__()
    return reopen(*inputs) if world._is_generated else world


def _mesh(world: World, box: Bounds, units: UnitsName, options: MeshOptions) -> Mesh:
    return _own(world).mesh(box, units=units, **options)


def _render(world: World, size: tuple[int, int], eye: ArrayLike, target: ArrayLike, options: RenderOptions) -> Picture:
    return _own(world).render(size, eye=eye, target=target, **options)
