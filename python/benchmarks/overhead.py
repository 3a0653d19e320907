"""Slices, `get` and `cast` from Python, beside the same calls from Rust on the same file and arrays.

The argument is the program of the Rust benchmark `arrays`.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import budwood as bw
import numpy as np
from timing import best

COUNT = 10**6
MAX_RATIO = 1.2


def main(program: str, folder: Path) -> None:
    with bw.World.create(folder / "world.bud", "terrain", 3) as baked:
        baked.bake(((0, -64, 0), (512, 256, 512)))
        ids = baked[0:512, -64:256, 0:512]
    with bw.World.create(folder / "plain.bud") as plain, plain.edit() as edit:
        edit[0:512, 0:320, 0:512] = ids
    world = bw.World.open(folder / "plain.bud", read_only=True)

    random = np.random.default_rng(1)
    points = random.integers(0, (512, 320, 512), (COUNT, 3))
    origins = random.uniform((0, 320, 0), (512, 330, 512), (COUNT, 3))
    directions = random.normal((0, -2, 0), 1, (COUNT, 3))
    for name, array in [("points", points), ("origins", origins), ("directions", directions)]:
        array.tofile(folder / name)
    calls: dict[str, Callable[[], Any]] = {
        "slice": lambda: world[100:200, 50:150, 100:200],
        "get": lambda: world.get(points),
        "cast": lambda: world.cast(origins, directions).material,
    }
    times = {name: [np.inf, np.inf] for name in calls}
    for _ in range(3):
        rust = json.loads(subprocess.run([program, folder], check=True, capture_output=True).stdout)
        for name, call in calls.items():
            if int(call().sum()) != rust[name]["sum"]:
                sys.exit(f"{name} gives other ids than in Rust")
            times[name] = list(np.minimum(times[name], [best(call, rust[name]["rounds"]), rust[name]["seconds"]]))
    for name, (own, other) in times.items():
        verdict = "met" if own <= MAX_RATIO * other else "MISSED"
        print(f"{name:<44} {own * 1e3:9.3f} ms {other * 1e3:9.3f} ms {own / other:6.2f}x  {MAX_RATIO}x {verdict}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(sys.argv[1], Path(temporary))
