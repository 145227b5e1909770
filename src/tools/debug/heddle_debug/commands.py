"""`cuda` and `info cuda`, spelled as in cuda-gdb."""

import itertools
import os
import re
import subprocess
from pathlib import Path

import gdb

from . import breakpoints, focus
from .kernel import (
    ENDED,
    REASONS,
    WARP_SIZE,
    Kernel,
    Triple,
    coordinates,
    linear,
    need_kernel,
    text_of,
)

TERM = re.compile(r"\s*(kernel|block|thread|warp|lane)\b\s*(?:\(\s*([\d,\s]+)\)|(\d+(?:\s*,\s*\d+)*))?\s*")
USAGE = "Write `cuda thread 5`, `cuda block 1 thread (3,2,0)` or `cuda break LOCATION thread 5`; see `help cuda`."


def parse_terms(text: str) -> dict[str, Triple]:
    """The terms that have a value."""
    terms: dict[str, Triple] = {}
    while text:
        term = TERM.match(text)
        numbers = [] if term is None else [int(each) for each in re.findall(r"\d+", term[2] or term[3] or "")]
        if term is None or len(numbers) > len("xyz"):
            raise gdb.GdbError(USAGE)
        if numbers:
            x, y, z, *_ = [*numbers, 0, 0]
            terms[term[1]] = (x, y, z)
        text = text[term.end() :]
    return terms


def index_within(what: str, at: Triple, size: Triple) -> int:
    """Fail if the launch has no such block or thread."""
    if any(index >= limit for index, limit in zip(at, size, strict=True)):
        last = (size[0] - 1, size[1] - 1, size[2] - 1)
        raise gdb.GdbError(f"There is no {what} {text_of(at)}: the last is {text_of(last)}.")
    return linear(at, size)


def chosen_thread(kernel: Kernel, terms: dict[str, Triple]) -> int:
    """What is not named stays as it is."""
    if "thread" in terms:
        return index_within("thread", terms["thread"], kernel.block_size)
    warp, lane = divmod(focus.thread_in_focus(kernel), WARP_SIZE)
    warp, lane = terms.get("warp", (warp,))[0], terms.get("lane", (lane,))[0]
    if lane >= WARP_SIZE or warp * WARP_SIZE + lane >= kernel.threads:
        raise gdb.GdbError(f"A block of {kernel.threads} threads has no lane {lane} in warp {warp}.")
    return warp * WARP_SIZE + lane


def switch_to(kernel: Kernel, block: int, thread: int) -> None:
    """Show a thread. One that has not started is first run to the line that the focus is on."""
    name = kernel.name_of(thread, block)
    waiting = kernel.waiting(thread) if block == kernel.state.block else None
    if block != kernel.state.block and kernel.is_in_cluster(block):
        raise gdb.GdbError(f"CUDA {name} is in this cluster, whose blocks take turns. To stop in it, use `cuda break`.")
    if block < kernel.state.block or (waiting is not None and waiting.reason == ENDED):
        raise gdb.GdbError(f"CUDA {name} has already run. To stop in it, use `cuda break` and run again.")
    if waiting is None and (block, thread) != (kernel.state.block, kernel.state.thread):
        here = focus.own_frames()[0].find_sal()
        print(f"[CUDA {name} has not started; running on until it reaches line {here.line}]")
        arrived = focus.run_to(f"-source '{here.symtab.fullname()}' -line {here.line}", block, thread)
        kernel = need_kernel()
        if (kernel.state.block, kernel.state.thread) != (block, thread):
            return
        if not arrived:
            print(f"[It does not reach line {here.line}]")
    focus.view(kernel, thread)
    print(f"[Switching focus to CUDA {name}]")
    gdb.execute("frame")


def kernel_name() -> str:
    """Of the launch that the program has stopped in."""
    return focus.own_frames()[-1].name() or "?"


class Cuda(gdb.Command):
    """Show or change the CUDA thread in focus, or break in one.

    cuda thread                        show the focus
    cuda thread 5                      switch to a thread of this block; also (5,1,0), `warp 2` and `lane 7`
    cuda block 3 thread 5              switch to a thread of a later block
    cuda break LOCATION [block 3] thread 5     stop there in this one thread; the default block is the first

    Warps run one after another. Switching to a thread that has not started runs the program on until that thread
    reaches the current line. `info cuda threads` says where each thread of the block is.
    """

    def invoke(self, argument: str, _from_tty: bool) -> None:
        """Called by gdb."""
        self.dont_repeat()
        if stop := re.fullmatch(r"break\s+(.+?)\s+((?:block|thread)\b.*)", argument):
            terms = parse_terms(stop[2])
            if not terms or not terms.keys() <= {"block", "thread"}:
                raise gdb.GdbError(USAGE)
            breakpoints.break_in_thread(stop[1], terms.get("block", (0, 0, 0)), terms.get("thread", (0, 0, 0)))
            return
        terms = parse_terms(argument)
        kernel = need_kernel()
        if "kernel" in terms:
            raise gdb.GdbError("Under the debugger one kernel runs at a time; break in the other one.")
        if not terms:
            thread = focus.thread_in_focus(kernel)
            warp, lane = divmod(thread, WARP_SIZE)
            print(f"kernel {kernel_name()}, {kernel.name_of(thread)}, warp {warp}, lane {lane}")
            return
        block = index_within("block", terms["block"], kernel.grid_size) if "block" in terms else kernel.state.block
        switch_to(kernel, block, chosen_thread(kernel, terms))

    def complete(self, _text: str, word: str | None) -> list[str]:
        """Called by gdb."""
        return [each for each in ("block", "break", "kernel", "lane", "thread", "warp") if each.startswith(word or "")]


