"""Pointers into shared and local memory.

A kernel's pointer into either is an address in a window (abi/address.h), which generated code translates. gdb does not,
so the driver maps the windows, and at each stop they are filled with a copy of the memory that they stand for.
"""

import gdb

from .kernel import Kernel

SHARED_WINDOW = 0x0F03_0000_0000
LOCAL_WINDOW = 0x0F04_0000_0000
WINDOW_BYTES = 1 << 20  # As the driver maps them.


class Mirror:
    """The copies for one thread."""

    def __init__(self) -> None:
        self._parts: list[tuple[int, int, int]] = []
        self._copying = False

    def show(self, kernel: Kernel | None, thread: int = 0) -> None:
        """Fill the windows for this thread of the running block."""
        self._parts = []
        if kernel is not None:
            state = kernel.state
            local = state.local_start + thread * state.local_bytes
            self._parts = [
                (SHARED_WINDOW, state.shared_start, min(state.shared_bytes, WINDOW_BYTES)),
                (LOCAL_WINDOW, local, min(state.local_bytes, WINDOW_BYTES)),
            ]
        for window, real, size in self._parts:
            self._copy(real, window, size)

    def on_write(self, event: gdb.MemoryChangedEvent) -> None:
        """Keep both sides the same when the user changes one."""
        for window, real, size in [] if self._copying else self._parts:
            for source, target in ((window, real), (real, window)):
                offset = int(event.address) - source
                if 0 <= offset < size:
                    self._copy(source + offset, target + offset, min(event.length, size - offset))

    def _copy(self, source: int, target: int, size: int) -> None:
        program = gdb.selected_inferior()
        self._copying = True
        try:
            if size != 0:
                program.write_memory(target, program.read_memory(source, size))
        finally:
            self._copying = False
