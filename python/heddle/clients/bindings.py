"""NVIDIA's ``cuda.bindings`` and ``cuda.core``. On the CPU device, whatever would be machine code must stay PTX."""

import functools
import sys
import warnings
from typing import Any

from .. import sources
from . import imports, libraries


def _on_cpu() -> bool:
    """PyTorch imports the bindings as it is imported itself."""
    return libraries.framework_on_cpu() if "torch" in sys.modules else libraries.on_cpu()


def _load_driver() -> None:
    _on_cpu()


def _choose_nvrtc() -> None:
    # numba-cuda compiles NVIDIA's own headers, which are written for NVIDIA's compiler, and asks it only for PTX.
    if _on_cpu() and not ("numba" in sys.modules and imports.is_installed("numba_cuda")):
        libraries.preload("libnvrtc.so.13")


def _adapt_nvrtc(nvrtc: Any) -> None:
    if not _on_cpu():
        return
    create = nvrtc.nvrtcCreateProgram

    @functools.wraps(create)
    def create_located(src: Any, *arguments: Any, **options: Any) -> Any:
        if isinstance(src, bytes):
            src = sources.located(src.decode(errors="replace")).encode()
        return create(src, *arguments, **options)

    nvrtc.nvrtcCreateProgram = create_located
    # For a process that has NVIDIA's NVRTC after all.
    nvrtc.nvrtcGetCUBIN, nvrtc.nvrtcGetCUBINSize = nvrtc.nvrtcGetPTX, nvrtc.nvrtcGetPTXSize


def _use_driver_linker(linker: Any) -> None:
    """nvJitLink makes machine code. The driver's linker is what cuda.core falls back on without it."""
    if libraries.on_cpu():
        from cuda.bindings import driver

        linker._use_nvjitlink_backend = False
        linker._driver = driver
        # The CPU device loads PTX of any version.
        warnings.filterwarnings("ignore", message="The CUDA driver version is older than the backend version")


BEFORE: imports.Before = {"cuda.bindings": _load_driver, "cuda.bindings.nvrtc": _choose_nvrtc}
AFTER: imports.After = {"cuda.bindings.nvrtc": _adapt_nvrtc, "cuda.core._linker": _use_driver_linker}
