import budwood as bw
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def ball():
    """A smooth ball of radius 20 around (0.3, 0.1, 0.2)."""
    world = bw.World()
    with world.edit() as edit:
        edit.fill(bw.Sphere((0.3, 0.1, 0.2), 20), 1, smooth=True)
    return world
