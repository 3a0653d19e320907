"""A bake on one worker and on two, and how much of it is merging. Each worker has one thread."""

import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import distributed
from budwood.distributed import bake

BOX = ((0, -64, 0), (4096, 256, 4096))
MAX_RATIO = 0.65


def timed(workers: int, folder: Path) -> tuple[float, str]:
    local: dict[str, Any] = {"host": "127.0.0.1", "dashboard_address": None, "env": {"RAYON_NUM_THREADS": "1"}}
    with (
        distributed.LocalCluster(n_workers=workers, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        bake(folder / f"warm-{workers}.bud", ((0, 0, 0), (256, 64, 256)), "terrain", 3, tile=64)
        with distributed.get_task_stream(client) as stream:
            start = time.perf_counter()
            world = bake(folder / f"{workers}.bud", BOX, "terrain", 3)
            seconds = time.perf_counter() - start
    spent: dict[str, float] = {}
    for task in stream.data:
        kind = task["key"][:7] if task["key"].startswith("merge") else "bake"
        spent[kind] = spent.get(kind, 0) + sum(it["stop"] - it["start"] for it in task["startstops"] if it["action"] == "compute")
    size = (folder / f"{workers}.bud").stat().st_size / 1e6
    print(f"{workers} workers: {seconds:.1f} s for {size:.0f} MB;", ", ".join(f"{it} {spent[it]:.2f} s" for it in sorted(spent)))
    return seconds, world.digest


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        (one, first), (two, second) = (timed(workers, Path(temporary)) for workers in (1, 2))
    if first != second:
        sys.exit("the two worlds differ")
    print(f"two workers take {two / one:.2f} of one's time: {MAX_RATIO} {'met' if two <= MAX_RATIO * one else 'MISSED'}")
