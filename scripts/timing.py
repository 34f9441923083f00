"""Timing code shared by the comparison scripts."""

import time
from collections.abc import Callable
from pathlib import Path

DRUMSYNTH = str(Path(__file__).resolve().parent.parent / "build" / "drumsynth")


def measure_min_times_ms(*jobs: Callable[[], object], runs: int = 5, pause_s: float = 0) -> list[float]:
    """Returns each job's minimum time. The runs are interleaved, so that transient load biases no job."""
    min_times_ms = [float("inf")] * len(jobs)
    for _ in range(runs):
        for i, job in enumerate(jobs):
            time.sleep(pause_s)
            start_s = time.perf_counter()
            job()
            min_times_ms[i] = min(min_times_ms[i], 1e3 * (time.perf_counter() - start_s))
    return min_times_ms
