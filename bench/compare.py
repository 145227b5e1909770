#!/usr/bin/env python3
"""Time the same kernels on the installed CPU OpenCL runtimes and, with --heddle, on heddle.

The exit status is 1 if heddle failed a benchmark or no peer passed one, and 2 if nothing could be
measured. README.md has the method.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
HEDDLE = "heddle"
KERNEL_MS = "kernel_ms"
LAUNCH = "launch"
LAUNCH_METRICS = ("synchronised_us", "queued_us")
TIMEOUT_S = 120
RECHECKED = 3  # how many of heddle's weakest benchmarks get more rounds


class CommandError(Exception):
    """A command did not start, did not finish, or failed."""


@dataclass(frozen=True)
class Contestant:
    """A runtime, and the environment that selects it."""

    name: str
    env: Mapping[str, str]


@dataclass
class Entry:
    """One benchmark on one contestant: the best figures so far, or why there are none."""

    program: Path
    best: dict[str, float] = field(default_factory=dict)
    error: str | None = None


Results = dict[str, dict[str, Entry]]  # by benchmark, then by contestant


def execute(command: Sequence[str | Path], env: Mapping[str, str] | None = None) -> str:
    """Run a command and return what it printed."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CommandError(str(error)) from error
    if done.returncode != 0:
        raise CommandError(f"exit status {done.returncode}: {done.stderr.strip()[-1000:]}")
    return done.stdout


def compile_opencl_host(source: Path, program: Path, *flags: str) -> None:
    # A static libstdc++ lets a peer from conda-forge load the newer one that it needs.
    compiler = [os.environ.get("CXX", "c++"), "-O3", "-std=c++17", *flags]
    libraries = ["-static-libstdc++", "-static-libgcc", "-lOpenCL"]
    execute([*compiler, "-x", "c++", source, "-o", program, *libraries])


def peers_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HEDDLE_PEERS") or cache / "heddle-peers")


def peer_name(platform: str, driver: str) -> str:
    vendor = "PoCL" if platform == "Portable Computing Language" else re.split(r"\W", platform)[0]
    return " ".join([vendor, *re.findall(r"\d+\.\d+", driver)[:1]])


def find_peers(work: Path) -> list[Contestant]:
    """Every OpenCL CPU runtime of the system and of install-peers.sh, except heddle's own."""
    identify = work / "identify"
    compile_opencl_host(HERE / "harness" / "identify.cpp", identify)
    icds = sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))
    icds += sorted(peers_folder().glob("*/etc/OpenCL/vendors/*.icd"))
    peers: dict[str, Contestant] = {}
    for index, icd in enumerate(icds):
        env = {"OCL_ICD_VENDORS": str(icd), "POCL_CACHE_DIR": str(work / f"cache{index}")}
        try:
            platform, driver = execute([identify], env).splitlines()[-2:]
        except CommandError:
            continue  # no CPU device
        if HEDDLE not in platform.lower():
            name = peer_name(platform, driver)
            peers.setdefault(name, Contestant(name, env))
    return sorted(peers.values(), key=lambda peer: peer.name)


def build(source: Path, peers: list[Contestant], heddle: str | None, work: Path) -> dict[str, Entry]:
    """Compile one benchmark: one OpenCL program for all peers, and the CUDA program for heddle."""
    twin = work / f"{source.stem}-opencl"
    harness = source.parent / "harness" / "on_opencl.h"
    kernels = f'-DKERNEL_FILE="{source.with_suffix(".cl")}"'
    compile_opencl_host(source.with_suffix(".h"), twin, "-include", str(harness), kernels)
    entries = {peer.name: Entry(twin) for peer in peers}
    if heddle:
        entry = entries[HEDDLE] = Entry(work / f"{source.stem}-cuda")
        try:
            execute([heddle, "cc", "-O3", "-std=c++17", source, "-o", entry.program])
        except CommandError as error:
            entry.error = f"does not compile: {error}"
    return entries


def measure(entry: Entry, contestant: Contestant, metrics: Sequence[str]) -> None:
    """Run the program once more and keep its best figures. One failure discards them all."""
    if entry.error:
        return
    try:
        output = execute([entry.program], contestant.env)
        for metric in metrics:
            found = re.search(rf"^{metric} (\d+(\.\d+)?(e[-+]\d+)?)$", output, re.MULTILINE)
            if not found or float(found[1]) == 0:
                raise CommandError(f"the program printed no {metric}")
            entry.best[metric] = min(float(found[1]), entry.best.get(metric, math.inf))
    except CommandError as error:
        entry.error = str(error)
        entry.best.clear()


def run_rounds(results: Results, contestants: list[Contestant], rounds: int) -> None:
    """Visit every benchmark in each round, so that a noisy spell costs nobody all their runs."""
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr, flush=True)
        first = number % len(contestants)
        for name, entries in results.items():
            metrics = LAUNCH_METRICS if name == LAUNCH else [KERNEL_MS]
            for contestant in contestants[first:] + contestants[:first]:
                measure(entries[contestant.name], contestant, metrics)


def best_peer(entries: dict[str, Entry], metric: str) -> str | None:
    passed = [name for name, entry in entries.items() if name != HEDDLE and entry.best]
    return min(passed, key=lambda name: entries[name].best[metric], default=None)


def speedup(entries: dict[str, Entry], metric: str) -> float | None:
    """The best peer's time over heddle's, where both have one."""
    peer, ours = best_peer(entries, metric), entries.get(HEDDLE)
    return entries[peer].best[metric] / ours.best[metric] if peer and ours and ours.best else None


