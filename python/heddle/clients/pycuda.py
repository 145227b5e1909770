"""PyCUDA, which compiles by running ``nvcc`` and links ``libcuda.so.1`` and ``libcurand.so.10``."""

import ctypes.util
import functools
import os
import shutil
from typing import Any

from .. import installation, sources
from . import imports, libraries


def _prepare() -> None:
    on_cpu = libraries.on_cpu()
    if on_cpu or ctypes.util.find_library("curand") is None:
        libraries.preload("libcurand.so.10")
    # NVIDIA's nvcc would make machine code.
    if on_cpu or shutil.which("nvcc") is None:
        os.environ["PATH"] = os.pathsep.join([str(installation.toolkit() / "bin"), *os.get_exec_path()])


def _adapt_compiler(compiler: Any) -> None:
    if not libraries.on_cpu():
        return
    compile_source = compiler.compile

    @functools.wraps(compile_source)
    def compile_located(source: str, *arguments: Any, **options: Any) -> Any:
        return compile_source(sources.located(source), *arguments, **options)

    compiler.compile = compile_located


BEFORE: imports.Before = {"pycuda": _prepare}
AFTER: imports.After = {"pycuda.compiler": _adapt_compiler}
