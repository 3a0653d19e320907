"""Smooth ground, against formulas, SciPy and trimesh."""

import budwood as bw
import numpy as np
import pytest
import rasterio
import trimesh
from scipy.spatial.transform import Rotation

CENTER = np.array([0.3, 0.1, 0.2])


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)


def filled(shape, **options):
    world = bw.World()
    with world.edit() as edit:
        edit.fill(shape, 2, smooth=True, **options)
    return world


@pytest.mark.parametrize(
    ("shape", "volume"),
    [
        (bw.Box((0.5, 1, 2), (20.5, 31, 12), Rotation.from_euler("xyz", [0.3, 0.5, 0.2]).as_quat()), 6000),
        (bw.Capsule((0, 0, 0), (0, 30, 40), 10), np.pi * (5000 + 4000 / 3)),
        (bw.Cylinder(np.zeros(3), (0, 30, 40), np.float32(10)), np.pi * 5000),
        (bw.Cone((0, 0, 0), (0, 30, 40), 15), np.pi * 225 * 50 / 3),
        (bw.Prism([(0, 0), (40, 3), (0, 30)], 0.2, 10.2), 6000),
        (bw.Sweep([(-5, 0), (5, 0), (0, 20)], [(0, 0, 0), (30, 5, 40)]), 5000),
    ],
)
def test_each_shape_has_its_volume(shape, volume):
    world = filled(shape)
    mesh = world.mesh()
    assert solid(mesh).is_watertight and (mesh.materials == 2).all()
    assert (mesh.volume, mesh.area) == pytest.approx((solid(mesh).volume, solid(mesh).area))
    assert (mesh.volume, world.volume) == pytest.approx((volume, volume), rel=0.01)


def test_a_box_turns_about_its_middle_at_any_distance():
    turn = Rotation.from_euler("y", 30, degrees=True)
    far = 2**58 + 1
    mesh = filled(bw.Box((far, 0, 0), (far + 30, 10, 20), turn.as_quat())).mesh(error=0.05)
    local = turn.inv().apply(mesh.vertices + np.subtract(mesh.origin, (far + 15, 5, 10)))
    assert np.allclose(abs(local).max(axis=0), (15, 5, 10), atol=0.05)


def test_crossings_and_distances_are_those_of_the_ball(ball):
    crossings = ball.crossings()
    assert np.allclose(crossings.points - CENTER, 20 * crossings.normal, atol=0.05)
    values, origin = ball.distances()
    true = np.linalg.norm(np.moveaxis(np.indices(values.shape), 0, -1) + origin + 0.5 - CENTER, axis=-1) - 20
    assert np.allclose(values, true, atol=0.1)

    copy = bw.World()
    with copy.edit() as edit:
        edit.write_distances(np.asfortranarray(true), origin)
    assert np.array_equal(copy[:, :, :], ball[:, :, :]) and bw.compare(copy.mesh(), solid(ball.mesh())).forward.max < 0.03
    with copy.edit() as edit:
        edit.write_distances(true + 10, origin, mode="subtract")
    assert ball.diff(copy).cut == pytest.approx(4000 / 3 * np.pi, rel=0.01)


@pytest.mark.parametrize("slope", [1, np.inf])
def test_a_function_gives_what_the_shape_does_on_few_calls(slope):
    calls = []

    def distance(points):
        calls.append(len(points))
        return np.linalg.norm(points - CENTER, axis=1) - 40

    field = filled(bw.Field(distance, ((-60, -60, -60), (60, 30, 60)), slope))
    shape = filled(bw.Sphere(CENTER, 40))
    with shape.edit() as edit:
        edit[-80:80, 30:80, -80:80] = 0
    assert field.bounds == shape.bounds and np.array_equal(field[:, :, :], shape[:, :, :])
    errors = bw.compare(field.mesh(), shape.mesh())
    assert max(errors.forward.max, errors.backward.max) < 0.02
    assert np.mean(calls) > 500


