#!/usr/bin/env python3
"""Runs seeded random kernels in two ways, and prints each one that differs, shrunk. Exits with 1 if any does."""

import argparse
import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from kernel import Kernel, generate
from worker import Worker

HOME = Path(os.environ.get("HEDDLE_TEST_HOME", Path(__file__).resolve().parents[3] / "build"))
# The ways to run a kernel on the CPU, as heddle's settings. `gpu` is one more.
ENGINES = {
    "thread": {"HEDDLE_TIER": "thread"},
    "thread-unoptimised": {"HEDDLE_TIER": "thread", "HEDDLE_JIT_DISABLE": "tidy-threads,optimise-machine-code"},
    "warp": {"HEDDLE_TIER": "warp"},
    "changing": {"HEDDLE_TIER": "auto", "HEDDLE_INTERIM_BLOCKS": "1"},
    "warp-any-block": {"HEDDLE_TIER": "warp", "HEDDLE_JIT_DISABLE": "specialise"},
    "warp-anywhere": {"HEDDLE_TIER": "warp", "HEDDLE_JIT_DISABLE": "assume-arena"},
    "warp-avx2": {"HEDDLE_TIER": "warp", "HEDDLE_CPU": "avx2"},
    "warp-baseline": {"HEDDLE_TIER": "warp", "HEDDLE_CPU": "baseline"},
}


def difference(kernel: Kernel, subject: Worker, reference: Worker) -> str | None:
    subject.submit(kernel)
    reference.submit(kernel)
    found, expected = subject.outcome(), reference.outcome()
    if isinstance(expected, str):
        return f"the reference failed: {expected}"
    if isinstance(found, str):
        return f"it failed: {found}"
    if found == expected:
        return None
    wrong = [at for at in range(0, len(found), 4) if found[at : at + 4] != expected[at : at + 4]]
    got, wanted = (int.from_bytes(each[wrong[0] : wrong[0] + 4], "little") for each in (found, expected))
    return f"wrong results: {kernel.describe_offset(wrong[0])} is {got:#x}, not {wanted:#x} ({len(wrong)} words differ)"


def shrink(seed: int, problem: str, subject: Worker, reference: Worker) -> tuple[Kernel, str]:
    """Leaves out each statement and expression, outermost first, without which the same kind of problem stays."""
    omitted: frozenset[int] = frozenset()
    kernel = generate(seed)
    tried: set[int] = set()
    while untried := [part for part in kernel.parts if part not in tried]:
        tried.add(untried[0])
        smaller = generate(seed, omitted | {untried[0]})
        found = difference(smaller, subject, reference)
        if found and found.partition(":")[0] == problem.partition(":")[0]:
            omitted, kernel, problem = omitted | {untried[0]}, smaller, found
    return kernel, problem


def parse_arguments() -> argparse.Namespace:
    names = [*ENGINES, "gpu"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="the first seed")
    parser.add_argument("--count", type=int, default=20000)
    parser.add_argument("--engines", nargs="+", choices=names, default=["warp"], help="the seeds take turns on these")
    parser.add_argument("--reference", choices=names, default="thread-unoptimised")
    parser.add_argument("--max-failures", type=int, default=1)
    parser.add_argument("--no-shrink", action="store_true", help="only list the seeds that fail")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write failing kernels there instead of printing")
    parser.add_argument("--show", action="store_true", help="print the first seed's kernel, and run nothing")
    return parser.parse_args()


def start(engine: str, stack: ExitStack) -> Worker:
    if engine == "gpu":
        worker = Worker("libcuda.so.1", {"CUDA_CACHE_DISABLE": "1"})
    else:
        cache = stack.enter_context(tempfile.TemporaryDirectory())
        worker = Worker(
            str(HOME / "lib/heddle/lib64/libheddle-driver.so"),
            ENGINES[engine] | {"HEDDLE_CACHE_DIR": cache, "HEDDLE_JIT_VERIFY": "1"},
        )
    stack.callback(worker.stop)
    return worker


def check_seed(seed: int, engine: str, workers: dict[str, Worker], options: argparse.Namespace) -> bool:
    kernel, sides = generate(seed), (workers[engine], workers[options.reference])
    problem = difference(kernel, *sides)
    if problem is None:
        return True
    print(f"--seed {seed} --count 1 --engines {engine} --reference {options.reference}: {problem}", flush=True)
    if not options.no_shrink:
        kernel, problem = shrink(seed, problem, *sides)
        print(f"  shrunk, {problem}\n{'' if options.save else kernel.ptx}", flush=True)
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
        (options.save / f"{seed}.ptx").write_text(kernel.ptx)
    return False


def main() -> int:
    options = parse_arguments()
    if options.show:
        print(generate(options.seed).ptx, end="")
        return 0
    runs = failures = 0
    with ExitStack() as stack:
        workers = {engine: start(engine, stack) for engine in {*options.engines, options.reference}}
        while runs < options.count and failures < options.max_failures:
            seed = options.seed + runs
            failures += not check_seed(seed, options.engines[seed % len(options.engines)], workers, options)
            runs += 1
    print(f"{runs} kernels, {failures} with a difference")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
