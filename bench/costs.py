#!/usr/bin/env python3
"""Print the CPU tables of docs/performance.md that need no peer: tools, OpenCL, cores, loops and the first run."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from compare import HEDDLE, HERE, KERNEL_MS, LAUNCH, CommandError, Contestant, build, execute

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Sample:
    milliseconds: float
    peak_kib: int


def sample(command: Command) -> Sample:
    """The time that a benchmark prints, and the peak resident size of its process."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    found = re.search(rf"^{KERNEL_MS} (\S+)$", output, re.MULTILINE)
    if status != 0 or not found:
        raise CommandError(f"{command[-1]} failed: {output[-1000:]}")
    return Sample(float(found[1]), usage.ru_maxrss)


def best_of(commands: Mapping[str, Command], rounds: int) -> dict[str, Sample]:
    """The commands alternate, so that a noisy spell hits all of them. The first round also fills the cache."""
    runs = [{name: sample(command) for name, command in commands.items()} for _ in range(rounds)]
    return {
        name: Sample(min(run[name].milliseconds for run in runs), min(run[name].peak_kib for run in runs))
        for name in commands
    }


def print_row(label: str, *cells: object) -> None:
    print("|", " | ".join([label, *(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)]), "|")


def print_head(label: str, *columns: str) -> None:
    print()
    print_row(label, *columns)
    print("|---|" + "--:|" * len(columns))


def print_tools(heddle: str, programs: Mapping[str, tuple[Path, Path]], rounds: int) -> None:
    cores = len(os.sched_getaffinity(0))
    print_head(
        "benchmark", "plain, ms", "`check`", "its memory", "`profile`", "`--exact`", "OpenCL", f"{cores} workers"
    )
    rows = []
    for name, (cuda, opencl) in programs.items():
        alone = "--threads=1"
        commands: dict[str, Command] = {
            "plain": [heddle, "run", alone, cuda],
            "check": [heddle, "check", alone, cuda],
            "profile": [heddle, "profile", alone, cuda],
            "exact": [heddle, "profile", "--exact", alone, cuda],
            "opencl": [heddle, "run", alone, opencl],
            "all": [heddle, "run", f"--threads={cores}", cuda],
        }
        best = best_of(commands, rounds)
        plain = best.pop("plain")
        ratios = [each.milliseconds / plain.milliseconds for each in best.values()]
        rows.append([ratios[0], best["check"].peak_kib / plain.peak_kib, *ratios[1:]])
        print_row(name, plain.milliseconds, *rows[-1])
    print_row("**geometric mean**", "", *map(statistics.geometric_mean, zip(*rows, strict=True)))


def print_loops(heddle: str, programs: Mapping[str, tuple[Path, Path]], rounds: int, work: Path) -> None:
    print_head("kernel", "reference", "heddle's speed over the reference's")
    stream = work / "stream"
    execute([heddle, "cc", "-O3", "-Xcompiler", "-fopenmp,-march=native", HERE / "limits/stream.cu", "-o", stream])
    for name, ratio in re.findall(r"^(.*): .* ratio (\S+)$", execute([stream]), re.MULTILINE):
        print_row(name, "`limits/stream.cu`", ratio)
    if "avx512f" not in Path("/proc/cpuinfo").read_text():
        return
    for name in sorted(programs.keys() & {"mandelbrot", "nbody"}):
        flags = ["-O3", "-march=native", "-mprefer-vector-width=512", "-fopenmp", f'-DHOST="{name}.h"']
        execute(["g++", *flags, HERE / "intrinsics.cpp", "-o", work / "reference"])
        best = best_of({"ours": [programs[name][0]], "theirs": [work / "reference"]}, rounds)
        print_row(name, "`intrinsics.cpp`", best["theirs"].milliseconds / best["ours"].milliseconds)


def seconds(command: Command) -> float:
    start = time.perf_counter()
    execute(command)
    return time.perf_counter() - start


def print_first_run(heddle: str, work: Path) -> None:
    nvcc = shutil.which("nvcc")
    shutil.copy(HERE.parent / "examples/check.h", work)
    print_head("`heddle run`, s", "edited", "unchanged", *["nvcc, only compiling"] * bool(nvcc))
    for name in "02_vector_add.cu", "03_vector_add_cpp.cu":
        source, run = work / name, [heddle, "run", str(work / name)]
        times = []
        for edit in range(4):
            source.write_text((HERE.parent / "examples" / name).read_text() + f"int edit{edit};\n")
            compiling = [seconds([nvcc, source, "-o", work / "theirs"])] if nvcc else []
            times.append([seconds(run), seconds(run), *compiling])
        # The first run precompiles the headers.
        print_row(f"`{name}`", *map(statistics.median, zip(*times[1:], strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", metavar="PATH", required=True, help="the heddle command")
    parser.add_argument("--only", metavar="NAME", action="append", help="one benchmark; repeatable")
    parser.add_argument("--rounds", metavar="N", type=int, default=3, help="default: 3")
    args = parser.parse_args()
    sources = {path.stem: path for path in sorted(HERE.glob("*.cu")) if path.stem != LAUNCH}
    if set(args.only or []) - sources.keys():
        parser.error(f"the benchmarks are {', '.join(sources)}")
    if args.rounds < 2:
        parser.error("--rounds must be at least 2, since the first one compiles")

    with tempfile.TemporaryDirectory(prefix="heddle-bench-") as folder:
        work = Path(folder)
        os.environ |= {"HEDDLE_DEVICE": "cpu", "HEDDLE_CACHE_DIR": str(work / "cache"), "OMP_WAIT_POLICY": "passive"}
        try:
            programs = {}
            for name in args.only or sources:
                entries = build(sources[name], [Contestant("twin", {})], args.heddle, work)
                if error := entries[HEDDLE].error:
                    raise CommandError(f"{name} {error}")
                programs[name] = entries[HEDDLE].program, entries["twin"].program
            print_tools(args.heddle, programs, args.rounds)
            print_loops(args.heddle, programs, args.rounds, work)
            print_first_run(args.heddle, work)
        except CommandError as error:
            print(error, file=sys.stderr)
            return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