def kernel_speedups(results: Results) -> dict[str, float]:
    ratios = {name: speedup(results[name], KERNEL_MS) for name in results if name != LAUNCH}
    return {name: ratio for name, ratio in ratios.items() if ratio}


def recheck_weakest(results: Results, contestants: list[Contestant], rounds: int) -> None:
    """A minimum suffers most from noise: give the lowest ratios more runs, on both sides alike."""
    speedups = kernel_speedups(results)
    weakest = [results[name] for name in sorted(speedups, key=speedups.__getitem__)[:RECHECKED]]
    for entries in weakest * rounds:
        for contestant in contestants:
            if contestant.name in (HEDDLE, best_peer(entries, KERNEL_MS)):
                measure(entries[contestant.name], contestant, [KERNEL_MS])


def print_table(title: str, rows: Sequence[tuple[str, dict[str, Entry], str]]) -> None:
    """Print Markdown, from rows of a label, the entries and the metric to show."""
    if not rows:
        return
    names = list(rows[0][1])
    table = [[title, *names] + ["speedup"] * (HEDDLE in names)]
    for label, entries, metric in rows:
        cells = [f"{e.best[metric]:.2f}" if e.best else "failed" for e in entries.values()]
        if HEDDLE in names:
            ratio = speedup(entries, metric)
            cells.append(f"{ratio:.2f}" if ratio else "-")
        table.append([label, *cells])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    for label, *cells in table:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
        print("|", " | ".join([label.ljust(widths[0]), *padded]), "|")
    print()


def conclude(results: Results, peers: list[Contestant], json_file: Path | None) -> int:
    """Print the tables and the verdict, write the JSON, and return the exit status."""
    problems = []
    for name, entries in results.items():
        for contestant, entry in entries.items():
            if entry.error:
                print(f"{name} on {contestant}: {entry.error}", file=sys.stderr)
        if HEDDLE in entries and entries[HEDDLE].error:
            problems.append(f"heddle failed {name}")
        if all(entries[peer.name].error for peer in peers):
            problems.append(f"no peer passed {name}")

    print_table("kernel time, ms", [(n, results[n], KERNEL_MS) for n in results if n != LAUNCH])
    if LAUNCH in results:
        rows = [(m.removesuffix("_us"), results[LAUNCH], m) for m in LAUNCH_METRICS]
        print_table("one launch, us", rows)

    speedups = kernel_speedups(results)
    geomean, worst = None, None
    if problems:
        print("FAILED:", ", ".join(problems))
    elif speedups:
        geomean = statistics.geometric_mean(speedups.values())
        slowest = min(speedups, key=speedups.__getitem__)
        worst = {"name": slowest, "speedup": speedups[slowest]}
        print(f"geomean speedup over best peer: {geomean:.2f}, worst: {speedups[slowest]:.2f} ({slowest})")

    if json_file:
        document = {
            "peers": [peer.name for peer in peers],
            "results": {
                name: {who: {**e.best, "error": e.error} for who, e in entries.items()}
                for name, entries in results.items()
            },
            "speedups": speedups,
            "geomean": geomean,
            "worst": worst,
        }
        json_file.write_text(json.dumps(document, indent=2) + "\n")
    return 1 if problems else 0


def parse_arguments() -> tuple[argparse.Namespace, list[Path]]:
    """The options, and the .cu files that they select."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--heddle", metavar="PATH", help="the heddle command")
    parser.add_argument("--dir", type=Path, default=HERE, help="the folder of benchmarks")
    parser.add_argument("--only", metavar="NAME", action="append", help="one benchmark; repeatable")
    parser.add_argument("--json", metavar="FILE", type=Path, help="also write the figures here")
    parser.add_argument("--rounds", metavar="N", type=int, default=3, help="default: 3")
    args = parser.parse_args()

    sources = {path.stem: path for path in sorted(args.dir.resolve().glob("*.cu"))}
    if not sources:
        parser.error(f"no .cu file in {args.dir}")
    for name in args.only or []:
        if name not in sources:
            parser.error(f"no benchmark {name}; there are {', '.join(sources)}")
    if args.heddle and not shutil.which(args.heddle):
        parser.error(f"{args.heddle} is not an executable")
    if args.json and not args.json.parent.is_dir():
        parser.error(f"{args.json.parent} is not a folder")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    return args, [path for name, path in sources.items() if name in (args.only or sources)]


def compare(args: argparse.Namespace, sources: list[Path], work: Path) -> int:
    peers = find_peers(work)
    if not peers:
        raise CommandError("no OpenCL CPU runtime is installed")
    for wanted in ("Intel", "PoCL 7"):
        if not any(peer.name.startswith(wanted) for peer in peers):
            print(f"warning: the peer {wanted} is missing; run install-peers.sh", file=sys.stderr)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        built = pool.map(lambda source: build(source, peers, args.heddle, work), sources)
        results = {source.stem: entries for source, entries in zip(sources, built, strict=True)}

    contestants = list(peers)
    if args.heddle:
        env = {"HEDDLE_DEVICE": "cpu", "HEDDLE_TIER": "warp", "HEDDLE_CACHE_DIR": str(work / "jit")}
        contestants.append(Contestant(HEDDLE, env))
    run_rounds(results, contestants, args.rounds)
    recheck_weakest(results, contestants, args.rounds)
    return conclude(results, peers, args.json)


def main() -> int:
    args, sources = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="heddle-bench-") as work:
        try:
            return compare(args, sources, Path(work))
        except CommandError as error:
            print(f"{error}\ninstall-peers.sh installs what this needs", file=sys.stderr)
            return 2


if __name__ == "__main__":
    sys.exit(main())
