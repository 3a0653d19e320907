"""What the benchmarks share."""

import time
from collections.abc import Callable


def best(work: Callable[[], object], rounds: int = 7) -> float:
    """The shortest time of some rounds, in seconds."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def race(name: str, ours: Callable[[], object], peer: Callable[[], object]) -> None:
    own, other = best(ours, 5), best(peer, 5)
    verdict = "met" if own < other else "MISSED"
    print(f"{name:<44} {own * 1e3:9.1f} ms {other * 1e3:9.1f} ms {other / own:6.2f}x  1x {verdict}")
