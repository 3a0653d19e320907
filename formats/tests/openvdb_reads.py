"""Prints what OpenVDB finds in the balls `y.vdb` and `z.vdb`, and writes one of its own, `theirs.vdb`."""

import json

import numpy as np

try:
    import openvdb
except ImportError:
    # Its name until release 12.
    import pyopenvdb as openvdb


def describe(path: str) -> dict[str, object]:
    grid = openvdb.read(path, "surface")
    low, high = grid.evalActiveVoxelBoundingBox()
    values = np.zeros(np.subtract(high, low) + 1, np.float32)
    grid.copyToArray(values, low)

    origin = np.array(grid.transform.indexToWorld(low))
    steps = np.array([grid.transform.indexToWorld(np.add(low, axis).tolist()) for axis in np.eye(3)]) - origin
    places = origin + np.moveaxis(np.indices(values.shape), 0, -1) @ steps
    center = places[values < 0].mean(axis=0)
    in_band = np.abs(values) < grid.background
    radii = np.linalg.norm(places[in_band] - center, axis=-1) - values[in_band]

    points, quads = grid.convertToQuads()
    a, b, c, d = points.astype(np.float64)[quads.T]
    return {
        "class": grid.gridClass,
        "background": grid.background,
        "stated": [grid["file_voxel_count"], grid["file_bbox_min"], grid["file_bbox_max"]],
        "counted": [grid.activeVoxelCount(), low, high],
        "inside": int(np.count_nonzero(values < 0)),
        "center": center.tolist(),
        "worst_distance": np.abs(radii - radii.mean()).max(),
        "volume": abs(np.sum(a * (np.cross(b, c) + np.cross(c, d)))) / 6,
    }


print(json.dumps({name: describe(f"{name}.vdb") for name in "yz"}))
openvdb.write("theirs.vdb", grids=[openvdb.createLevelSetSphere(5.03, (0.31, 0.12, -2.0), 0.1)])
