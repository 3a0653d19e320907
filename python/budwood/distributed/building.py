"""Building one world on many machines: from a generator, or from the tiles of a map."""

import os
from collections.abc import Sequence
from typing import Any, Unpack

import numpy as np
from dask.delayed import delayed

from .. import _native, arguments
from ..arguments import CHUNK, RANGE, Bounds, BoundsLike, Path
from ..errors import FileError, InvalidInput
from ..fields import Generator
from ..world import ImportOptions, World
from .job import Job, publish
from .tiles import split

#: A tile changes the crossings of the columns beside it, which depend on the columns beside those.
SEAM_REACH = 3
#: The number of materials that every world starts with.
PREDEFINED = 15


def bake(
    path: Path, box: BoundsLike, generator: str | Generator, seed: int = 0, *, tile: int = 512, client: object = None
) -> World:
    """Makes a new world that stores what a generator gives in a box, and opens it for reading.

    A task bakes the columns of one `tile`. The digest is that of `World.bake`. Call it again to resume a job that was stopped.
    """
    wanted = arguments.bounds(box)
    side = arguments.whole(tile, "the tile", CHUNK) // CHUNK * CHUNK
    job = Job(path, {"bake": wanted, "generator": World(generator, seed).generator, "tile": side}, client)
    tiles = split(wanted, (side, None, side)) or [wanted]
    job.finish([job.task(f"bake-{nth}", _bake, it, generator, seed) for nth, it in enumerate(tiles)])
    return World.open(path, read_only=True, generator=generator if isinstance(generator, Generator) else None)


def mosaic(path: Path, files: Sequence[Path], *, client: object = None, **options: Unpack[ImportOptions]) -> World:
    """Makes a new world of georeferenced heightmaps or lidar files, on the map of the first, and opens it for reading.

    It has the digest of importing them in turn. Call it again to resume a job that was stopped.
    """
    if not files or options.keys() & {"at", "mode", "drape"}:
        raise InvalidInput("a mosaic needs one file or more, and takes no at, mode or drape")
    names = [os.path.abspath(it) for it in files]
    try:
        stamps = [(name, os.path.getsize(name), os.stat(name).st_mtime_ns) for name in names]
    except OSError as error:
        raise FileError(f"{error.filename}: {error.strerror}") from error
    job = Job(path, {"mosaic": stamps, "options": options}, client)
    frame = job.task("frame", _frame, names[0], options)
    shards = [job.task(f"tile-{nth}", _tile, name, frame if nth else None, options) for nth, name in enumerate(names)]
    frame, *extents = job.run([frame, *map(delayed(_extent), shards)])

    # Each tile was made as if alone. Where it meets earlier ones, those columns are made again with all of them.
    corners = np.array([extent for _, extent, _ in extents])
    parts = []
    for nth, (shard, extent, is_smooth) in enumerate(extents):
        earlier = np.flatnonzero((corners[:nth, 0] < corners[nth, 1]).all(1) & (corners[:nth, 1] > corners[nth, 0]).all(1))
        seams = [arguments.intersection(extent, extents[it][1]) for it in earlier]
        if seams and is_smooth:
            tiles = [(int(it), names[it]) for it in (*earlier, nth)]
            shard = job.task(f"seams-{nth}", _join, shard, frame, tiles, seams, options)
        parts.append(shard)
    if not all(is_smooth for _, _, is_smooth in extents):
        parts.insert(0, job.task("palette", _palette, frame, [shard for shard, _, _ in extents]))
    job.finish(parts)
    return World.open(path, read_only=True)


def _save(world: World, path: str) -> None:
    world.clear_history()
    world.save(path)
    world.close()


def _bake(path: str, box: Bounds, generator: str | Generator, seed: int) -> str:
    def write(unfinished: str) -> None:
        with World.create(unfinished, generator, seed) as world:
            world.bake(box)
            world.clear_history()

    return publish(path, write)


def _add(world: World, file: str, options: ImportOptions, near: Sequence[Any] | None = None) -> None:
    world._add(_native.Source.file(file), {**options, "near": near})


def _on_map(frame: str | None) -> World:
    """An empty world, which has the map unless the first file is to set that."""
    return World() if frame is None else World.from_pack(World.open(frame, read_only=True).pack())


def _frame(path: str, first: str, options: ImportOptions) -> str:
    def write(unfinished: str) -> None:
        world = World()
        _add(world, first, options, near=[])
        if world.map is None:
            raise InvalidInput(f"{first}: it does not say where it lies, so it can start no mosaic")
        _save(World.from_pack(world.pack(arguments.NOWHERE)), unfinished)

    return publish(path, write)


def _tile(path: str, file: str, frame: str | None, options: ImportOptions) -> str:
    def write(unfinished: str) -> None:
        with _on_map(frame) as world:
            world.save(unfinished)
            _add(world, file, options)
            world.clear_history()

    return publish(path, write)


def _palette(path: str, frame: str, shards: list[str]) -> str:
    """A world with the colours of all shards and no voxel. As the first to be merged, it gives each its id."""

    def write(unfinished: str) -> None:
        world = _on_map(frame)
        with world.edit() as edit:
            for shard in shards:
                for material, color in World.open(shard, read_only=True).colors.items():
                    if material > PREDEFINED:
                        edit.add_material(color)
        _save(world, unfinished)

    return publish(path, write)


def _extent(shard: str) -> tuple[str, Bounds, bool]:
    """A shard, the columns that its tile can affect, and whether it is smooth ground."""
    world = World.open(shard, read_only=True)
    (west, _, north), (east, _, south) = arguments.grown(world.bounds or arguments.NOWHERE, SEAM_REACH)
    return shard, ((west, -RANGE, north), (east, RANGE, south)), world.census().crossings > 0


def _join(path: str, shard: str, frame: str, tiles: list[tuple[int, str]], seams: list[Bounds], options: ImportOptions) -> str:
    def write(unfinished: str) -> None:
        together = _on_map(frame if tiles[0][0] else None)
        for _, file in tiles:
            _add(together, file, options, near=[arguments.grown(it, 2 * SEAM_REACH) for it in seams])
        with World.open(shard, read_only=True) as world:
            world.save(unfinished)
            with world.edit() as edit:
                for seam in seams:
                    edit.merge(together.pack(seam))
            world.clear_history()

    return publish(path, write)
