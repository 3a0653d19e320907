"""Bad input, callbacks that raise, Ctrl+C, and the GIL."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import budwood as bw
import numpy as np
import pytest
from budwood.progress import Bar

BOX = ((0, 0, 0), (9, 9, 9))
ODD = [None, "text", -1, 0, 2**70, -(2**63), 1e300, np.nan, np.inf, [], [1], [[1, 2]], (np.nan,) * 3, (2**62,) * 3, object()]
ODD += [np.zeros((0, 3)), np.zeros((2, 2, 2, 2)), ((9, 9, 9), (0, 0, 0)), ((-(2**60),) * 3, (2**60,) * 3), b"\xff", 1j]


def setting(target, index, value):
    target[index] = value


READS = [
    lambda world, it: world[it],
    lambda world, it: world[it, 0:it, it:9],
    lambda world, it: world.get(it),
    lambda world, it: world.cast(it, [0, 1, 0]),
    lambda world, it: world.cast([0, 1, 0], it),
    lambda world, it: world.cast([0, 1, 0], [0, 1, 0], max_distance=it, base=(0, 0, 0)),
    lambda world, it: world.mesh(it),
    lambda world, it: world.mesh(error=it),
    lambda world, it: world.mesh(lod=it),
    lambda world, it: world.mesh(solver=lambda *_: it),
    lambda world, it: world.sparse(it),
    lambda world, it: world.crossings(it),
    lambda world, it: world.distances(it),
    lambda world, it: world.heights(it),
    lambda world, it: world.section(it),
    lambda world, it: world.section([(0, 0), (it, 9)]),
    lambda world, it: world.pack(since=it),
    lambda world, it: world.render(it, backend="cpu"),
    lambda world, it: world.render((4, 4), eye=it, target=(1, 1, 1), backend="cpu"),
    lambda world, it: world.render((4, 4), relief=(it, it), fov=it, span=it, backend="cpu"),
    lambda world, it: world.add_heights(it),
    lambda world, it: world.add_heights([[1, 2]], (it, 0, 0, 0, -1, 0), it),
    lambda world, it: world.add_mesh(it, [[0, 1, 2]]),
    lambda world, it: world.add_mesh(np.eye(3), it, resolution=4),
    lambda world, it: world.add_points(it),
    lambda world, it: world.scatter([world], BOX, it),
    lambda world, it: bw.World.from_pack(it),
    lambda world, it: bw.World(it),
]
WRITES = [
    lambda edit, it: setting(edit, it, 1),
    lambda edit, it: setting(edit, np.s_[0:2, 0:2, 0:2], it),
    lambda edit, it: edit.set(it, 1),
    lambda edit, it: edit.fill(bw.Sphere(it, 3), 1),
    lambda edit, it: edit.fill(bw.Sphere((0, 0, 0), it), 1, smooth=True),
    lambda edit, it: edit.fill(bw.Box(*BOX, rotation=it), 1),
    lambda edit, it: edit.fill(bw.Prism(it, 0, 1), 1),
    lambda edit, it: edit.fill(bw.Field(lambda _: it, BOX), 1),
    lambda edit, it: edit.fill(bw.Field(lambda points: points[:, 0], it), 1),
    lambda edit, it: edit.write_distances(it),
    lambda edit, it: edit.write_distances(-np.ones((2, 2, 2)), it),
    lambda edit, it: edit.smooth(it, 2),
    lambda edit, it: edit.add_material(it),
    lambda edit, it: edit.merge(b"" if it is None else repr(it).encode()),
]


@pytest.mark.filterwarnings("ignore::budwood.BudwoodWarning")
@pytest.mark.parametrize("nth", range(len(READS + WRITES)))
def test_no_input_panics_and_a_failure_changes_nothing(nth):
    refusals = 0
    for odd in ODD:
        world = bw.World()
        with world.edit() as edit:
            edit.fill(bw.Sphere((4, 4, 4), 3), 1, smooth=True)
        digest = world.digest
        try:
            if nth < len(READS):
                READS[nth](world, odd)
            else:
                with world.edit() as edit:
                    WRITES[nth - len(READS)](edit, odd)
        # A panic is none of these.
        except (bw.Error, TypeError, ValueError, OverflowError):
            refusals += 1
            assert world.digest == digest
    assert refusals > len(ODD) / 2


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda edit: setting(edit, (0, 0, slice(0, 2)), [1, 65537]), bw.InvalidInput, "65537, but must be from 0 to 32766"),
        (lambda edit: setting(edit, (0, 0, slice(0, 2)), np.uint16([1, 40000])), bw.InvalidInput, "40000"),
        (lambda edit: setting(edit, (0, 0, slice(0, 2)), [1.5, 2]), bw.InvalidInput, "integers"),
        (lambda edit: edit.set([[0, 0, 0], [2**61, 0, 0]], 1), bw.InvalidInput, "out of range"),
        (lambda edit: edit.fill(bw.Sphere((0, 0, 0), 1e6), 1), bw.LimitError, "over the budget"),
        (lambda edit: edit.fill(bw.Prism([(0, 0), (9, 9), (9, 0), (0, 9)], 0, 1), 1), bw.InvalidInput, "itself"),
        (lambda edit: edit.merge("missing.bud"), bw.FileError, "missing.bud"),
    ],
)
def test_an_error_has_its_class_and_names_its_cause(call, kind, words):
    world = bw.World()
    with world.edit() as edit, pytest.raises(kind, match=words):
        call(edit)
    assert world.bounds is None


def test_a_misspelt_option_is_refused(ball):
    for call in (ball.mesh, ball.render, lambda **options: ball.add_heights([[1]], **options)):
        with pytest.raises(bw.InvalidInput, match="erorr"):
            call(erorr=1)


def test_a_callbacks_own_exception_comes_back(ball):
    def fail(*_):
        raise ZeroDivisionError("mine")

    failing = type("Failing", (bw.Generator,), {"fill": fail})()
    for call in (lambda: ball.mesh(solver=fail), lambda: bw.World(failing)[0:200, 0, 0]):
        with pytest.raises(ZeroDivisionError, match="mine"):
            call()


def fill_for_long(world):
    with world.edit() as edit:
        edit.set_budget(2**40)
        edit[0, 0, 0] = 9
        edit.fill(bw.Sphere((0, 0, 0), 9000), 2, smooth=True)


@pytest.mark.parametrize(
    "work",
    [
        fill_for_long,
        lambda world: world.bake(((0, -200, 0), (30000, 300, 30000))),
        lambda world: world.add_mesh(np.eye(3), [[0, 1, 2]], resolution=30000, fill="surface"),
        lambda world: world.render((4000, 4000), samples=200, backend="cpu", clip=BOX),
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_minutes_and_changes_nothing(work):
    world = bw.World("terrain")
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # This thread only gets to run if the call has let go of the GIL.
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        work(world)
    assert world.bounds is None and world.history == []
    with world.edit() as edit:
        edit[0, 0, 0] = 1


def test_a_long_call_shows_its_progress_in_a_notebook(monkeypatch, capsys):
    def show(bar, share):
        shown(bar, share)
        raise KeyboardInterrupt

    shown = Bar.show
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    monkeypatch.setattr(Bar, "show", show)
    with pytest.raises(KeyboardInterrupt):
        fill_for_long(bw.World())
    assert "editing: 00:0" in capsys.readouterr().err


def test_threads_read_whole_states_while_one_edits():
    world = bw.World()

    def read():
        while (ids := world[0:70, 0:9, 0:9]).max() < 30:
            assert ids.min() == ids.max()

    with ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(2)]
        for material in range(1, 31):
            with world.edit() as edit:
                edit[0:30, 0:9, 0:9] = material
                edit[30:70, 0:9, 0:9] = material
        for reader in readers:
            reader.result()
