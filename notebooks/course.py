"""Checks the answers to the course's exercises. Each function prints a verdict, and a hint if the answer is wrong."""

import contextlib
import functools
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec

import heddle
import numpy as np
from numpy.typing import NDArray

Arguments = ParamSpec("Arguments")
# Numba's kernels and heddle's are launched alike.
Kernel = Any

# Numba warns of small grids and of copies, and the course uses both on purpose.
warnings.filterwarnings("ignore", message=r".*(Grid size \d+ will likely|Host array used in CUDA kernel)")


class WrongAnswerError(Exception):
    pass


def exercise(check: Callable[Arguments, None]) -> Callable[Arguments, None]:
    @functools.wraps(check)
    def judge(*answers: Arguments.args, **options: Arguments.kwargs) -> None:
        try:
            check(*answers, **options)
        except WrongAnswerError as hint:
            print(f"\x1b[1;31mNot yet.\x1b[0m {hint}")
        else:
            print("\x1b[1;32mCorrect.\x1b[0m")

    return judge


def expect(holds: object, hint: str) -> None:
    if not holds:
        raise WrongAnswerError(hint)


def expect_equal(name: str, got: NDArray[Any], wanted: NDArray[Any], case: str = "") -> None:
    wrong = np.argwhere(~np.isclose(got, wanted, rtol=1e-6))
    if len(wrong):
        at = tuple(wrong[0])
        raise WrongAnswerError(f"{case}{name}[{', '.join(map(str, at))}] is {got[at]:g}, but should be {wanted[at]:g}.")


@contextlib.contextmanager
def without_bugs(case: str = "") -> Iterator[None]:
    """Right numbers are not enough: a race or an overrun often gives them too."""
    with heddle.check(skip=["warnings"], show=False) as report:
        yield
    if report.errors:
        bug = report.errors[0]
        places = (f"\n  line {at.line}: {at.label}" for at in bug.locations if not at.file.endswith("course.py"))
        raise WrongAnswerError(f"{case}{bug.message}.{''.join(places)}")


def numbers(*shape: int, dtype: type = np.int32) -> NDArray[Any]:
    return np.random.default_rng(shape).integers(1, 10, shape).astype(dtype)


def counters(launch: Callable[[], None]) -> dict[str, Any]:
    with heddle.profile(show=False) as report:
        launch()
    return report.launches[0]


@exercise
def check_blocks_for(blocks_for: Callable[[int, int], int]) -> None:
    for n, threads, wanted in [(5, 2, 3), (6, 2, 3), (1, 256, 1), (256, 256, 1), (257, 256, 2), (10**6, 256, 3907)]:
        got = blocks_for(n, threads)
        about = f"blocks_for({n}, {threads}) gives {got!r}"
        expect(isinstance(got, int | np.integer), f"{about}, and a launch needs an int.")
        expect(got >= wanted, f"{about}. That is {got * threads} threads, so some elements get none.")
        expect(got <= wanted, f"{about}, which leaves a whole block with nothing to do.")


def _check_each_size(launch: Callable[[int, int, int], tuple[NDArray[Any], NDArray[Any]]], name: str) -> None:
    for n, blocks, threads in [(4, 2, 2), (5, 3, 2), (11, 3, 4)]:
        case = f"With {n} elements and {blocks} blocks of {threads} threads, "
        with without_bugs(case):
            got, wanted = launch(n, blocks, threads)
        expect_equal(name, got, wanted, case)


@exercise
def check_add(add: Kernel) -> None:
    def launch(n: int, blocks: int, threads: int) -> tuple[NDArray[Any], NDArray[Any]]:
        a, b, total = numbers(n), 10 * numbers(n)[::-1], np.zeros(n, np.int32)
        add[blocks, threads](a, b, total, n)
        return total, a + b

    _check_each_size(launch, "total")


@exercise
def check_reverse(reverse: Kernel) -> None:
    def launch(n: int, blocks: int, threads: int) -> tuple[NDArray[Any], NDArray[Any]]:
        values, result = np.arange(1, n + 1, dtype=np.int32), np.zeros(n, np.int32)
        reverse[blocks, threads](values, result, n)
        return result, values[::-1]

    _check_each_size(launch, "result")


@exercise
def check_squares(run: Any) -> None:
    expect(run.report is not None, "Keep `check` in the cell's first line.")
    expect(not run.report.errors, "The checker's findings above say what is missing.")
    expect(
        run.report.data["findings"] == [] and run.status == 0, "The program should end with status 0 and no finding."
    )
    expect(run.output.split() == ["9", "1", "16", "1", "25"], "The program should print 9 1 16 1 25.")


@exercise
def check_celsius(module: heddle.Module) -> None:
    degrees = np.array([32, 212, -40, 98.6], np.float32)
    wanted = (degrees - 32) * 5 / 9
    module.celsius[1, 4](degrees)
    expect_equal("degrees", degrees, wanted)
    doubles = [line.split()[0] for line in module.ptx.splitlines() if ".f64" in line and ".reg" not in line]
    expect(not doubles, f"The PTX still computes with doubles: {', '.join(doubles)}.")


