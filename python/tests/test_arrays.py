"""Reading and writing voxels, against NumPy's own arrays."""

import budwood as bw
import numpy as np
import pytest
from scipy import ndimage

FAR = 2**59


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "<u2", ">u2", "i2", ">i4", "u4", "i8", "u8"])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, lambda it: np.repeat(it[::-1], 2, 2)[::-1, :, ::2]])
def test_any_integer_type_and_memory_order_comes_back(random, dtype, layout):
    ids = layout(random.integers(0, 100, (40, 30, 50)).astype(dtype))
    world = bw.World()
    with world.edit() as edit:
        edit[-20:20, 0:30, 0:50] = ids
    found = world[-20:20, 0:30, 0:50]
    assert found.dtype == np.uint16 and np.array_equal(found, ids)


@pytest.mark.parametrize("origin", [-30, FAR, -FAR])
def test_random_writes_and_reads_follow_a_dense_array(random, origin):
    def index():
        ends = np.sort(random.integers(0, 70, (3, 2)))
        own = [int(low) if random.random() < 0.2 else slice(low, high) for low, high in ends]
        return tuple(own), tuple(it + origin if isinstance(it, int) else slice(it.start + origin, it.stop + origin) for it in own)

    world, dense = bw.World(), np.zeros((70,) * 3, np.uint16)
    for _ in range(30):
        with world.edit() as edit:
            own, placed = index()
            shape = dense[own].shape[random.integers(0, 4) :]
            edit[placed] = dense[own] = random.integers(0, 20, shape)
            own, placed = index()
            edit[placed] += 1
            dense[own] += 1
            points = np.unique(random.integers(0, 70, (50, 3)), axis=0)
            dense[tuple(points.T)] = ids = random.integers(0, 300, len(points))
            edit.set(points + origin, ids)
        own, placed = index()
        assert np.array_equal(world[placed], dense[own])
    points = random.integers(0, 70, (9, 1000, 3))
    assert np.array_equal(world.get(points + origin), dense[tuple(np.moveaxis(points, -1, 0))])
    assert np.array_equal(world[:, :, :], dense[ndimage.find_objects((dense > 0).astype(int))[0]])

    sparse = world.sparse()
    rebuilt = np.zeros_like(dense)
    rebuilt[tuple((sparse.points - origin).T)] = sparse.materials
    assert np.array_equal(rebuilt, dense) and len(sparse.points) == np.count_nonzero(dense)
    assert world.census().materials == dict(zip(*np.unique(dense[dense > 0], return_counts=True), strict=True))


def test_one_id_fills_a_box_of_any_size_which_is_then_too_large_to_read():
    world = bw.World()
    with world.edit() as edit:
        edit[-FAR:FAR, 0:2, 0:3] = 4
    assert world.census().voxels == 12 * FAR and world[FAR - 1, 1, 2] == 4
    for read in (lambda: world[:, :, :], world.sparse, world.distances, world.heights, world.mesh):
        with pytest.raises(bw.LimitError):
            read()
    with world.edit() as edit, pytest.raises(bw.LimitError):
        edit[0:FAR, 0:2, 0:3] = [1, 2, 3]


def test_rays_meet_a_ball_where_the_formula_says(ball, random):
    center = np.array([0.3, 0.1, 0.2])
    origins = np.array([0.0, 5.0, -60.0])
    directions = (random.uniform(-30, 30, (50, 100, 3)) - origins) * 3
    hits = ball.cast(origins, directions)
    unit = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    along = unit @ (center - origins)
    miss = np.linalg.norm(origins + along[..., None] * unit - center, axis=-1)
    inner, outer = miss < 18, miss > 20.1
    assert inner.sum() > 1000 and outer.sum() > 1000
    assert np.isinf(hits.distance[outer]).all() and not hits.material[outer].any()
    assert np.allclose(hits.distance[inner], along[inner] - np.sqrt(400 - miss[inner] ** 2), atol=0.05)
    points = origins + hits.distance[inner, None] * unit[inner]
    assert np.allclose(hits.normal[inner], (points - center) / 20, atol=0.05)
    assert (ball.get(hits.voxel[inner]) == 1).all() and (abs(hits.voxel[inner] + 0.5 - points) < 2).all()
    assert np.isinf(ball.cast(origins, directions, max_distance=30).distance).all()


def test_rays_are_as_exact_far_out():
    world = bw.World()
    with world.edit() as edit:
        edit[FAR + 3, 0, 0] = 7
    hits = world.cast([0.25, 0.5, 0.5], [1, 0, 0], base=(FAR, 0, 0))
    assert (hits.distance, hits.material, *hits.voxel, *hits.normal) == (2.75, 7, FAR + 3, 0, 0, -1, 0, 0)


def test_a_generated_world_generates_what_is_read(random):
    points = random.integers(-100, 100, (300, 3))
    dense = bw.World("terrain", seed=3)[-100:100, -100:100, -100:100]
    assert len(np.unique(dense)) > 2
    assert np.array_equal(bw.World("terrain", seed=3).get(points), dense[tuple(points.T + 100)])

    world = bw.World("terrain", seed=3)
    column = world[5, -200:600, 7]
    fresh = bw.World("terrain", seed=3)
    assert fresh.cast([5.5, 600, 7.5], [0, -1, 0], max_distance=800).voxel[1] == np.flatnonzero(column)[-1] - 200
    for read in (lambda: world.snapshot()[900:901, 0:1, 0:1], lambda: world.snapshot().get([[900, 0, 0]]), world.mesh):
        with pytest.raises(bw.InvalidInput, match="generated"):
            read()


def test_the_walk_finds_every_voxel_vertex_and_crossing(ball):
    nodes = list(ball.root.walk())
    assert {it.kind for it in nodes} == {"bud", "branch", "feature", "leaf"}
    assert sum(8**it.level for it in nodes if it.material) == np.count_nonzero(ball[:, :, :])
    assert sum(len(it.vertices) for it in nodes) == len(ball.mesh(unrepaired=True).vertices)
    assert sum(len(it.crossings) for it in nodes) == ball.census().crossings == len(ball.crossings().t)
    top = [it for it in ball.root.walk(lambda node: node.level > 5) if it.kind == "branch" and it.level == 5]
    assert len(top) == {it.level: it.unshared for it in ball.census().levels}[5]
