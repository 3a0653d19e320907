"""Files, history, generators and pictures."""

import io
import pickle
import re
from pathlib import Path

import budwood as bw
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

CHECKOUT = Path(__file__).parents[2]


class Waves(bw.Generator):
    name = "waves"
    colors = ((90, 140, 60), (120, 100, 80))
    slope = 1.2

    def distance(self, points):
        return points[:, 1] - 5 * np.sin(points[:, 0] / 9)

    def fill(self, x, y, z):
        return 1 + (y < -8)


def test_the_package_is_the_installed_wheel():
    assert not Path(bw.__file__).is_relative_to(CHECKOUT)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/cluster.md"])
def test_the_manuals_programs_run(page):
    snippets = re.findall(r"```py\n(.*?)```", (CHECKOUT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    exec("\n".join(snippets), {"__name__": "manual"})


def test_an_edit_is_one_step_and_an_exception_changes_nothing(ball):
    before = ball.digest
    with ball.edit("tunnel") as edit:
        edit.fill(bw.Capsule((-30, 0, 0), (30, 0, 0), 4), 0, smooth=True)
        edit[0, 30, 0] = edit.add_material((1, 2, 3), hint={"emissive": {"strength": 4}})
        assert ball.digest == before
    after = ball.digest
    assert (ball.undo(), ball.digest) == ("tunnel", before)

    colors = ball.colors
    with pytest.raises(KeyError), ball.edit() as edit:
        edit[0:9, 0:9, 0:9] = 500
        raise KeyError
    assert (ball.digest, ball.colors) == (before, colors)
    assert [(it.label, it.is_undone) for it in ball.history] == [("edit", False), ("tunnel", True)]
    assert (ball.redo(), ball.digest, ball.redo()) == ("tunnel", after, None)
    with pytest.raises(bw.InvalidInput, match="not open"):
        edit[0, 0, 0] = 1


def test_a_file_keeps_what_was_saved_and_is_never_overwritten(ball):
    ball.save("a.bud")
    digest = ball.digest
    for refused in (lambda: bw.World().save("a.bud"), lambda: bw.World.open("a.bud"), lambda: bw.World.open("b.bud")):
        with pytest.raises(bw.FileError):
            refused()
    ball.close()
    with pytest.raises(KeyError), bw.World.open("a.bud") as world:
        world.undo()
        raise KeyError
    assert bw.load("a.bud").digest == digest
    with bw.World.open("a.bud") as world:
        world.undo()
        world.check()
    assert bw.load("a.bud").bounds is None
    with pytest.raises(bw.FileError, match="reading only"):
        bw.load("a.bud").redo()


def test_a_reader_is_pickled_by_its_path_and_revision(ball):
    with pytest.raises(bw.InvalidInput, match="read_only"):
        pickle.dumps(ball)
    ball.save("a.bud")
    digest = ball.digest
    sent = pickle.dumps(bw.load("a.bud"))
    with ball.edit() as edit:
        edit[0:9, 0:9, 0:9] = 0
    ball.save()
    assert len(sent) < 500 and pickle.loads(sent).digest == digest != ball.digest
    ball.clear_history()
    ball.save()
    with pytest.raises(bw.FileError, match="has changed"):
        pickle.loads(sent)


def test_packs_and_merges_carry_a_world(ball):
    copy = bw.World.from_pack(ball.pack())
    revision = ball.revision
    with ball.edit() as edit:
        edit[0:9, 0:9, 0:9] = 0
    with copy.edit() as edit:
        edit.merge(ball.pack(since=revision))
    ball.save("a.bud")
    others = [bw.World(), bw.World()]
    for world, source in zip(others, [ball, Path("a.bud")], strict=True):
        with world.edit() as edit:
            edit.merge(source)
    assert {it.digest for it in [copy, *others]} == {ball.digest}


def test_an_export_warns_of_what_it_leaves_out_and_spares_its_source(ball):
    with pytest.warns(bw.BudwoodWarning, match="smooth") as caught:
        ball.export("a.npy")
    assert caught[0].filename == __file__ and np.array_equal(np.load("a.npy"), ball[:, :, :])
    with pytest.raises(bw.InvalidInput, match="replace the source"):
        bw.load("a.npy").export("a.npy")


def test_models_are_placed_and_scattered():
    pole = bw.World()
    with pole.edit() as edit:
        edit[0:1, 0:5, 0:1] = 6
    world = bw.World()
    with world.edit() as edit:
        edit[0:100, -3:0, 0:100] = 3
        edit.place(pole, [(200, 7, 0), (210, 7, 0)])
    assert world.scatter([pole], ((0, -9, 0), (100, 9, 100)), 10) == np.count_nonzero(world[0:100, 4, 0:100]) > 80
    assert np.count_nonzero(world[200:211, 7:12, 0]) == 10 and world.ground_at((200, 50, 0)) == (200, 12, 0)
    world.add_blockset()
    with world.edit() as edit:
        edit.apply({"op": "set", "at": [0, 50, 0], "block": "basic:brick_stair"})
    assert np.isfinite(world.cast([0.5, 60, 0.5], [0, -1, 0], max_distance=11).distance)


def test_a_generator_in_python_makes_smooth_ground_and_is_needed_again():
    with bw.World.create("a.bud", Waves()) as world:
        x, y, _ = np.indices((100, 40, 3)) - np.reshape([50, 20, 0], (3, 1, 1, 1))
        expected = np.where(y + 0.5 <= 5 * np.sin((x + 0.5) / 9), 16 + (y < -8), 0)
        assert np.array_equal(world[-50:50, -20:20, 0:3], expected) and world.colors[16] == (90, 140, 60)
        tops = world.heights(((-50, -20, 0), (50, 20, 1))).values[0]
        assert np.allclose(tops, 5 * np.sin((np.arange(-50, 50) + 0.5) / 9), atol=0.005)
    with pytest.raises(bw.InvalidInput, match="waves"):
        bw.load("a.bud")[0, 0, 0]
    reader = pickle.loads(pickle.dumps(bw.World.open("a.bud", read_only=True, generator=Waves())))
    assert reader[0, -9, 0] == 17


@pytest.mark.parametrize("backend", ["cpu", "vulkan"])
def test_a_picture_is_an_array_a_png_and_depths(ball, backend):
    view = {"eye": (0.3, 0.1, 100), "target": (0.3, 0.1, 0), "background": "transparent", "samples": 1, "lod": False}
    picture = ball.render((65, 41), depth=True, backend=backend, span=82, **view)
    rgba = np.asarray(picture)
    assert (rgba.shape, rgba.dtype) == ((41, 65, 4), np.uint8)
    assert picture.depth[20, 32] == pytest.approx(79.8, abs=0.05)
    assert np.count_nonzero(rgba[..., 3]) == pytest.approx(np.pi * 100, rel=0.05)
    picture.save("a.png")
    for file in ("a.png", io.BytesIO(picture._repr_png_())):
        assert np.array_equal(Image.open(file), rgba)
    framed = np.isfinite(ball.render((64, 36), depth=True, backend=backend, samples=1).depth)
    assert framed[18, 32] and not framed[[0, -1]].any()


def test_a_turntable_goes_round_and_a_lens_blurs_what_is_out_of_focus():
    world = bw.World()
    with world.edit() as edit:
        edit[0:40, 0:10, 0:10] = 8
    plain = {"background": "transparent", "backend": "vulkan"}
    frames = world.turntable(4, (64, 36), orbit=(0, 0), ortho=True, samples=1, **plain)
    widths = [np.asarray(it)[..., 3].any(axis=0).sum() for it in frames]
    assert widths[0] == widths[2] == pytest.approx(4 * widths[1], abs=4)

    def partly_covered(focus):
        picture = world.render((64, 36), eye=(20, 5, 70), target=(20, 5, 0), aperture=8, focus=focus, **plain)
        return np.count_nonzero(np.asarray(picture)[..., 3] % 255)

    assert partly_covered(20) > 2 * partly_covered(None)


def test_data_stays_on_a_voxel_until_that_is_dug():
    world = bw.World()
    with world.edit() as edit:
        edit[0:2, 0, 0] = 1
        edit.set_data((0, 0, 0), "chest", {"rope": 2**70})
        edit.set_data(np.array([1, 0, 0]), "sign", "é")
    assert world.data((0, 0, 0)) == {"chest": {"rope": 2**70}}
    with world.edit() as edit:
        edit[0, 0, 0] = 0
    assert world.data_in(((0, 0, 0), (9, 9, 9))) == [((1, 0, 0), "sign", "é")]


def test_pieces_are_those_that_scipy_labels(random):
    ids = (random.random((20, 20, 20)) < 0.3).astype(np.uint8)
    world = bw.World()
    with world.edit() as edit:
        edit[-7:13, 0:20, 60:80] = ids
    assert world.pieces == ndimage.label(ids)[1]
