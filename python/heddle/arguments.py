"""Turns the Python arguments of a launch into the bytes that the kernel takes."""

import numbers
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import DeviceArray, to_device
from .signatures import Parameter, Signature


class Arguments:
    """NumPy arrays get a copy on the device, which lives as long as this object."""

    def __init__(self, signature: Signature, values: Sequence[object]) -> None:
        if len(values) != len(signature.parameters):
            raise TypeError(f"{signature} takes {len(signature.parameters)} arguments, but was given {len(values)}")
        self._kernel = signature.name
        self._copies: list[tuple[NDArray[Any], DeviceArray]] = []
        self._outputs: dict[int, tuple[NDArray[Any], DeviceArray]] = {}
        self.packed = [self._pack(*pair) for pair in zip(signature.parameters, values, strict=True)]

    def copy_back(self) -> None:
        for host, device in self._outputs.values():
            device._copy_to(host)

    def release(self) -> None:
        for _, device in self._copies:
            device._release()

    def _about(self, parameter: Parameter) -> str:
        return f"the parameter `{f'{parameter.declared} {parameter.name}'.strip()}` of {self._kernel}"

    def _pack(self, parameter: Parameter, value: object) -> bytes:
        is_array = isinstance(value, np.ndarray) or hasattr(value, "__cuda_array_interface__")
        # A type that the source hides behind a name of its own may be a pointer.
        if parameter.is_pointer or (
            is_array and parameter.dtype is None and parameter.size == 8 and not parameter.is_struct
        ):
            return np.uint64(self._address(parameter, value)).tobytes()
        if parameter.dtype is not None:
            return self._number(parameter, np.dtype(parameter.dtype), value)
        if isinstance(value, np.generic | np.ndarray) and value.nbytes == parameter.size:
            return value.tobytes()
        raise TypeError(f"{self._about(parameter)} needs a NumPy scalar or record of {parameter.size} bytes")

    def _number(self, parameter: Parameter, dtype: np.dtype[Any], value: object) -> bytes:
        if dtype.kind == "f" and isinstance(value, numbers.Real):
            return np.array(value, dtype).tobytes()
        if dtype.kind != "f" and isinstance(value, int | np.integer | np.bool_):
            if dtype.kind != "b" and not np.iinfo(dtype).min <= int(value) <= np.iinfo(dtype).max:
                raise OverflowError(f"{self._about(parameter)} cannot hold {value}")
            return np.array(int(value), dtype).tobytes()
        wanted = "a number" if dtype.kind == "f" else "an integer"
        raise TypeError(f"{self._about(parameter)} needs {wanted}, but was given {type(value).__name__}")

    def _address(self, parameter: Parameter, value: object) -> int:
        if value is None:
            return 0
        if isinstance(value, np.ndarray):
            self._check_layout(parameter, value.dtype, value.flags.c_contiguous)
            return self._copy_of(parameter, value).address
        interface = getattr(value, "__cuda_array_interface__", None)
        if interface is None:
            raise TypeError(
                f"{self._about(parameter)} needs a NumPy array or a device array, but was given {type(value).__name__}"
            )
        dtype, shape = np.dtype(interface["typestr"]), interface["shape"]
        dense = [dtype.itemsize * int(np.prod(shape[axis + 1 :])) for axis in range(len(shape))]
        strides = zip(shape, interface.get("strides") or dense, dense, strict=True)
        self._check_layout(parameter, dtype, all(length <= 1 or own == wanted for length, own, wanted in strides))
        return int(interface["data"][0] or 0)

    def _check_layout(self, parameter: Parameter, dtype: np.dtype[Any], is_contiguous: bool) -> None:
        wanted = np.dtype(parameter.dtype or dtype)
        if dtype != wanted and not dtype.itemsize == wanted.itemsize == 1:
            raise TypeError(
                f"{self._about(parameter)} needs an array of {wanted}, but was given one of {dtype}; "
                f"make it with dtype=np.{wanted}"
            )
        if not is_contiguous:
            raise ValueError(
                f"{self._about(parameter)} needs its elements side by side in row order, but was given a view that "
                "skips or reorders them; pass np.ascontiguousarray(...)"
            )

    def _copy_of(self, parameter: Parameter, host: NDArray[Any]) -> DeviceArray:
        if not parameter.is_input and not host.flags.writeable:
            raise ValueError(f"{self._about(parameter)} is not const, but was given a read-only array")
        for other, device in self._copies:
            if (other.ctypes.data, other.nbytes) == (host.ctypes.data, host.nbytes):
                break
            if np.may_share_memory(other, host) and (not parameter.is_input or id(device) in self._outputs):
                raise ValueError(f"{self._about(parameter)} was given an array that partly overlaps another argument")
        else:
            device = to_device(host)
            self._copies.append((host, device))
        if not parameter.is_input:
            self._outputs[id(device)] = (host, device)
        return device
