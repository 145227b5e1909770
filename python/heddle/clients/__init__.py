"""Adapts the Python libraries that use CUDA, each at the moment when the program imports it."""

from ..driver import driver
from . import bindings, imports, numba, pycuda


def install() -> None:
    """Prepares for those libraries, and imports none of them."""
    imports.install(
        {**bindings.BEFORE, **numba.BEFORE, **pycuda.BEFORE}, {**bindings.AFTER, **numba.AFTER, **pycuda.AFTER}
    )


def activate() -> None:
    """Makes Numba, PyCUDA and ``cuda.bindings`` use heddle's device in this process, as ``heddle run`` does.

    Call it before their first use of CUDA. ``HEDDLE_DEVICE`` chooses the device.
    """
    driver()
    install()
