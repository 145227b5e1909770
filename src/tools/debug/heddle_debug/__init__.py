"""What `heddle debug` adds to gdb: CUDA threads, breakpoints in kernels that are not loaded yet, and stops at bugs."""

import gdb

from . import breakpoints, bugs, commands, focus, launches


def install() -> None:
    """Add the commands and the event handlers."""
    gdb.execute("set breakpoint pending on")
    gdb.execute("set print thread-events off")
    gdb.execute("set print inferior-events off")
    gdb.execute("macro define warpSize 32")
    focus.install()
    breakpoints.install()
    bugs.install()
    commands.install()
    launches.install()
