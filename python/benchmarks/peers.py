"""Budwood beside OpenVDB's Python module and scikit-image. Every answer is checked first."""

import sys
from typing import Any

import budwood as bw
import numpy as np
import openvdb
import trimesh
from skimage.measure import marching_cubes
from timing import race

SIDE = 256
RADIUS = 100.3
BALL = 4 / 3 * np.pi * RADIUS**3


def check(what: str, holds: Any) -> None:
    if not holds:
        sys.exit(f"a wrong answer: {what}")


def arrays() -> None:
    ids = bw.World("terrain", 3)[0:512, -64:192, 0:512]
    # The peer's module has no grid of small integers, so it is given its own type, and converts nothing either.
    values = ids.astype(np.float32)

    def ours() -> bw.World:
        world = bw.World()
        with world.edit() as edit:
            edit[0:512, 0:256, 0:512] = ids
        return world

    def peer() -> Any:
        grid = openvdb.FloatGrid()
        grid.copyFromArray(values)
        return grid

    world, grid = ours(), peer()

    def peer_back() -> Any:
        out = np.empty(ids.shape, np.float32)
        grid.copyToArray(out)
        return out

    check("ids", np.array_equal(world[0:512, 0:256, 0:512], ids) and np.array_equal(peer_back(), ids))
    race("array to grid, against OpenVDB", ours, peer)
    race("grid to array, against OpenVDB", lambda: world[0:512, 0:256, 0:512], peer_back)


def voxelizing() -> None:
    ball = trimesh.creation.icosphere(6, 2 * RADIUS)
    vertices, faces = np.array(ball.vertices, np.float32), np.array(ball.faces, np.uint32)

    def ours() -> bw.World:
        world = bw.World()
        world.add_mesh(vertices, faces, voxel_size=1)
        return world

    def peer() -> Any:
        # The narrowest band that holds the same edges, which is a third of its default.
        return openvdb.FloatGrid.createLevelSetFromPolygons(vertices, triangles=faces, halfWidth=1.0001)

    check("voxels", abs(ours().volume / ball.volume - 1) < 1e-3 and peer().activeVoxelCount() > ball.area)
    race("mesh to voxels, against OpenVDB", ours, peer)


def meshing() -> None:
    distances = (np.linalg.norm(np.indices((SIDE,) * 3) - (SIDE / 2 - 0.4), axis=0) - RADIUS).astype(np.float32)

    def ours() -> bw.Mesh:
        world = bw.World()
        with world.edit() as edit:
            edit.write_distances(distances)
        return world.mesh()

    def vdb() -> Any:
        grid = openvdb.FloatGrid(3.0)
        grid.copyFromArray(distances)
        return grid.convertToQuads()

    # Given only a narrow band, the peer has far less to search. Clipping the array to that is not on its clock.
    band = np.clip(distances, -3, 3)

    def vdb_band() -> Any:
        grid = openvdb.FloatGrid(3.0)
        grid.copyFromArray(band)
        return grid.convertToQuads()

    meshes = [(ours().vertices, ours().faces), vdb(), vdb_band(), marching_cubes(distances, 0)[:2]]
    check("volumes", all(abs(abs(trimesh.Trimesh(it[0], it[1], process=False).volume) / BALL - 1) < 1e-3 for it in meshes))
    race("distances to mesh, against OpenVDB", ours, vdb)
    race("the same, given a narrow band", ours, vdb_band)
    race("distances to mesh, against scikit-image", ours, lambda: marching_cubes(distances, 0))


if __name__ == "__main__":
    print(f"OpenVDB {openvdb.LIBRARY_VERSION}")
    arrays()
    voxelizing()
    meshing()
