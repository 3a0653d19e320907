"""A local cluster gives what one process does."""

import os
import signal
from pathlib import Path

import budwood as bw
import laspy
import numpy as np
import pytest
import rasterio
import trimesh
from budwood import distributed
from distributed import Client, LocalCluster

BOX = ((-130, -40, -70), (200, 100, 130))


@pytest.fixture(scope="module")
def client():
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def stripes(fate):
    """A generator that notes each chunk, and at one of them meets its fate once. It is a local class, to be pickled by value."""
    folder = Path.cwd()

    class Stripes(bw.Generator):
        colors = ((1, 2, 3), (4, 5, 6))

        def fill(self, x, y, z):
            corner = tuple(int(it.min()) for it in (x, y, z))
            with open(folder / "chunks", "a") as log:
                print(corner, file=log)
            if corner == (0, 0, 0) and fate and not (folder / "met").exists():
                (folder / "met").touch()
                fate()
            return (x + 2 * y + z // 5) % 3

    return Stripes()


def baked_here(generator, seed=0):
    world = bw.World(generator, seed)
    world.bake(BOX)
    return world.digest


@pytest.mark.parametrize("generator", ["terrain", "smooth"])
def test_a_bake_has_the_digest_of_one_process(client, generator):
    world = distributed.bake("a.bud", BOX, generator, 3, tile=64, client=client)
    world.check()
    assert world.digest == baked_here(generator, 3) and os.listdir() == ["a.bud"]
    with pytest.raises(bw.FileError, match="exists"):
        distributed.bake("a.bud", BOX, generator, 3, client=client)


def test_also_when_a_worker_is_killed_midway(client):
    world = distributed.bake("a.bud", BOX, stripes(lambda: os.kill(os.getpid(), signal.SIGKILL)), tile=128, client=client)
    assert Path("met").exists() and world.digest == baked_here(stripes(None))


def test_a_job_that_was_stopped_resumes_and_no_other_takes_its_shards():
    generator = stripes(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        distributed.bake("a.bud", BOX, generator, tile=64, client="synchronous")
    done = len(list(Path("a.bud.parts").glob("bake-*.bud")))
    with pytest.raises(bw.FileError, match="another job"):
        distributed.bake("a.bud", BOX, generator, tile=128, client="synchronous")
    Path("chunks").unlink()
    world = distributed.bake("a.bud", BOX, generator, tile=64, client="synchronous")
    assert len(Path("chunks").read_text().splitlines()) == (7 * 5 - done) * 3
    assert world.digest == baked_here(stripes(None))


def test_a_mosaic_has_the_digest_of_importing_its_tiles_in_turn(client, random):
    files = []
    # The tiles of a grid in any order, and then a finer one that lies across four of them.
    places = [(600000 + 700 * (nth % 3), 5200000 - 500 * (nth // 3), 10) for nth in random.permutation(9)]
    for nth, (west, north, cell) in enumerate([*places, (600533, 5199610, 7)]):
        files.append(f"{nth}.tif")
        transform = rasterio.Affine(cell, 0, west, 0, -cell, north)
        with rasterio.open(files[-1], "w", "GTiff", 70, 50, 1, "EPSG:32632", transform, "float32") as file:
            file.write(random.normal(300, 15, (50, 70)), 1)
    alone = bw.World()
    for file in files:
        alone.add(file, voxel_size=10)
    world = distributed.mosaic("a.bud", files, client=client, voxel_size=10)
    assert (world.digest, world.map, world.units) == (alone.digest, alone.map, alone.units)


@pytest.mark.parametrize("points", ["voxels", "ground"])
def test_so_has_a_mosaic_of_lidar(client, random, points):
    files = [f"{nth}.las" for nth in range(5)]
    # Later tiles have more colours and fewer, and some that are known already.
    for nth, (file, colors) in enumerate(zip(files, [40, 200, 3000, 9, 200], strict=True)):
        cloud = laspy.create(point_format=7)
        cloud.header.offsets = (600000, 5200000, 0)
        cloud.header.global_encoding.wkt = True
        cloud.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr(rasterio.CRS.from_epsg(32632).to_wkt()))
        east, north = random.uniform(0, 70, (2, 4000)) + [[70 * (nth % 3)], [70 * (nth // 3)]]
        cloud.x, cloud.y, cloud.z = east + 600000, north + 5200000, 40 + 9 * np.sin(east / 13) + north / 9
        shades = np.random.default_rng(colors).integers(0, 256, (3, colors)) * 257
        cloud.red, cloud.green, cloud.blue = shades[:, random.integers(0, colors, 4000)]
        cloud.classification = np.full(4000, 2)
        cloud.write(file)
    alone = bw.World()
    for file in files:
        alone.add(file, voxel_size=1.5, points=points)
    world = distributed.mosaic("a.bud", files, client=client, voxel_size=1.5, points=points)
    assert (world.digest, world.colors, world.map) == (alone.digest, alone.colors, alone.map)


def test_a_lazy_array_has_the_worlds_ids(client):
    bw.World.create("a.bud", "terrain", 3).close()
    world = bw.load("a.bud")
    lazy = distributed.to_dask(world, BOX, tile=128)
    dense = world[-130:200, -40:100, -70:130]
    assert np.array_equal(client.compute(lazy).result(), dense)
    assert np.array_equal(lazy[5, ::-7, 30:190:3].compute(scheduler="synchronous"), dense[5, ::-7, 30:190:3])


def test_the_tiles_of_a_mesh_meet_and_those_of_a_picture_are_its_parts(client, ball):
    ball.save("a.bud")
    world = bw.load("a.bud")
    tiles = distributed.mesh(world, tile=16, client=client)
    whole = trimesh.util.concatenate([trimesh.Trimesh(it.vertices, it.faces, process=False) for it in tiles])
    whole.merge_vertices()
    assert len(tiles) > 8 and whole.is_watertight and whole.volume == pytest.approx(ball.volume, rel=0.001)

    for eye in [(60, 45, 30), (3, 90, 0)]:
        view = {"eye": eye, "target": (3, 5, 0), "span": 50, "samples": 1, "depth": True, "backend": "cpu", "lod": False}
        parts = distributed.render(world, (90, 70), tile=32, client=client, background="transparent", **view)
        one = world.render((90, 70), background="transparent", **view)
        assert np.allclose(parts.depth, one.depth, atol=1e-3) and np.isfinite(one.depth).sum() > 2000
        assert np.mean(abs(np.asarray(parts, int) - np.asarray(one))) < 1