def state_of(kernel: Kernel, thread: int) -> tuple[str, str]:
    """What a thread of the running block is doing, and where."""
    waiting = kernel.waiting(thread)
    if thread == kernel.state.thread:
        frame = gdb.newest_frame() if focus.current.viewed is not None else focus.own_frames()[0]
        state, place = "running", frame.find_sal()
    elif waiting is None or waiting.reason == ENDED:
        return "not started" if waiting is None else "ended", ""
    else:
        state, place = REASONS[waiting.reason], gdb.find_pc_line(waiting.address - 1)
    return state, "" if place.symtab is None else f"{Path(place.symtab.filename).name}:{place.line}"


def print_table(rows: list[tuple[str, ...]]) -> None:
    """The first row has the headings."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def list_threads(kernel: Kernel) -> None:
    """Neighbours in the same state share a row."""
    rows: list[tuple[str, ...]] = [("", "Block", "Thread", "To", "Count", "State", "Line")]
    block = text_of(coordinates(kernel.state.block, kernel.grid_size))
    in_focus = focus.thread_in_focus(kernel)
    groups = itertools.groupby(range(kernel.threads), lambda thread: (thread == in_focus, state_of(kernel, thread)))
    for (is_focus, state), group in groups:
        threads = [text_of(coordinates(thread, kernel.block_size)) for thread in group]
        rows.append(("*" if is_focus else "", block, threads[0], threads[-1], str(len(threads)), *state))
    print_table(rows)


def list_blocks(kernel: Kernel) -> None:
    """Blocks run in the order of their indices."""
    count, running = kernel.grid_size[0] * kernel.grid_size[1] * kernel.grid_size[2], kernel.state.block
    rows: list[tuple[str, ...]] = [("", "Block", "To", "Count", "State")]
    for first, end, state in (
        (0, running, "earlier"),
        (running, running + 1, "running"),
        (running + 1, count, "later"),
    ):
        if first < end:
            ends = (text_of(coordinates(index, kernel.grid_size)) for index in (first, end - 1))
            rows.append(("*" if first == running else "", *ends, str(end - first), state))
    print_table(rows)


def list_kernels(kernel: Kernel) -> None:
    """There is one."""
    print_table(
        [("", "Kernel", "Grid", "Block"), ("*", kernel_name(), text_of(kernel.grid_size), text_of(kernel.block_size))]
    )


def list_warps(kernel: Kernel) -> None:
    """Of the running block. Active lanes are those that have started and not ended."""
    rows: list[tuple[str, ...]] = [("", "Warp", "Active Lanes", "First Thread", "State", "Line")]
    in_focus = focus.thread_in_focus(kernel) // WARP_SIZE
    for warp, first in enumerate(range(0, kernel.threads, WARP_SIZE)):
        states = [state_of(kernel, thread) for thread in range(first, min(first + WARP_SIZE, kernel.threads))]
        active = [lane for lane, (state, _) in enumerate(states) if state not in ("not started", "ended")]
        mask, thread = sum(1 << lane for lane in active), text_of(coordinates(first, kernel.block_size))
        rows.append(
            ("*" if warp == in_focus else "", str(warp), f"{mask:#010x}", thread, *states[min(active, default=0)])
        )
    print_table(rows)


def list_lanes(kernel: Kernel) -> None:
    """Of the warp in focus."""
    rows: list[tuple[str, ...]] = [("", "Lane", "Thread", "State", "Line")]
    in_focus = focus.thread_in_focus(kernel)
    first = in_focus - in_focus % WARP_SIZE
    for thread in range(first, min(first + WARP_SIZE, kernel.threads)):
        index = text_of(coordinates(thread, kernel.block_size))
        rows.append(("*" if thread == in_focus else "", str(thread - first), index, *state_of(kernel, thread)))
    print_table(rows)


def list_multiprocessors(kernel: Kernel) -> None:
    """Under the debugger one block runs at a time."""
    block = text_of(coordinates(kernel.state.block, kernel.grid_size))
    print_table([("", "SM", "Block", "Warps"), ("*", "0", block, str(-(-kernel.threads // WARP_SIZE)))])


def list_devices() -> None:
    """As the stand-in for nvidia-smi names them."""
    command = [str(Path(os.environ["HEDDLE_HOME"]) / "bin/heddle"), "nvidia-smi", "-L"]
    print(subprocess.run(command, capture_output=True, text=True, check=False).stdout, end="")


LISTS = {
    "blocks": list_blocks,
    "kernels": list_kernels,
    "lanes": list_lanes,
    "sms": list_multiprocessors,
    "threads": list_threads,
    "warps": list_warps,
}


class InfoCuda(gdb.Command):
    """List the running block's threads, the launch's blocks, or the kernel.

    Usage: info cuda threads | lanes | warps | blocks | kernels | sms | devices
    """

    def invoke(self, argument: str, _from_tty: bool) -> None:
        """Called by gdb."""
        if argument == "devices":
            list_devices()
        elif argument in LISTS:
            LISTS[argument](need_kernel())
        else:
            raise gdb.GdbError(f"Write `info cuda threads`, or name one of: devices, {', '.join(LISTS)}.")

    def complete(self, _text: str, word: str | None) -> list[str]:
        """Called by gdb."""
        return [each for each in ("devices", *LISTS) if each.startswith(word or "")]


class StepHook(gdb.Command):
    """Keeps stepping within one CUDA thread. gdb's stepping commands call it."""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        """Called by gdb."""
        (focus.before_step if argument == "before" else focus.after_step)()


def install() -> None:
    """Add the commands."""
    Cuda("cuda", gdb.COMMAND_RUNNING)
    InfoCuda("info cuda", gdb.COMMAND_STATUS)
    StepHook("heddle-step-hook", gdb.COMMAND_MAINTENANCE)
