#!/usr/bin/env python3
"""Time the kernels of modern/ on one worker, as speed over each one's reference. README.md has the method."""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
KINDS = {
    "float_product": ("float product, 8 by 8 for each thread", "OpenBLAS"),
    "tensor_product": ("`wmma` and `mma` products", "OpenBLAS"),
    "wgmma_product": ("`wgmma` product", "OpenBLAS"),
    "attention": ("attention", "OpenBLAS"),
    "quantised": ("4-bit weights with `dp4a`", "`memcpy`"),
    "rms_norm": ("RMS norm of bf16", "`memcpy`"),
    "gated": ("gated activation on `half2`", "`memcpy`"),
    "add": ("elementwise add", "`memcpy`"),
    "cub_scan": ("CUB's prefix sum", "`memcpy`"),
    "cub_sort": ("CUB's radix sort", "`std::sort`"),
}
IN_TRITON = {"triton_product": ("Triton product", "OpenBLAS"), "triton_attention": ("Triton attention", "OpenBLAS")}


def build(source: Path, heddle: str, work: Path) -> Path:
    program = work / source.stem
    flags = " ".join(re.findall(r"^// link: (.*)", source.read_text(), re.MULTILINE)).split()
    architecture = [] if any(flag.startswith("-arch") for flag in flags) else ["-arch=sm_90"]
    subprocess.run([heddle, "cc", "-O2", "-std=c++17", *architecture, source, "-o", program, *flags], check=True)
    return program


def measure(command: list[str], threads: int) -> dict[str, float]:
    workers = dict.fromkeys(("HEDDLE_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    env = {**os.environ, **workers, "HEDDLE_DEVICE": "cpu", "HEDDLE_TIER": "warp"}
    output = subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {name: float(reference) / float(own) for name, own, reference in map(str.split, output.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default="heddle", help="the command")
    parser.add_argument("--only", action="append", choices=[*KINDS, *IN_TRITON], help="one kind; repeatable")
    parser.add_argument("--threads", type=int, default=1, help="workers, for OpenBLAS too")
    parser.add_argument("--python", help="one that has PyTorch and Triton; without it, their kinds are left out")
    options = parser.parse_args()
    print("| kind | reference | kernels | held out |\n|---|---|--:|--:|")
    means = []
    with tempfile.TemporaryDirectory() as work:
        for kind in options.only or [*KINDS, *(IN_TRITON if options.python else [])]:
            if kind in KINDS:
                command = [str(build(HERE / f"modern/{kind}.cu", options.heddle, Path(work)))]
            else:
                script = str(HERE / "modern/in_triton.py")
                command = [options.heddle, "run", options.python or "python3", "--", script, kind]
            speeds = measure(command, options.threads)
            means.append(statistics.geometric_mean(speeds.values()))
            cells = [
                ", ".join(f"{speed:.2f}" for name, speed in speeds.items() if name.endswith("*") == is_held_out)
                for is_held_out in (False, True)
            ]
            print(f"| {' | '.join([*(KINDS | IN_TRITON)[kind], *cells])} |", flush=True)
    print(f"| **geometric mean of the kinds** | | {statistics.geometric_mean(means):.2f} | |")


if __name__ == "__main__":
    main()
