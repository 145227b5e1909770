"""CUDA without a GPU: compile and launch kernels, and check, profile or trace any Python library's launches.

`heddle run pytest` imports this package before pytest starts, hence PYTEST_DONT_REWRITE.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .errors import CompileError, CudaError, HeddleError

if TYPE_CHECKING:
    from .arrays import DeviceArray, device_array, to_device
    from .clients import activate, reset
    from .kernels import Kernel, Module, compile
    from .magics import load_ipython_extension
    from .reports import CheckReport, Finding, Location, ProfileReport, TraceReport
    from .tools import check, profile, trace

__all__ = [
    "CheckReport",
    "CompileError",
    "CudaError",
    "DeviceArray",
    "Finding",
    "HeddleError",
    "Kernel",
    "Location",
    "Module",
    "ProfileReport",
    "TraceReport",
    "activate",
    "check",
    "compile",
    "device_array",
    "load_ipython_extension",
    "profile",
    "reset",
    "to_device",
    "trace",
]

# Each is imported at its first use: `heddle run` imports this package into programs that have no NumPy or IPython.
_MODULES = {
    "arrays": ("DeviceArray", "device_array", "to_device"),
    "clients": ("activate", "reset"),
    "kernels": ("Kernel", "Module", "compile"),
    "magics": ("load_ipython_extension",),
    "reports": ("CheckReport", "Finding", "Location", "ProfileReport", "TraceReport"),
    "tools": ("check", "profile", "trace"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'heddle' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return __all__
