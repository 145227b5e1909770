"""Stopping where a kernel faults, and where the checker finds an error."""

import os
import shutil
import subprocess
from pathlib import Path

import gdb

from .kernel import device_frames, running_kernel

# By abi::Fault.
FAULTS = (
    "illegal address {:#x}",
    "misaligned address {:#x}",
    "a failed assertion or a trap",
    "stack overflow",
    "a call through a bad function pointer",
)
# The checker watches managed and pinned memory by protecting it, and handles these faults itself.
SEGV_ACCERR = 2


def argument(index: int) -> int:
    """Of the function that has just been entered."""
    frame = gdb.newest_frame()
    names = ("x0", "x1") if "aarch64" in frame.architecture().name() else ("rdi", "rsi")
    return int(frame.read_register(names[index])) % 2**64


class Hook(gdb.Breakpoint):
    """A function of the driver that exists for a debugger to stop in."""

    def __init__(self, function: str) -> None:
        super().__init__(function, internal=True)
        self.silent = True
        self.news = ""

    def tell(self, _event: gdb.StopEvent) -> None:
        """Say why the program has stopped, at the line of its own that did it."""
        if not self.news:
            return
        print(self.news)
        self.news = ""
        frame: gdb.Frame | None = next(device_frames(), gdb.newest_frame())
        while frame is not None and frame.find_sal().symtab is None:
            frame = frame.older()
        if frame is not None:
            frame.select()
            gdb.execute("frame")


class FaultHook(Hook):
    """A fault that ends the kernel."""

    def stop(self) -> bool:
        """Called by gdb."""
        kernel = running_kernel()
        who = "" if kernel is None else f" in {kernel.name_of(kernel.state.thread)}"
        self.news = f"\nCUDA fault{who}: {FAULTS[argument(0) % 2**32].format(argument(1))}"
        return True


class FindingHook(Hook):
    """A finding at a new place."""

    def __init__(self, function: str, results: Path) -> None:
        super().__init__(function)
        self.results = results
        self.told: set[str] = set()

    def stop(self) -> bool:
        """Called by gdb."""
        if argument(0) % 2**32 == 0:
            return False
        heddle = Path(os.environ["HEDDLE_HOME"]) / "bin/heddle"
        report = subprocess.run(
            [heddle, "check", "--results", self.results], capture_output=True, text=True, check=False
        )
        # A finding is known by its kind and its first line of source; its count goes on growing.
        for finding in report.stderr.strip().split("\n\n"):
            lines = finding.splitlines()
            key = lines[0].split(":")[0] + "".join(lines[1:2]).rsplit(":", 1)[0]
            if key.startswith("error[") and key not in self.told:
                self.told.add(key)
                self.news += f"\n{finding}\n"
        return bool(self.news)

    def forget(self, _event: gdb.ExitedEvent) -> None:
        """The next run starts afresh."""
        self.told.clear()
        shutil.rmtree(self.results)
        self.results.mkdir()


def on_new_file(event: gdb.NewObjFileEvent) -> None:
    """Set the hooks when the driver is first loaded, since gdb complains of functions that it cannot find yet."""
    if "libheddle-driver" not in (event.new_objfile.filename or ""):
        return
    gdb.events.new_objfile.disconnect(on_new_file)
    gdb.events.stop.connect(FaultHook("heddleOnFault").tell)
    if os.environ.get("HEDDLE_TOOL") == "check":
        hook = FindingHook("heddleOnFinding", Path(os.environ["HEDDLE_RESULTS"]))
        gdb.events.stop.connect(hook.tell)
        gdb.events.exited.connect(hook.forget)
        gdb.execute("handle SIGSEGV nostop noprint pass", to_string=True)
        gdb.execute("catch signal SIGSEGV", to_string=True)
        gdb.execute(f"condition -force $bpnum $_siginfo.si_code != {SEGV_ACCERR}", to_string=True)


def install() -> None:
    """Connect all of this to gdb."""
    gdb.events.new_objfile.connect(on_new_file)