def test_a_function_costs_its_surface_and_can_carve_and_paint():
    world = bw.World()
    samples = []

    def floor(points):
        samples.append(len(points))
        return points[:, 1] - 0.3

    with world.edit() as edit:
        edit.fill(bw.Field(floor, ((0, -1000, 0), (64, 10**6, 64))), 1)
        edit.fill(bw.Field(lambda it: np.hypot(it[:, 0] - 32, it[:, 1] + 20) - 10, ((0, -40, 0), (64, 0, 64))), 0)
        edit.paint(bw.Field(lambda it: it[:, 0] - 8, ((0, -9, 0), (64, 9, 64))), 3)
    assert sum(samples) < 10**6
    assert world.volume - 64 * 64 * 1000.3 == pytest.approx(-6400 * np.pi, rel=0.01)
    assert world.get([[7, -1, 5], [8, -1, 5], [7, 0, 5]]).tolist() == [3, 1, 0]


def test_a_solver_in_python_gives_the_vertices_of_its_built_in_twin(ball):
    calls = []

    def mean(points, normals, counts):
        calls.append(len(counts))
        assert np.allclose(np.linalg.norm(normals, axis=2).sum(axis=1), counts, atol=1e-3)
        return points.sum(axis=1) / counts[:, None]

    own = ball.mesh(solver=mean)
    assert np.allclose(own.vertices, ball.mesh(method="surface-nets", unrepaired=True).vertices, atol=1e-3)
    assert len(calls) == 1 and len(ball.mesh(solver=mean, error=0.2).faces) < len(own.faces) / 4


def test_triangles_and_points_come_from_arrays():
    ring = trimesh.creation.torus(3, 1)
    world = bw.World()
    world.add_mesh(ring.vertices, ring.faces, resolution=80)
    back = solid(world.mesh(units="source"))
    assert back.euler_number == 0 and back.volume == pytest.approx(ring.volume, rel=0.005)
    ring.export("ring.ply")
    assert bw.load("ring.ply", resolution=80).volume == pytest.approx(world.volume, rel=1e-4)

    cloud = bw.World()
    cloud.add_points([[0.5, 0.5, 0.5], [7.1, -2.5, 3], [7.9, -2.5, 3]], [[9, 8, 7], [200, 0, 0], [100, 0, 0]], voxel_size=1)
    points, ids = cloud.sparse()
    found = {tuple(at): cloud.colors[it] for at, it in zip(points.tolist(), ids, strict=True)}
    assert found == {(0, 0, 0): (9, 8, 7), (7, -3, 3): (150, 0, 0)}


def test_heights_keep_their_place_and_rasterio_reads_and_writes_it(random):
    heights = np.ma.masked_greater(random.normal(300, 3, (30, 40)).astype("f4"), 307)
    transform = rasterio.Affine(10, 0, 600000, 0, -10, 5200000)
    world = bw.World()
    world.add_heights(heights[:, :25], transform, rasterio.CRS.from_epsg(32632))
    world.add_heights(heights[:, 25:], rasterio.Affine(10, 0, 600250, 0, -10, 5200000), 32632)
    assert (world.map.crs, world.map.transform, world.units.voxel_size) == ("EPSG:32632", transform, (10, 10, 10))

    top = world.heights()
    assert np.allclose(top.values, heights.filled(np.nan), atol=0.1, equal_nan=True) and heights.mask.any()
    with rasterio.open("out.tif", "w", **top.profile) as file:
        file.write(top.values, 1)
    assert np.allclose(bw.load("out.tif").heights().values, top.values, atol=0.1, equal_nan=True)
    part = world.heights(world.map.box((600100, 5199950, 0), (600200, 5199800, 999)))
    assert (part.values.shape, part.transform.c, part.transform.f) == ((15, 10), 600100, 5199950)
    assert np.allclose(world.map.to_map(world.map.to_world([600123, 5199876, 55])), [600123, 5199876, 55], rtol=0)

    before = world.snapshot()
    with world.edit() as edit:
        edit.fill(bw.Sphere((600200, 5199850, 150), 60), 0, smooth=True, units="map")
    assert before.diff(world).cut == pytest.approx(4 / 3 * np.pi * 60**3, rel=0.02)
    line = [(600100, 5199850), (600300, 5199850)]
    areas = [it.section(line, units="map").area for it in (before, world)]
    assert areas[0] - areas[1] == pytest.approx(np.pi * 3600, rel=0.02)
    mesh = solid(world.mesh(units="map"))
    assert np.allclose(mesh.bounds[:, :2], [[600000, 5199700], [600400, 5200000]], rtol=0, atol=3) and mesh.volume > 0
