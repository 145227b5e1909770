#!/usr/bin/env python3
"""Time runs on small inputs from an empty cache, beside NVIDIA's ptxas on the same PTX. README.md has the method."""

from __future__ import annotations

import argparse
import ctypes
import os
import re
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAMS = {
    "CUB's radix sort": "modern/cub_sort.cu",
    "CUB's prefix sum": "modern/cub_scan.cu",
    "CUB's selection": "cold/cub_select.cu",
    "CUB's merge sort": "cold/cub_merge_sort.cu",
    "tensor-core products": "modern/tensor_product.cu",
    "attention": "modern/attention.cu",
}
ARCHITECTURE = "-arch=sm_90"
PR_SET_CHILD_SUBREAPER = 36


def cpu_seconds(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> float:
    """The time of a command and of every process that it starts, even of one that it does not wait for."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env={**os.environ, **(env or {})}, check=True, stdout=subprocess.DEVNULL)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cold_seconds(program: Path, tier: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        # OpenBLAS's threads would spin while the compiler works.
        env = {"HEDDLE_CACHE_DIR": cache, "HEDDLE_TIER": tier, "HEDDLE_DEVICE": "cpu", "OPENBLAS_NUM_THREADS": "1"}
        return cpu_seconds([program, "--small"], env)


def measure(source: Path, heddle: str, ptxas: str | None, rounds: int, work: Path) -> list[str]:
    program, ptx = work / source.stem, work / f"{source.stem}.ptx"
    compiler = [heddle, "cc", "-O2", "-std=c++17", ARCHITECTURE, str(source)]
    libraries = re.findall(r"^// link: (.*)", source.read_text(), re.MULTILINE)
    subprocess.run([*compiler, "-o", str(program), *libraries], check=True)
    subprocess.run([*compiler, "-ptx", "-o", str(ptx)], check=True)
    auto, warp = (min(cold_seconds(program, tier) for _ in range(rounds)) for tier in ("auto", "warp"))
    if ptxas is None:
        return ["", f"{auto:.2f}", f"{warp:.2f}"]
    reference = min(cpu_seconds([ptxas, ARCHITECTURE, ptx, "-o", work / "cubin"]) for _ in range(rounds))
    return [f"{reference:.2f}", *(f"{each:.2f} ({each / reference:.1f})" for each in (auto, warp))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", default="heddle", help="the command")
    parser.add_argument("--ptxas", default=shutil.which("ptxas"), help="without one, there are no ratios")
    parser.add_argument("--rounds", type=int, default=3, help="the least of these counts")
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    print("| program | ptxas | cold run (times ptxas) | with `--tier warp` |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as work:
        for name, source in PROGRAMS.items():
            cells = measure(HERE / source, options.heddle, options.ptxas, options.rounds, Path(work))
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
