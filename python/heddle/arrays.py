"""Arrays in device memory."""

import contextlib
import math
import weakref
from ctypes import byref, c_size_t, c_uint64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .driver import driver
from .errors import CudaError, HeddleError


def _free(address: int, resets: int) -> None:
    if resets != driver().resets:
        return
    # After a kernel's fault every call fails, and the fault has been raised already.
    with contextlib.suppress(CudaError):
        driver().call("cuMemFree_v2", c_uint64(address))


class DeviceArray:
    """A contiguous array that stays on the device between launches. Numba's kernels take it too."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        if self.dtype.hasobject:
            raise TypeError("an array of Python objects cannot go to the device")
        if any(length < 0 for length in shape):
            raise ValueError(f"the shape {shape} has a negative length")
        self.nbytes = math.prod(shape) * self.dtype.itemsize
        address = c_uint64()
        driver().context()
        if self.nbytes:
            driver().call("cuMemAlloc_v2", byref(address), c_size_t(self.nbytes))
        self._address, self._resets = address.value, driver().resets
        self._release = weakref.finalize(self, _free, self._address, self._resets)

    @property
    def address(self) -> int:
        if self._resets != driver().resets:
            raise HeddleError("this array was lost in heddle.reset(); make it again")
        return self._address

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self.address, False),
        }

    def to_host(self) -> NDArray[Any]:
        """A copy, as a NumPy array."""
        result = np.empty(self.shape, self.dtype)
        self._copy_to(result)
        return result

    def _copy_to(self, host: NDArray[Any]) -> None:
        if self.nbytes:
            driver().context()
            driver().call("cuMemcpyDtoH_v2", c_void_p(host.ctypes.data), c_uint64(self.address), c_size_t(self.nbytes))


def device_array(shape: int | tuple[int, ...], dtype: DTypeLike) -> DeviceArray:
    """Allocates an array and leaves it uninitialised, as ``cudaMalloc`` does."""
    return DeviceArray(shape if isinstance(shape, tuple) else (shape,), dtype)


def to_device(values: ArrayLike) -> DeviceArray:
    """Copies an array to the device."""
    host = np.asarray(values, order="C")
    array = DeviceArray(host.shape, host.dtype)
    if array.nbytes:
        driver().call("cuMemcpyHtoD_v2", c_uint64(array.address), c_void_p(host.ctypes.data), c_size_t(array.nbytes))
    return array
