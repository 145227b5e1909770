"""Reading a running kernel. src/engine/debuginfo/threads.h describes the words that its code keeps for us."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import gdb

Triple = tuple[int, int, int]

WARP_SIZE = 32
WORD_BYTES = 8
# In the order of abi::SyncKind.
REASONS = (
    "polling",
    "ready",
    "ready",
    "at a barrier",
    "at a barrier",
    "at a warp operation",
    "at a warpgroup operation",
    "at an mbarrier",
    "at the cluster's barrier",
)
ENDED = 2**64 - 1


class State(NamedTuple):
    """The kernel's `heddle_state`."""

    focus_block_plus_one: int
    focus_thread: int
    grid: int
    block: int
    thread: int
    exchange: int
    exchange_words: int
    shared_start: int
    shared_bytes: int
    local_start: int
    local_bytes: int
    cluster_size: int


class Waiting(NamedTuple):
    """What a thread wrote when it last stopped running."""

    grid: int
    block: int
    reason: int
    address: int
    stack_pointer: int
    frame_pointer: int


def read_words(address: int, count: int) -> tuple[int, ...]:
    """Read 64-bit words of the program's memory."""
    return struct.unpack(f"{count}Q", bytes(gdb.selected_inferior().read_memory(address, count * WORD_BYTES)))


def state_address(objfile: gdb.Objfile) -> int | None:
    """Where a kernel's object, which lies in memory, has its state. None for any other."""
    if not (objfile.filename or "").startswith("<in-memory"):
        return None
    symbol = objfile.lookup_static_symbol("heddle_state")
    return None if symbol is None else int(str(symbol.value().address).split()[0], 16)


def state_address_of(frame: gdb.Frame) -> int | None:
    """The same, for the file that a frame's code is in."""
    symtab = frame.find_sal().symtab
    return None if symtab is None else state_address(symtab.objfile)


def device_frames() -> Iterator[gdb.Frame]:
    """The frames of device code on the stack, innermost first."""
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None:
        if state_address_of(frame) is not None:
            yield frame
        frame = frame.older()


def coordinates(index: int, size: Triple) -> Triple:
    """From a linear index."""
    return index % size[0], index // size[0] % size[1], index // size[0] // size[1]


def linear(at: Triple, size: Triple) -> int:
    """From coordinates."""
    return (at[2] * size[1] + at[1]) * size[0] + at[0]


def text_of(at: Triple) -> str:
    """Such as (5,0,0)."""
    return f"({at[0]},{at[1]},{at[2]})"


@dataclass(frozen=True)
class Kernel:
    """The launch that the program has stopped in."""

    state: State
    grid_size: Triple
    block_size: Triple

    @property
    def threads(self) -> int:
        """In a block."""
        return self.block_size[0] * self.block_size[1] * self.block_size[2]

    def name_of(self, thread: int, block: int | None = None) -> str:
        """Such as "block (0,0,0), thread (5,0,0)"."""
        where = coordinates(self.state.block if block is None else block, self.grid_size)
        return f"block {text_of(where)}, thread {text_of(coordinates(thread, self.block_size))}"

    def is_in_cluster(self, block: int) -> bool:
        """Whether a block is in the running block's cluster."""
        sizes = self.state.cluster_size.to_bytes(3, "little")
        ours, its = coordinates(self.state.block, self.grid_size), coordinates(block, self.grid_size)
        return all(a // size == b // size for a, b, size in zip(ours, its, sizes, strict=True))

    def waiting(self, thread: int) -> Waiting | None:
        """A thread of the running block. None if it has not started."""
        count = len(Waiting._fields)
        warp, lane = divmod(thread, WARP_SIZE)
        first = ((warp + 1) * self.state.exchange_words - count) * WARP_SIZE + lane
        words = read_words(self.state.exchange + first * WORD_BYTES, (count - 1) * WARP_SIZE + 1)
        waiting = Waiting(*words[::WARP_SIZE])
        return waiting if (waiting.grid, waiting.block) == (self.state.grid, self.state.block) else None


def running_kernel() -> Kernel | None:
    """None if the program has not stopped in a kernel."""
    if gdb.selected_thread() is None:
        return None
    frame = next(device_frames(), None)
    address = None if frame is None else state_address_of(frame)
    if frame is None or address is None:
        return None

    def size(name: str) -> Triple:
        symbol = frame.find_sal().symtab.objfile.lookup_static_symbol(name)
        assert symbol is not None
        value = symbol.value(frame)
        return int(value["x"]), int(value["y"]), int(value["z"])

    return Kernel(State(*read_words(address, len(State._fields))), size("gridDim"), size("blockDim"))


def need_kernel() -> Kernel:
    """Fail as a gdb command does, if there is none."""
    kernel = running_kernel()
    if kernel is None:
        raise gdb.GdbError("The program has not stopped in a kernel. Set a breakpoint on a line of one, and run.")
    return kernel
