"""The native libraries that clients open by name."""

import ctypes
import os
import sys
from pathlib import Path

from .. import installation
from ..driver import driver, is_chosen

# For each major version of CUDA. Those that only the CPU device's programs may find are in cpu/.
_TOOLKITS = {
    "12": (
        *("libcudart.so.13", "cpu/libcudart.so.12", "cpu/libcublasLt.so.12", "cpu/libcublas.so.12"),
        *("cpu/libcufft.so.11", "cpu/libnvrtc.so.12", "cpu/libcupti.so.12"),
    ),
    "13": (
        *("libcudart.so.13", "libcublasLt.so.13", "libcublas.so.13"),
        *("libcufft.so.12", "libnvrtc.so.13", "cpu/libcupti.so.13"),
    ),
}
_OF_ALL_VERSIONS = ("libcurand.so.10", "libnccl.so.2", "libnvidia-ml.so.1")
# What NVIDIA's driver opens, on Linux and under Windows.
_GPU_FILES = ("/dev/nvidiactl", "/dev/dxg")


def on_cpu() -> bool:
    """Loads the driver, so that a client which opens libcuda.so.1 gets the one that heddle chose."""
    return driver().extension is not None


def framework_on_cpu() -> bool:
    """The same, but never starts NVIDIA's driver: programs fork, or choose their GPUs, after importing a framework."""
    wanted = os.environ.get("HEDDLE_DEVICE") or "auto"
    has_gpu = wanted == "gpu" or (wanted == "auto" and any(Path(file).exists() for file in _GPU_FILES))
    return (is_chosen() or not has_gpu) and on_cpu()


def ours(name: str) -> Path:
    return installation.toolkit() / "lib64" / name


def preload(name: str, mode: int = ctypes.DEFAULT_MODE) -> ctypes.CDLL:
    """A library that is loaded is found by its soname before any search, which wheels and conda would win."""
    return ctypes.CDLL(str(ours(name)), mode)


def preload_toolkit(major: str) -> bool:
    """Gives whether heddle has the libraries of that CUDA."""
    if major not in _TOOLKITS:
        return False
    for name in (*_TOOLKITS[major], *_OF_ALL_VERSIONS):
        preload(name)
    return True


def pass_on_to_children() -> None:
    """Has each Python that this one starts prepared as `heddle run` would."""
    startup = str(installation.toolkit() / "python/heddle/startup")
    folders = [folder for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder not in ("", startup)]
    os.environ.update(PYTHONPATH=os.pathsep.join([startup, *folders]), HEDDLE_DEVICE="cpu")


def in_nvidia_wheel(pattern: str) -> Path | None:
    """The newest file that matches under the ``nvidia`` folder, where pip puts NVIDIA's libraries."""
    found = (file for folder in sys.path for file in sorted(Path(folder, "nvidia").glob(pattern), reverse=True))
    return next(found, None)
