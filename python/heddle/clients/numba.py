"""Numba's CUDA target: the one built into Numba, and numba-cuda, which takes its place where it is installed."""

import functools
import os
import sys
from pathlib import Path
from typing import Any

from .. import sources
from . import imports, libraries

_NO_NVVM = "Numba compiles kernels with NVIDIA's libNVVM, which is not installed: pip install 'nvidia-nvvm>=13,<14'"


def _load_driver() -> None:
    if libraries.on_cpu() and not imports.is_installed("numba_cuda"):
        # Numba asks for libcuda.so first, which is a name that a loaded library does not answer to.
        from numba import config

        os.environ["NUMBA_CUDA_DRIVER"] = config.CUDA_DRIVER = str(libraries.ours("libheddle-driver.so"))


def _find_libraries(libs: Any) -> None:
    """Built-in Numba looks only for a whole toolkit. Of that it needs libNVVM, and heddle has the rest."""
    if imports.is_installed("numba_cuda"):
        return
    paths = libs.get_cuda_paths()
    found = type(paths["nvvm"])
    nvvm = libraries.in_nvidia_wheel("*/lib/libnvvm.so*") or libraries.in_nvidia_wheel("*/nvvm/lib64/libnvvm.so*")
    libdevice = libraries.in_nvidia_wheel("*/nvvm/libdevice/libdevice.10.bc")
    if nvvm and libdevice:
        paths.update(nvvm=found("NVIDIA's wheel", str(nvvm)), libdevice=found("NVIDIA's wheel", str(libdevice)))
    if libraries.on_cpu() or paths["cudalib_dir"].info is None:
        folder = found("heddle", str(libraries.ours("")))
        paths.update(cudalib_dir=folder, static_cudalib_dir=folder)
    open_library = libs.open_cudalib

    def open_or_explain(name: str) -> Any:
        try:
            return open_library(name)
        except OSError as error:
            # Still an OSError, which `cuda.is_available()` turns into False.
            raise OSError(_NO_NVVM if name == "nvvm" else str(error)) from error

    libs.open_cudalib = open_or_explain


def _avoid_machine_code(driver: Any) -> None:
    """With nvJitLink, numba-cuda would optimise at link time, and hand the driver no PTX."""
    if libraries.on_cpu() and hasattr(driver, "_have_nvjitlink"):
        driver._have_nvjitlink = lambda: False


def _supply_grid_sync(codegen: Any) -> None:
    if libraries.on_cpu():
        find = codegen.get_cudalib
        ours = str(Path(__file__).with_name("grid_sync.ptx"))
        codegen.get_cudalib = lambda name, static=False: ours if name == "cudadevrt" else find(name, static=static)


def _adapt_dispatcher(dispatcher: Any) -> None:
    if not libraries.on_cpu():
        return
    create = dispatcher.CUDADispatcher.__init__

    # Always, since a tool may start to watch after the kernel is compiled.
    @functools.wraps(create)
    def create_with_lines(self: Any, py_func: Any, targetoptions: dict[str, Any], *rest: Any, **options: Any) -> None:
        sources.write_cell(py_func.__code__.co_filename)
        if not targetoptions.get("debug"):
            targetoptions["lineinfo"] = True
        create(self, py_func, targetoptions, *rest, **options)

    dispatcher.CUDADispatcher.__init__ = create_with_lines


def forget_device() -> None:
    """Has Numba drop its arrays and modules without freeing them, which a device that has failed would refuse."""
    if "numba.cuda" not in sys.modules:
        return
    pending = sys.modules["numba.cuda.cudadrv.driver"]._PendingDeallocs
    free, pending.clear = pending.clear, lambda self: self._cons.clear()
    try:
        sys.modules["numba.cuda"].close()
    finally:
        pending.clear = free


BEFORE: imports.Before = {"numba.cuda": _load_driver}
AFTER: imports.After = {
    "numba.cuda.cudadrv.libs": _find_libraries,
    "numba.cuda.cudadrv.driver": _avoid_machine_code,
    "numba.cuda.codegen": _supply_grid_sync,
    "numba.cuda.dispatcher": _adapt_dispatcher,
}
