"""Adapts the Python libraries that use CUDA, each at the moment when the program imports it."""

import sys

from ..driver import driver
from ..errors import HeddleError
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


def reset() -> None:
    """Makes the device usable again after a kernel's fault or an interrupt. All its memory is lost.

    Kernels from ``heddle.compile`` and ``%%cuda`` stay good. Numba's must be defined again.
    """
    torch = sys.modules.get("torch")
    holders: list[str] = [name for name in ("jax", "tinygrad", "pycuda.driver") if name in sys.modules]
    if torch is not None and torch.cuda.is_initialized():
        holders.append("torch")
    if holders:
        raise HeddleError(f"{holders[0]} keeps pointers into the device, and cannot outlive a reset; restart Python")
    numba.forget_device()
    driver().reset()
