#!/usr/bin/env python3
"""Time the benchmarks on a GPU, as heddle builds them and as nvcc does. A ratio above 1 means that heddle is faster."""

import argparse
import os
import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BENCH = Path(__file__).resolve().parent.parent
BUILD = BENCH.parent / "build"


def build(compiler: list[str], source: Path, folder: Path) -> Path:
    program = folder / source.stem
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([*compiler, "-O3", "-std=c++17", source, "-o", program], check=True)
    return program


def measure(program: Path) -> dict[str, float]:
    environment = os.environ | {"HEDDLE_DEVICE": "gpu"}
    output = subprocess.run([program], env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {metric: float(value) for metric, value in map(str.split, output.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default=str(BUILD / "bin/heddle"))
    parser.add_argument("--folder", type=Path, default=BUILD / "bench-gpu", help="programs that are there are reused")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    compilers = {"heddle": [options.heddle, "cc"], "nvcc": ["nvcc", "-arch=native"]}
    sources = sorted(BENCH.glob("*.cu"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        builds = [
            [pool.submit(build, compiler, source, options.folder / name) for name, compiler in compilers.items()]
            for source in sources
        ]

    ratios = []
    print(f"{'':32}{'heddle':>10}{'nvcc':>10}{'ratio':>8}")
    for source, pair in zip(sources, builds, strict=True):
        rounds = [[measure(built.result()) for built in pair] for _ in range(options.rounds)]
        for metric in rounds[0][0]:
            ours, theirs = (min(each[side][metric] for each in rounds) for side in (0, 1))
            print(f"{source.stem + ' ' + metric:32}{ours:10.4f}{theirs:10.4f}{theirs / ours:8.3f}", flush=True)
            if metric == "kernel_ms":
                ratios.append(theirs / ours)
    print(f"kernels: geometric mean {statistics.geometric_mean(ratios):.3f}, least {min(ratios):.3f}")


if __name__ == "__main__":
    main()
