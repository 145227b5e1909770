"""The CUDA thread that gdb's commands apply to.

One thread of the CPU runs a block's threads in turn. To show one that is waiting, an unwinder presents its stack as the
caller of the newest frame; nothing in the program changes. To step it, the program first runs until it is its turn.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

import gdb
import gdb.unwinder

from .kernel import ENDED, WORD_BYTES, Kernel, Waiting, device_frames, running_kernel, state_address, state_address_of
from .mirror import Mirror

STEPPING_COMMANDS = ("next", "step", "until", "advance", "finish", "nexti", "stepi")


class Decorator(Protocol):
    """What a frame filter is given for each frame."""

    def inferior_frame(self) -> gdb.Frame: ...


Decorated = TypeVar("Decorated", bound=Decorator)


@dataclass
class Focus:
    """Threads are (block, thread), as linear indices."""

    # A thread of the running block that is shown in the place of the running one.
    viewed: tuple[int, Waiting] | None = None
    # The only thread that any breakpoint wants.
    wanted: tuple[int, int] | None = None
    announced: tuple[int, int, int] | None = None
    stepping: str | None = None
    step_is_pending: bool = False
    travelling: bool = False


current = Focus()
mirror = Mirror()


@dataclass
class FrameId:
    """As gdb wants it from an unwinder."""

    sp: gdb.Value
    pc: gdb.Value


class ViewUnwinder(gdb.unwinder.Unwinder):
    """Puts the viewed thread's frames above frame 0."""

    def __call__(self, pending_frame: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if current.viewed is None or pending_frame.level() != 0:
            return None
        waiting = current.viewed[1]
        # gdb ends a backtrace at a frame that lies below its callee, so frame 0 claims to lie below the viewed ones.
        below = gdb.Value(waiting.stack_pointer - WORD_BYTES).cast(pending_frame.read_register("sp").type)
        info = pending_frame.create_unwind_info(FrameId(below, pending_frame.read_register("pc")))
        names = ("pc", "sp", "x29") if "aarch64" in pending_frame.architecture().name() else ("rip", "rsp", "rbp")
        for name, value in zip(names, (waiting.address, waiting.stack_pointer, waiting.frame_pointer), strict=True):
            info.add_saved_register(name, gdb.Value(value).cast(pending_frame.read_register(name).type))
        return info


class DeviceFrames:
    """In a kernel, a backtrace leaves out the frames of heddle itself, and those of the thread that is not in focus."""

    name = "heddle"
    priority = 100
    enabled = True

    def filter(self, iterator: Iterator[Decorated]) -> Iterator[Decorated]:
        """Called by gdb."""
        shown = own_frames()
        return (frame for frame in iterator if frame.inferior_frame() in shown) if shown else iterator


class Arrival(gdb.Breakpoint):
    """Stops one thread, and no other."""

    def __init__(self, place: str, block: int, thread: int) -> None:
        super().__init__(place, internal=True)
        self.silent = True
        self.goal = (block, thread)
        self.reached = False

    def stop(self) -> bool:
        """Called by gdb."""
        kernel = running_kernel()
        self.reached = kernel is not None and (kernel.state.block, kernel.state.thread) == self.goal
        return self.reached


def own_frames() -> list[gdb.Frame]:
    """The device frames of the thread in focus."""
    return [frame for frame in device_frames() if current.viewed is None or frame.level() != 0]


def users_breakpoints() -> list[gdb.Breakpoint]:
    """Those that are enabled, without watchpoints and heddle's own."""
    return [each for each in gdb.breakpoints() if each.visible and each.enabled and each.type == gdb.BP_BREAKPOINT]


def thread_in_focus(kernel: Kernel) -> int:
    """Its linear index in the running block."""
    return kernel.state.thread if current.viewed is None else current.viewed[0]


def restrict_to(only: tuple[int, int] | None, objfiles: list[gdb.Objfile] | None = None) -> None:
    """Let only this thread reach breakpoints in kernels; or all, for None."""
    if gdb.selected_inferior().pid == 0:
        return
    words = struct.pack("2Q", *((0, 0) if only is None else (only[0] + 1, only[1])))
    for objfile in gdb.objfiles() if objfiles is None else objfiles:
        if (address := state_address(objfile)) is not None:
            gdb.selected_inferior().write_memory(address, words)


def view(kernel: Kernel, thread: int) -> None:
    """Show a thread of the running block that has started and not ended."""
    waiting = None if thread == kernel.state.thread else kernel.waiting(thread)
    current.viewed = None if waiting is None else (thread, waiting)
    gdb.invalidate_cached_frames()
    mirror.show(kernel, thread)
    current.announced = (kernel.state.grid, kernel.state.block, thread)
    own_frames()[0].select()


def run_to(place: str, block: int, thread: int) -> bool:
    """Run until the thread is at that place. False if it ends first, or something else stops the program."""
    stop_viewing()
    others = users_breakpoints()
    stops = [Arrival(place, block, thread), Arrival("heddle_focus_ended", block, thread)]
    current.travelling = True
    try:
        for each in others:
            each.enabled = False
        restrict_to((block, thread))
        gdb.execute("continue")
        return stops[0].reached
    finally:
        current.travelling = False
        for each in others:
            each.enabled = True
        for stop in stops:
            stop.delete()


def stop_viewing(_event: object = None) -> None:
    """Go back to the thread that runs."""
    if current.viewed is not None:
        current.viewed = None
        gdb.invalidate_cached_frames()


def before_step() -> None:
    """Make the thread in focus the one that runs, and keep the others from stopping."""
    kernel = running_kernel()
    current.stepping = None
    if kernel is None:
        return
    block, thread = kernel.state.block, thread_in_focus(kernel)
    if current.viewed is not None:
        waiting = current.viewed[1]
        assert waiting.reason != ENDED
        # A thread that waits at the start of a line has the address of the line's mark, plus 1.
        starts_line = gdb.find_pc_line(waiting.address - 1).pc == waiting.address - 1
        if not run_to(f"*{waiting.address - starts_line}", block, thread):
            raise gdb.GdbError(f"The program stopped before it was the turn of {kernel.name_of(thread)}.")
    restrict_to((block, thread))
    current.stepping = kernel.name_of(thread)


def after_step() -> None:
    """Past the end of a thread there is nothing to step through."""
    thread = gdb.selected_thread()
    # At the prompt, gdb calls the hook while the step is still going on.
    current.step_is_pending = thread is not None and thread.is_running()
    if current.step_is_pending:
        return
    name, current.stepping = current.stepping, None
    if name is not None and thread is not None and "runPending" in (gdb.newest_frame().name() or ""):
        print(f"[CUDA {name} has ended; continuing]")
        gdb.execute("continue")


def on_stop(_event: gdb.StopEvent) -> None:
    """Say which thread has stopped, and show its own code rather than heddle's."""
    restrict_to(current.wanted)
    if current.step_is_pending:
        gdb.post_event(after_step)
    kernel = running_kernel()
    mirror.show(kernel, 0 if kernel is None else kernel.state.thread)
    if kernel is None:
        return
    if state_address_of(gdb.newest_frame()) is None:
        own_frames()[0].select()
    thread = (kernel.state.grid, kernel.state.block, kernel.state.thread)
    if thread != current.announced and not current.travelling:
        print(f"[In CUDA {kernel.name_of(kernel.state.thread)}]")
    current.announced = thread


def on_exit(_event: gdb.ExitedEvent) -> None:
    """The next run starts afresh."""
    current.viewed = current.announced = None
    mirror.show(None)


def install() -> None:
    """Connect all of this to gdb."""
    gdb.unwinder.register_unwinder(None, ViewUnwinder("heddle"))
    gdb.frame_filters[DeviceFrames.name] = DeviceFrames()
    gdb.events.stop.connect(on_stop)
    gdb.events.cont.connect(stop_viewing)
    gdb.events.exited.connect(on_exit)
    gdb.events.memory_changed.connect(mirror.on_write)
    gdb.events.new_objfile.connect(lambda event: restrict_to(current.wanted, [event.new_objfile]))
    for command in STEPPING_COMMANDS:
        gdb.execute(f"define hook-{command}\nheddle-step-hook before\nend")
        gdb.execute(f"define hookpost-{command}\nheddle-step-hook after\nend")
