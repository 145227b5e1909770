"""Triton, which compiles to PTX by itself and then runs ``ptxas``."""

import functools
import os
import re
from collections.abc import Iterator
from typing import Any

from .. import installation
from ..driver import Operand, driver, extension
from . import imports, libraries

_TYPE_PREFIXES = {"fp": "float", "bf": "bfloat", "i": "int", "u": "uint"}


def prepare() -> None:
    """It sets variables, since torch.compile has other processes compile for it."""
    if not libraries.framework_on_cpu():
        return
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


BEFORE: imports.Before = {"triton": prepare}
AFTER: imports.After = {"triton.compiler.compiler": _describe_kernels}
