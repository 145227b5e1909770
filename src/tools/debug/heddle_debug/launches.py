"""`set cuda break_on_launch`, and the other settings that cuda-gdb's users type."""

import gdb

from . import breakpoints
from .kernel import running_kernel, state_address


class Entry(gdb.Breakpoint):
    """In a device function. The first one that a launch reaches is its kernel."""

    last_launch: int | None = None

    def __init__(self, function: gdb.Symbol) -> None:
        super().__init__(f"-qualified -function '{function.linkage_name}'", internal=True)
        breakpoints.settle(self)

    def stop(self) -> bool:
        """Called by gdb."""
        kernel = running_kernel()
        if kernel is None or kernel.state.grid == Entry.last_launch:
            return False
        Entry.last_launch = kernel.state.grid
        return True


entries: list[Entry] = []


def break_in(objfile: gdb.Objfile) -> None:
    """If it is a kernel's code."""
    anchor = objfile.lookup_static_symbol("gridDim") if state_address(objfile) is not None else None
    if anchor is not None and breakpoints.launch_threads:
        symbols = [*anchor.symtab.global_block(), *anchor.symtab.static_block()]
        entries.extend(Entry(symbol) for symbol in symbols if symbol.is_function and "heddle_" not in symbol.name)


def forget(_event: object = None) -> None:
    """The next run loads its kernels anew."""
    Entry.last_launch = None
    while entries:
        entries.pop().delete()


class SetCuda(gdb.Command):
    """Stop at the start of each launch, or no longer.

    Usage: set cuda break_on_launch application | all | none
    """

    def invoke(self, argument: str, _from_tty: bool) -> None:
        """Called by gdb."""
        name, _, value = argument.partition(" ")
        if name == "memcheck":
            raise gdb.GdbError("heddle stops at every fault. To stop at all errors, start `heddle debug --check`.")
        if name != "break_on_launch" or value.strip() not in ("application", "all", "none"):
            raise gdb.GdbError(f"heddle does not serve `set cuda {argument}`; see `help set cuda`.")
        forget()
        breakpoints.launch_threads[:] = [] if value.strip() == "none" else [((0, 0, 0), (0, 0, 0))]
        breakpoints.choose_wanted()
        if (kernel := running_kernel()) is not None:
            Entry.last_launch = kernel.state.grid
        for objfile in gdb.objfiles() if gdb.selected_inferior().pid != 0 else []:
            break_in(objfile)


def install() -> None:
    """Connect all of this to gdb."""
    SetCuda("set cuda", gdb.COMMAND_BREAKPOINTS)
    gdb.events.new_objfile.connect(lambda event: break_in(event.new_objfile))
    gdb.events.exited.connect(forget)
