"""Sets a tool to watch the launches of a ``with`` block, whichever library makes them."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from . import clients
from .clients import pools
from .driver import driver
from .errors import CudaError, HeddleError
from .reports import CheckReport, ProfileReport, Report, TraceReport

SomeReport = TypeVar("SomeReport", bound=Report)


def filter_options(only: Sequence[str], skip: Sequence[str]) -> list[str]:
    def listed(names: Sequence[str]) -> Sequence[str]:
        return [names] if isinstance(names, str) else names

    return [f"--only={name}" for name in listed(only)] + [f"--skip={name}" for name in listed(skip)]


def _switch_to(variables: Mapping[str, str | None]) -> None:
    """The variables stay set, so that the same tool watches any program that the block starts."""
    device = driver()
    assert device.extension is not None
    # After a fault no work is left, and the fault is for the program to find.
    with contextlib.suppress(CudaError):
        device.call("cuCtxSynchronize")
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    device.tool = variables["HEDDLE_TOOL"] or ""
    device.check(device.extension.watch(device.tool.encode()), f"heddle.{device.tool}")
    pools.follow_tool()


@contextlib.contextmanager
def _watching(report: SomeReport, show: bool, **settings: str | None) -> Iterator[SomeReport]:
    if driver(default_device="cpu").extension is None:
        raise HeddleError(
            f"heddle.{report.tool}() needs the CPU device, and this process uses a GPU; set HEDDLE_DEVICE=cpu"
        )
    clients.install()
    driver().call("cuInit", 0)
    with tempfile.TemporaryDirectory(prefix="heddle-") as results:
        variables = {"HEDDLE_TOOL": report.tool, "HEDDLE_RESULTS": results, "HEDDLE_DEVICE": "cpu", **settings}
        earlier = {name: os.environ.get(name) for name in variables}
        try:
            _switch_to(variables)
            yield report
        finally:
            # Also after an exception: a kernel's fault is when the findings matter most.
            _switch_to(earlier)
            report._read(Path(results))
            if show:
                report.show()


def check(
    *, only: Sequence[str] = (), skip: Sequence[str] = (), show: bool = True
) -> contextlib.AbstractContextManager[CheckReport]:
    """``with heddle.check() as report:`` finds the bugs of the block's launches, as ``heddle check`` does.

    ``only`` and ``skip`` name kinds of finding, or kernels.
    """
    return _watching(CheckReport(filter_options(only, skip)), show)


def profile(*, show: bool = True) -> contextlib.AbstractContextManager[ProfileReport]:
    """``with heddle.profile() as report:`` counts what the block's launches would cost on a GPU."""
    return _watching(ProfileReport(), show)


def trace(
    *, kernel: str = "", block: int | tuple[int, ...] | None = None, show: bool = True
) -> contextlib.AbstractContextManager[TraceReport]:
    """``with heddle.trace() as report:`` shows the block's launches thread by thread.

    With ``kernel``, only those that have it in their name. With ``block``, only that block of each, so a launch may
    have any size.
    """
    index = "" if block is None else ",".join(map(str, block if isinstance(block, tuple) else (block,)))
    return _watching(TraceReport(), show, HEDDLE_TRACE_KERNEL=kernel, HEDDLE_TRACE_BLOCK=index)
