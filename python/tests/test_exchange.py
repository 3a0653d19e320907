"""OpenVDB's files, and Minecraft's."""

import budwood as bw
import numpy as np
import pytest


def test_a_level_set_keeps_its_volume_and_its_grids_can_be_chosen(ball):
    with ball.edit() as edit:
        edit[0, 0, 0] = 12
    ball.export("ball.vdb")
    surface, materials = bw.grids("ball.vdb")
    assert (surface.name, surface.value_type, surface.grid_class) == ("surface", "float", "level set")
    assert materials == bw.Grid("materials", "int32", None, np.count_nonzero(ball[-25:25, -25:25, -25:25]))

    assert bw.load("ball.vdb").mesh().volume == pytest.approx(4 / 3 * np.pi * 20**3, rel=2e-3)
    gold = bw.load("ball.vdb", grid="materials", threshold=1)
    assert np.argwhere(gold[-25:25, -25:25, -25:25]).tolist() == [[25, 25, 25]]
    with pytest.raises(bw.Error, match='no grid "smoke"'):
        bw.load("ball.vdb", grid="smoke")


def test_a_schematic_comes_back_as_blocks(ball, tmp_path):
    with pytest.warns(bw.BudwoodWarning, match="smooth surface"):
        ball.export("ball.schem")
    box = np.s_[-25:25, -25:25, -25:25]
    assert np.array_equal(bw.load("ball.schem")[box] > 0, ball[box] > 0)
    with pytest.raises(bw.Error, match="no folder `assets`"):
        bw.load("ball.schem", resource_pack=tmp_path)


def test_a_worlds_folder_is_loaded_and_damage_can_be_skipped(tmp_path):
    nbt = b"\x0a\0\0\x09\0\x08sections\x0a\0\0\0\x01\x01\0\x01Y\x04\x0a\0\x0cblock_states"
    nbt += b"\x09\0\x07palette\x08\0\0\0\x01\0\x05stone\0\0\0"
    (tmp_path / "region").mkdir()
    (tmp_path / "region/r.0.0.mca").write_bytes(b"\0\0\x02\x01".ljust(8192, b"\0") + (len(nbt) + 1).to_bytes(4) + b"\x03" + nbt)
    (tmp_path / "region/r.1.0.mca").write_bytes(b"cut short")
    with pytest.raises(bw.Error, match=r"r\.1\.0\.mca"):
        bw.load(tmp_path)
    with pytest.warns(bw.BudwoodWarning, match="1 whole region"):
        world = bw.load(tmp_path, skip_damaged=True)
    assert np.count_nonzero(world[0:32, 64:96, 0:32]) == 16**3
