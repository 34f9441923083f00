#!/usr/bin/env python3
"""Times `drumsynth solve` against NumPy or SciPy, interleaved on the same cores and the same files.

    scripts/compare-solve.py [--npy | --sparse] [--runs R] [N...]

It prints a Markdown table of the minimum times on random systems. NumPy loads both files and solves within
this process, so its time excludes Python's startup; drumsynth is timed as a whole command.
With --sparse the system is a five-point Laplacian of N unknowns, and SciPy runs `mmread` and `spsolve`.
"""

import argparse
import math
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]
from timing import DRUMSYNTH, measure_min_times_ms


def print_comparison(a_path: str, b_path: str, solve_in_python: Callable[[], Any], runs: int) -> None:
    solutions: list[Any] = []
    command = [DRUMSYNTH, "solve", a_path, b_path]
    python_ms, drumsynth_ms = measure_min_times_ms(
        lambda: solutions.append(solve_in_python()),
        partial(subprocess.run, command, check=True, capture_output=True),
        runs=runs,
        pause_s=0.2,  # until NumPy's idle threads have stopped spinning
    )
    x = np.array(subprocess.run(command, check=True, capture_output=True).stdout.split(), dtype=float)
    difference = np.linalg.norm(x - solutions[0]) / np.linalg.norm(solutions[0])
    timings = f"{python_ms:.1f} | {drumsynth_ms:.1f} | {python_ms / drumsynth_ms:.1f}"
    print(f"| {len(x)} | {timings} | {difference:.0e} |", flush=True)


def compare_dense(n: int, suffix: str, runs: int, directory: Path) -> None:
    save, load = (np.save, np.load) if suffix == ".npy" else (np.savetxt, np.loadtxt)
    a, b = (str(directory / (name + suffix)) for name in "Ab")
    random = np.random.default_rng(1)
    save(a, random.uniform(-1, 1, (n, n)))
    save(b, random.uniform(-1, 1, n))
    print_comparison(a, b, lambda: np.linalg.solve(load(a), load(b)), runs)


def compare_sparse(n: int, runs: int, directory: Path) -> None:
    # Imported here, so that the dense comparison requires only NumPy.
    import scipy.io  # type: ignore[import-not-found, import-untyped, unused-ignore]
    import scipy.sparse.linalg  # type: ignore[import-not-found, import-untyped, unused-ignore]

    side = math.isqrt(n)
    second_difference = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(side, side))
    a, b = str(directory / "A.mtx"), str(directory / "b.txt")
    scipy.io.mmwrite(a, scipy.sparse.kronsum(second_difference, second_difference), symmetry="general")
    np.savetxt(b, np.random.default_rng(1).uniform(-1, 1, side * side))
    spsolve = scipy.sparse.linalg.spsolve
    print_comparison(a, b, lambda: spsolve(scipy.io.mmread(a).tocsc(), np.loadtxt(b)), runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--npy", action="store_true", help="use .npy files, not text")
    formats.add_argument("--sparse", action="store_true", help="use a Laplacian in a Matrix Market file")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    peer = "SciPy" if options.sparse else "NumPy"
    print(f"| n | {peer} ms | drumsynth ms | speed-up | difference in x |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as directory:
        for n in options.sizes or ([10000, 250000] if options.sparse else [32, 512, 1024, 2048, 4096]):
            if options.sparse:
                compare_sparse(n, options.runs, Path(directory))
            else:
                compare_dense(n, ".npy" if options.npy else ".txt", options.runs, Path(directory))


if __name__ == "__main__":
    main()
