"""JAX with its CUDA plugin. XLA compiles each computation to PTX, and then runs ``ptxas``."""

import functools
import os
import tempfile
from pathlib import Path
from typing import Any

from .. import installation
from . import imports, libraries, pools

_FLAGS = (
    # Timing each choice on a CPU would take long, and tell nothing.
    "--xla_gpu_autotune_level=0",
    # That pass hands convolutions to cuDNN. Without it XLA writes kernels for them.
    "--xla_disable_hlo_passes=conv-rewriter",
)


def _cuda_major() -> str:
    return next((major for major in ("13", "12") if imports.is_installed(f"jax_cuda{major}_plugin")), "")


@functools.cache
def _toolkit() -> tempfile.TemporaryDirectory[str]:
    """XLA wants ptxas and libdevice in one toolkit. The first is heddle's, and the second came with JAX from pip."""
    folder = tempfile.TemporaryDirectory(prefix="heddle-")
    Path(folder.name, "bin").mkdir()
    Path(folder.name, "bin/ptxas").symlink_to(installation.toolkit() / "bin/ptxas")
    if libdevice := libraries.in_nvidia_wheel("*/nvvm/libdevice/libdevice.10.bc"):
        Path(folder.name, "nvvm").symlink_to(libdevice.parents[1])
    return folder


def _prepare() -> None:
    major = _cuda_major()
    if not major or not libraries.framework_on_cpu():
        return
    libraries.preload_toolkit(major)
    libraries.preload("jax/libcudnn.so.9")
    if major == "13":
        libraries.preload("libcusolver.so.12")
    libraries.pass_on_to_children()
    theirs = os.environ.get("XLA_FLAGS", "").split()
    os.environ.update(
        JAX_SKIP_CUDA_CONSTRAINTS_CHECK="1",
        # Of two values for a flag, the later counts.
        XLA_FLAGS=" ".join([*(flag for flag in _FLAGS if flag not in theirs), *theirs]),
        # Otherwise it takes three quarters of the machine's memory at once.
        XLA_PYTHON_CLIENT_PREALLOCATE="false",
    )
    if pools.is_checked():
        # This one asks the driver for each array.
        os.environ["XLA_PYTHON_CLIENT_ALLOCATOR"] = "cuda_async"
        pools.register()


def _supply_toolkit(lib: Any) -> None:
    if _cuda_major() and libraries.framework_on_cpu():
        lib.cuda_path = _toolkit().name


def _see_the_device(hardware: Any) -> None:
    """JAX looks for the files of NVIDIA's driver."""
    if _cuda_major() and libraries.framework_on_cpu():
        hardware.has_visible_nvidia_gpu = lambda: True


BEFORE: imports.Before = {"jax": _prepare}
AFTER: imports.After = {"jax._src.lib": _supply_toolkit, "jax._src.hardware_utils": _see_the_device}
