"""The native libraries that clients open by name."""

import ctypes
import sys
from pathlib import Path

from .. import installation
from ..driver import driver


def on_cpu() -> bool:
    """Loads the driver, so that a client which opens libcuda.so.1 gets the one that heddle chose."""
    return driver().extension is not None


def ours(name: str) -> Path:
    return installation.toolkit() / "lib64" / name


def preload(name: str) -> None:
    """A library that is loaded is found by its soname before any search, which wheels and conda would win."""
    ctypes.CDLL(str(ours(name)))


def in_nvidia_wheel(pattern: str) -> Path | None:
    """The newest file that matches under the ``nvidia`` folder, where pip puts NVIDIA's libraries."""
    found = (file for folder in sys.path for file in sorted(Path(folder, "nvidia").glob(pattern), reverse=True))
    return next(found, None)
