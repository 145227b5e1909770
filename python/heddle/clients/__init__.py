"""Adapts the Python libraries that use CUDA, each at the moment when the program imports it."""

from ..driver import driver
from . import bindings, imports, jax, numba, pycuda, pytorch, tinygrad, triton

_CLIENTS = (bindings, jax, numba, pycuda, pytorch, tinygrad, triton)


def install() -> None:
    """Prepares for those libraries, and imports none of them."""
    imports.install(
        {name: hook for client in _CLIENTS for name, hook in client.BEFORE.items()},
        {name: hook for client in _CLIENTS for name, hook in client.AFTER.items()},
    )


def activate() -> None:
    """Makes PyTorch, Triton, JAX, Numba and the others use heddle's device in this process, as ``heddle run`` does.

    Call it before importing PyTorch or JAX, and before the others' first use of CUDA. ``HEDDLE_DEVICE`` chooses the
    device.
    """
    driver()
    install()