@exercise
def check_histogram(histogram: Kernel) -> None:
    digits, counts = numbers(100), np.zeros(10, np.int32)
    with without_bugs("With 100 digits and 4 blocks of 32 threads, "):
        histogram[4, 32](digits, counts, 100)
    expect_equal("counts", counts, np.bincount(digits, minlength=10))


@exercise
def check_by_parity(by_parity: Kernel) -> None:
    values = numbers(128, dtype=np.float32)
    wanted = np.where(np.arange(128) % 2 == 0, np.sqrt(values), 1 / values)
    split = counters(lambda: by_parity[1, 128](values)).get("divergent_branches", 0)
    expect_equal("x", values, wanted)
    expect(split == 0, f"The results are right, but warps split {split} times. Which elements should warp 0 take?")


@exercise
def check_warp_max(warp_max: Kernel) -> None:
    for place in (0, 13, 31):
        values, largest = -numbers(32), np.zeros(1, np.int32)
        values[place] = 40 + place
        with without_bugs("In one warp, "):
            warp_max[1, 32](values, largest)
        expect_equal("largest", largest, values[place : place + 1], f"With the largest value in lane {place}, ")


@exercise
def check_transpose(transpose: Kernel) -> None:
    matrix, result = numbers(64, 64, dtype=np.float32), np.zeros((64, 64), np.float32)
    with without_bugs("For a 64 by 64 matrix, "):
        transpose[(2, 2), (32, 32)](matrix, result, 64)
    expect_equal("out", result, matrix.T)
    cost = counters(lambda: transpose[(2, 2), (32, 32)](matrix, result, 64))
    for access in ("global_load", "global_store"):
        sectors = cost[f"{access}_sectors"] / cost[f"{access}_requests"]
        expect(sectors <= 4, f"A {access.replace('_', ' ')} takes {sectors:g} sectors, where 4 would do.")
    for access in ("shared_load", "shared_store"):
        passes = cost[f"{access}_wavefronts"] / max(cost[f"{access}_requests"], 1)
        expect(passes <= 1, f"A {access.replace('_', ' ')} takes {passes:g} passes. How far apart do the rows start?")


@exercise
def check_resident_blocks(resident_blocks: Callable[[int, int], int], kernel: heddle.Kernel) -> None:
    for threads, shared, limit in [
        (256, 0, "A multiprocessor holds 64 warps"),
        (32, 0, "It holds at most 32 blocks"),
        (200, 0, "A part of a warp takes a whole warp's place"),
        (128, 64 * 1024, "It has 228 KiB of shared memory"),
        (128, 38 * 1024, "Each block takes 1 KiB more than it asks for"),
    ]:
        got, wanted = resident_blocks(threads, shared), kernel.blocks_per_multiprocessor(threads, shared)
        expect(
            got == wanted, f"resident_blocks({threads}, {shared}) gives {got}, and the device says {wanted}. {limit}."
        )


@exercise
def check_total(total: Kernel) -> None:
    for n in (256, 1000, 3):
        values, result, case = numbers(n), np.zeros(1, np.int32), f"With {n} elements, "
        with without_bugs(case):
            total[-(-n // 256), 256](values, result, n)
        expect_equal("sum", result, values.sum(keepdims=True), case)


@exercise
def check_tiled(tiled: Kernel) -> None:
    a, b, c = numbers(48, 48, dtype=np.float32), np.tri(48, dtype=np.float32), np.zeros((48, 48), np.float32)
    with without_bugs("For 48 by 48 matrices, "):
        tiled[(3, 3), (16, 16)](a, b, c, 48)
    expect_equal("c", c, a @ b)


@exercise
def check_keep_even(keep_even: Kernel) -> None:
    values, packed, count = numbers(64), np.zeros(64, np.int32), np.zeros(1, np.int32)
    with without_bugs("With 64 numbers, "):
        keep_even[1, 64](values, packed, count)
    wanted = values[values % 2 == 0]
    expect_equal("count", count, np.array([len(wanted)]))
    expect_equal("out", packed[: len(wanted)], wanted)


@exercise
def check_overlap(run: Any) -> None:
    printed = re.search(r"mean (\S+) after (\d+) microseconds", run.output)
    if printed is None or printed[1] != "2":
        raise WrongAnswerError("The program should still print a mean of 2, and its time.")
    expect(int(printed[2]) < 650, f"It takes {printed[2]} microseconds. Which stream does each piece go to?")


@exercise
def check_largest(largest: Kernel) -> None:
    for values in (-numbers(5, dtype=np.float32), numbers(8, dtype=np.float32), np.array([-1e30], np.float32)):
        result, case = np.zeros(1, np.float32), f"For {values}, "
        with without_bugs(case):
            largest[1, 8](values, result, len(values))
        expect_equal("out", result, values.max(keepdims=True), case)
