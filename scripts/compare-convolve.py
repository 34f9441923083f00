#!/usr/bin/env python3
"""Times `drumsynth convolve` against vips, ImageMagick and OpenCV, in turn on the same cores.

    scripts/compare-convolve.py PHOTO.png...

It needs `vips`, `convert` and Python's `cv2`, and prints Markdown tables of each one's best run.
OpenCV is timed within this process, so it is not charged for starting Python.
"""

import csv
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2  # type: ignore[import-not-found, unused-ignore]
import numpy as np  # type: ignore[import-not-found, unused-ignore]
from timing import DRUMSYNTH, measure_min_times_ms

LAB3: list[list[float]] = [[1, 2, -1], [2, 0.25, -2], [1, -2, -1]]
IMAGE_SIZE = 4096
KERNEL_SIZES = (3, 5, 7, 9)


def run_command(*arguments: str) -> str:
    return subprocess.run(arguments, check=True, capture_output=True, text=True).stdout


def compare_commands(photo: str, directory: Path) -> None:
    mask_path, drumsynth_path, opencv_path, other_path = (
        str(directory / name) for name in ("mask", "ours.png", "theirs.png", "other.png")
    )
    rows = [" ".join(map(str, row)) for row in LAB3]
    Path(mask_path).write_text("\n".join(["3 3", *rows]) + "\n")
    times = measure_min_times_ms(
        partial(
            run_command,
            "vips",
            "conv",
            photo,
            str(directory / "other.png[compression=1]"),
            mask_path,
            "--precision",
            "integer",
        ),
        partial(
            run_command,
            "convert",
            photo,
            "-morphology",
            "Correlate",
            "3x3:" + " ".join(rows),
            "-quality",
            "11",
            other_path,
        ),
        lambda: cv2.imwrite(opencv_path, cv2.filter2D(cv2.imread(photo), -1, np.array(LAB3, np.float32))),
        partial(run_command, DRUMSYNTH, "convolve", photo, drumsynth_path),
    )
    height, width = cv2.imread(photo).shape[:2]
    cells = " | ".join(f"{ms:.0f}" for ms in times)
    size_ratio = Path(drumsynth_path).stat().st_size / Path(opencv_path).stat().st_size
    print(f"| {width} x {height} | {cells} | {min(times[:3]) / times[3]:.1f} | {size_ratio:.2f} |")


def time_filters() -> list[list[float]]:
    """For each size: filter2D, our filter, GaussianBlur and our blur."""
    noise = np.random.default_rng(1).integers(0, 256, (IMAGE_SIZE, IMAGE_SIZE, 4), np.uint8)
    out = np.empty_like(noise)
    table = run_command(DRUMSYNTH, "bench", "convolve", "--size", f"{IMAGE_SIZE}x{IMAGE_SIZE}", "--csv")
    drumsynth_ms = {row[0]: row[1] for row in csv.reader(table.splitlines()) if row}
    times = []
    for size in KERNEL_SIZES:
        factors = cv2.getGaussianKernel(size, size / 4)
        weights = (factors @ factors.T).astype(np.float32)
        filter_ms, blur_ms = measure_min_times_ms(
            partial(cv2.filter2D, noise, -1, weights, out, borderType=cv2.BORDER_REPLICATE),
            partial(cv2.GaussianBlur, noise, (size, size), size / 4, out, borderType=cv2.BORDER_REPLICATE),
        )
        name = f"{size} x {size}: cpu"
        separable_ms = float(drumsynth_ms[f"{name}, separable"])
        times.append([filter_ms, float(drumsynth_ms[name]), blur_ms, separable_ms])
    return times


def compare_filters() -> None:
    """Each program's five runs are consecutive, so the programs alternate four times."""
    for size, times in zip(KERNEL_SIZES, np.min([time_filters() for _ in range(4)], axis=0), strict=True):
        pairs = times[:2], times[2:]
        print(f"| {size} x {size} |", *(f"{a:.1f} | {b:.1f} | {a / b:.1f} |" for a, b in pairs))


def main() -> None:
    print(
        "| photo | vips | ImageMagick | OpenCV | drumsynth | speed-up | file, of OpenCV's |\n"
        + "|---" * 7
        + "|"
    )
    with tempfile.TemporaryDirectory() as directory:
        for photo in sys.argv[1:]:
            compare_commands(photo, Path(directory))
    print(
        "\n| kernel | `filter2D` | drumsynth | speed-up | `GaussianBlur` | drumsynth | speed-up |\n"
        + "|---" * 7
        + "|"
    )
    compare_filters()


if __name__ == "__main__":
    main()
