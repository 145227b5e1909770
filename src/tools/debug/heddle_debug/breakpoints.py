"""Breakpoints on the lines of kernels.

A kernel's code is loaded at its first launch. Until then gdb finds no code for its lines, moves the breakpoint down to
the next host function, and refuses a condition that names the kernel's variables. This module switches such places off,
and replaces `break` and `tbreak` by commands that accept the condition.
"""

import re
from pathlib import Path

import gdb

from . import focus
from .kernel import Triple

BREAK_WORDS = re.compile(
    r"(?P<place>.*?)(?:\s*\bthread\s+(?P<thread>\d+))?(?:\s*-force-condition)?(?:\s*\bif\b\s*(?P<condition>.*))?"
)
LINE_PLACE = re.compile(r"(?:.*:|-source .* -line )?(?P<line>\d+)")

# For the breakpoints of `cuda break`, by number: the block and the thread.
single_threads: dict[int, tuple[Triple, Triple]] = {}
# Under `set cuda break_on_launch`, the thread that stops.
launch_threads: list[tuple[Triple, Triple]] = []


def is_misplaced(place: str, location: gdb.BreakpointLocation) -> bool:
    """Whether gdb has put the breakpoint in a function that the line is not part of."""
    if "__device_stub__" in (location.function or "") or "__device_stub__" in symbol_at(location.address):
        return True
    asked = LINE_PLACE.fullmatch(place)
    if (
        asked is None
        or location.source is None
        or location.fullname is None
        or location.source[1] == int(asked["line"])
    ):
        return False
    try:
        lines = Path(location.fullname).read_text(errors="replace").splitlines()
    except OSError:
        return False
    skipped = lines[int(asked["line"]) - 1 : location.source[1] - 1]
    return any(line.startswith("}") or "__global__" in line for line in skipped)


def symbol_at(address: int) -> str:
    """The name that the linker knows, which tells a launch stub from its kernel."""
    return gdb.execute(f"info symbol {address}", to_string=True)


def settle(breakpoint_: gdb.Breakpoint) -> None:
    """Switch off its misplaced locations."""
    if breakpoint_.type == gdb.BP_BREAKPOINT and breakpoint_.visible:
        for location in breakpoint_.locations:
            if location.enabled and is_misplaced(breakpoint_.location or "", location):
                location.enabled = False


def choose_wanted(ignored: gdb.Breakpoint | None = None) -> None:
    """If every breakpoint is for one thread, the others need not reach them, which saves gdb testing each."""
    threads = {single_threads.get(each.number) for each in focus.users_breakpoints() if each != ignored}
    threads.update(launch_threads)
    only = threads.pop() if len(threads) == 1 else None
    # Only along x is the linear index known before the launch.
    wanted = (only[0][0], only[1][0]) if only is not None and not any(only[0][1:] + only[1][1:]) else None
    if wanted != focus.current.wanted and not focus.current.travelling:
        focus.current.wanted = wanted
        focus.restrict_to(wanted)


def on_change(breakpoint_: gdb.Breakpoint) -> None:
    """Locations come and go as kernels are loaded."""
    settle(breakpoint_)
    choose_wanted()


def set_breakpoint(place: str, condition: str | None, temporary: bool = False) -> gdb.Breakpoint:
    """As gdb's own command, but for a line of a kernel too."""
    place = place or f"*{gdb.selected_frame().pc()}"
    # By way of a command, to catch gdb's announcement, which may name the wrong line.
    announcement = gdb.execute(f"python gdb.Breakpoint({place!r}, temporary={temporary})", to_string=True)
    made = max(gdb.breakpoints(), key=lambda each: each.number)
    settle(made)
    waits = not any(location.enabled for location in made.locations)
    if waits and made.locations:
        announcement = f"Breakpoint {made.number} at {place}, from the launch of its kernel on.\n"
    print(announcement, end="")
    if condition:
        try:
            gdb.execute(f"condition {'-force ' if waits else ''}{made.number} {condition}", to_string=True)
        except gdb.error:
            made.delete()
            raise
    return made


def break_in_thread(place: str, block: Triple, thread: Triple) -> None:
    """A breakpoint for one CUDA thread."""
    tests = [
        f"{name}.{axis} == {value}"
        for name, at in (("blockIdx", block), ("threadIdx", thread))
        for axis, value in zip("xyz", at, strict=True)
    ]
    single_threads[set_breakpoint(place, " && ".join(tests)).number] = (block, thread)
    choose_wanted()


class Break(gdb.Command):
    """Set a breakpoint, in host code or in a kernel.

    Usage: break [LOCATION] [thread HOST-THREAD] [if CONDITION]
    LOCATION is a line, FILE:LINE, a function or *ADDRESS. In a kernel every thread stops there, unless the condition
    picks some: break add.cu:4 if threadIdx.x == 5. See also `help cuda`.
    """

    def __init__(self, name: str, temporary: bool) -> None:
        super().__init__(name, gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)
        self.temporary = temporary

    def invoke(self, argument: str, _from_tty: bool) -> None:
        """Called by gdb."""
        self.dont_repeat()
        words = BREAK_WORDS.fullmatch(argument.strip())
        assert words is not None
        thread = None if words["thread"] is None else int(words["thread"])
        if thread is not None and all(each.num != thread for each in gdb.selected_inferior().threads()):
            hint = f"cuda break {words['place']} thread {thread}"
            raise gdb.GdbError(f"The host has no thread {thread}. For a CUDA thread, write: {hint}")
        try:
            made = set_breakpoint(words["place"], words["condition"], self.temporary)
        except gdb.error as problem:
            raise gdb.GdbError(str(problem)) from None
        if thread is not None:
            made.thread = thread


def install() -> None:
    """Connect all of this to gdb."""
    Break("break", temporary=False)
    Break("tbreak", temporary=True)
    gdb.events.breakpoint_created.connect(on_change)
    gdb.events.breakpoint_modified.connect(on_change)
    gdb.events.breakpoint_deleted.connect(choose_wanted)
