"""Triton, which compiles to PTX by itself and then runs ``ptxas``."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .. import installation
from ..driver import Operand, driver, extension
from . import imports, libraries

_TYPE_PREFIXES = {"fp": "float", "bf": "bfloat", "i": "int", "u": "uint"}


def prepare() -> None:
    """It sets variables, since torch.compile has other processes compile for it."""
    if not libraries.framework_on_cpu():
        return
    libraries.preload("triton/libcublas.so")
    ptxas = str(installation.toolkit() / "bin/ptxas")
    os.environ.update(
        TRITON_PTXAS_PATH=ptxas, TRITON_PTXAS_BLACKWELL_PATH=ptxas, TRITON_LIBCUDA_PATH=str(libraries.ours("cpu"))
    )


def _flattened(name: str, kind: Any) -> Iterator[tuple[str, str]]:
    if isinstance(kind, tuple):
        for index, member in enumerate(kind):
            yield from _flattened(f"{name}[{index}]", member)
    elif kind != "constexpr":
        yield name, kind


def _parameters(signature: dict[str, Any]) -> Iterator[Operand]:
    """In the order of the PTX, up to the first descriptor, which stands for several there."""
    for name, kind in (each for item in signature.items() for each in _flattened(*item)):
        if kind.startswith("tensordesc"):
            return
        if pointer := re.fullmatch(r"\*k?(fp|bf|i|u)(\d+)(\w*)", kind):
            prefix, bits, rest = pointer.groups()
            element = "bool" if bits == "1" else f"{_TYPE_PREFIXES[prefix]}{bits}{rest}"
            yield Operand(str(name).encode(), element.encode(), (int(bits) + 7) // 8)
        else:
            yield Operand(str(name).encode(), b"")


def _describe_kernels(compiler: Any) -> None:
    if not libraries.framework_on_cpu():
        return
    load = compiler.CompiledKernel._init_handles

    # Always, since a tool may start to watch after the kernel is loaded.
    @functools.wraps(load)
    def load_and_describe(self: Any) -> None:
        if self.module is not None:
            return
        load(self)
        parameters = list(_parameters(self.src.signature))
        listed = (Operand * len(parameters))(*parameters)
        driver().check(extension().describe_kernel(self.function, b"triton", listed, len(listed)), self.name)

    compiler.CompiledKernel._init_handles = load_and_describe


def _accept_our_ptxas(back_end: Any) -> None:
    """Triton 3.4 refuses a ptxas of CUDA 13. Ours takes any PTX, so that may as well be 12.8's."""
    if not libraries.framework_on_cpu():
        return
    ptx_version_of = back_end.ptx_get_version

    def newest_known(cuda_version: str) -> Any:
        try:
            return ptx_version_of(cuda_version)
        except RuntimeError:
            return ptx_version_of("12.8")

    back_end.ptx_get_version = newest_known


def _time_one_run(launch: Callable[[], object], quantiles: Sequence[float]) -> list[float]:
    """Times on a CPU say little of a GPU's, and a better estimate would cost eight launches or more."""
    import torch

    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    launch()  # It compiles.
    start.record()
    launch()
    end.record()
    end.synchronize()
    return [start.elapsed_time(end)] * len(quantiles)


def _shorten_benchmarks(back_end: Any) -> None:
    def empty_cache(_: Any) -> Any:
        """Triton would clear 256 MB before each launch, to flush a GPU's cache."""
        import torch

        return torch.empty(1, dtype=torch.int, device="cuda")

    if libraries.framework_on_cpu():
        back_end.CudaDriver.get_benchmarker = lambda _: _time_one_run
        back_end.CudaDriver.get_empty_cache_for_benchmark = empty_cache


BEFORE: imports.Before = {"triton": prepare}
AFTER: imports.After = {
    "triton.backends.nvidia.compiler": _accept_our_ptxas,
    "triton.backends.nvidia.driver": _shorten_benchmarks,
    "triton.compiler.compiler": _describe_kernels,
}
