"""The driver API, through ctypes: heddle's CPU device, or NVIDIA's driver where there is a GPU."""

import ctypes
import os
import signal
import threading
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_uint, c_void_p

from . import installation
from .errors import CudaError, HeddleError

_COMPUTE_CAPABILITY_MAJOR = 75
_COMPUTE_CAPABILITY_MINOR = 76
# The errors that end a kernel, and that every later call repeats.
_FAULTS = (
    *("ILLEGAL_ADDRESS", "LAUNCH_TIMEOUT", "ASSERT", "HARDWARE_STACK_ERROR", "ILLEGAL_INSTRUCTION"),
    *("MISALIGNED_ADDRESS", "INVALID_ADDRESS_SPACE", "INVALID_PC", "LAUNCH_FAILED"),
)
_AFTER_A_FAULT = ". As on a GPU, the device now refuses all work: call heddle.reset(), or restart Python"


class Operand(ctypes.Structure):
    """``HeddleOperand`` of include/heddle/driver_extension.h."""

    _fields_ = (
        ("name", c_char_p),
        ("element_type", c_char_p),
        ("element_bytes", c_uint),
        ("access", c_uint),
        ("needs_values", c_uint),
        ("rank", c_uint),
        ("address", c_void_p),
        ("sizes", POINTER(c_size_t)),
        ("strides", POINTER(c_size_t)),
    )


RunOperator = ctypes.CFUNCTYPE(c_int, c_void_p)


class HostOperator(ctypes.Structure):
    """``HeddleOperator``."""

    _fields_ = (
        ("name", c_char_p),
        ("operands", POINTER(Operand)),
        ("operand_count", c_size_t),
        ("arithmetic", c_double),
        ("run", RunOperator),
        ("data", c_void_p),
    )


class Extension(ctypes.Structure):
    """``HeddleExtension``."""

    _fields_ = (
        ("version", c_uint),
        ("observed", c_uint),
        ("begin_call", c_void_p),
        ("end_call", c_void_p),
        ("launch_host_task", c_void_p),
        ("host_address", c_void_p),
        ("last_error_message", ctypes.CFUNCTYPE(c_char_p)),
        ("describe_device", c_void_p),
        ("discard_error", c_void_p),
        ("use_on_host", c_void_p),
        ("watch", ctypes.CFUNCTYPE(c_int, c_char_p)),
        # It is called for each tensor of each operator, and is too brief to give up Python's lock for.
        ("locate", ctypes.PYFUNCTYPE(c_void_p, c_void_p, c_size_t)),
        ("await_stream", ctypes.CFUNCTYPE(c_int, c_int, c_void_p)),
        ("launch_operator", ctypes.CFUNCTYPE(c_int, c_int, c_void_p, POINTER(HostOperator))),
        ("describe_kernel", ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(Operand), c_size_t)),
        ("bypass_pool", ctypes.CFUNCTYPE(None)),
        ("launch_waiting_task", c_void_p),
        ("stop_kernels_on_interrupt", ctypes.CFUNCTYPE(None)),
    )


class Driver:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library = library
        self._primary_context = c_void_p()
        table = ctypes.POINTER(Extension)()
        is_ours = library.cuGetExportTable(byref(table), b"heddle.extension") == 0
        self.extension: Extension | None = table.contents if is_ours else None
        """None for NVIDIA's driver."""
        self.tool = os.environ.get("HEDDLE_TOOL", "") if is_ours else ""
        """The tool that watches the process."""
        self.is_on_gpu_clock = is_ours and os.environ.get("HEDDLE_CLOCK") == "gpu"
        self.resets = 0
        """Handles and addresses are good only until this changes."""

    def heed_interrupts(self) -> None:
        """Lets Ctrl-C and a notebook's Stop end a long kernel, unless the program has its own use for them."""
        if self.extension is not None and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            self.extension.stop_kernels_on_interrupt()

    def reset(self) -> None:
        """Ends the primary contexts, and with them their errors, memory and modules."""
        count = c_int()
        self.call("cuInit", 0)
        self.call("cuDeviceGetCount", byref(count))
        for device in range(count.value):
            self.call("cuDevicePrimaryCtxReset_v2", device)
        self.call("cuCtxSetCurrent", None)
        self._primary_context = c_void_p()
        self.resets += 1

    def has_devices(self) -> bool:
        count = c_int()
        return self._library.cuInit(0) == 0 and self._library.cuDeviceGetCount(byref(count)) == 0 and count.value > 0

    def call(self, function: str, *arguments: object, doing: str = "") -> None:
        self.check(getattr(self._library, function)(*arguments), doing or function)

    def check(self, result: int, doing: str) -> None:
        if result == 0:
            return
        explanation = c_char_p(self.extension.last_error_message() if self.extension else None)
        if not explanation.value:
            self._library.cuGetErrorString(result, byref(explanation))
        spelling = c_char_p()
        self._library.cuGetErrorName(result, byref(spelling))
        name = spelling.value.decode() if spelling.value else f"error {result}"
        reason = (explanation.value or b"").decode(errors="replace").removeprefix(f"{doing}: ")
        advice = _AFTER_A_FAULT if name.removeprefix("CUDA_ERROR_") in _FAULTS else ""
        raise CudaError(f"{doing}: {name}: {reason}{advice}", name)

    def context(self) -> int:
        """The calling thread's context, which may be another library's. Without one, it takes the first device's."""
        current = c_void_p()
        self.call("cuInit", 0)
        self.call("cuCtxGetCurrent", byref(current))
        if not current.value:
            if not self._primary_context.value:
                self.call("cuDevicePrimaryCtxRetain", byref(self._primary_context), 0)
            current = self._primary_context
            self.call("cuCtxSetCurrent", current)
        return current.value or 0

    def architecture(self) -> int:
        """The compute capability of the context's device, such as 90."""
        self.context()
        device, major, minor = c_int(), c_int(), c_int()
        self.call("cuCtxGetDevice", byref(device))
        self.call("cuDeviceGetAttribute", byref(major), _COMPUTE_CAPABILITY_MAJOR, device)
        self.call("cuDeviceGetAttribute", byref(minor), _COMPUTE_CAPABILITY_MINOR, device)
        return major.value * 10 + minor.value


def _open_gpu() -> Driver | None:
    try:
        library = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None
    found = Driver(library)
    if found.extension is None and found.has_devices():
        return found
    if found.extension is None:
        # Frees the name, so that libraries which open it themselves reach the CPU device.
        ctypes.CDLL(None).dlclose(c_void_p(library._handle))
    return None


def _open_cpu() -> Driver:
    try:
        loaded = Driver(ctypes.CDLL("libcuda.so.1", os.RTLD_NOLOAD))
        if loaded.extension is not None:
            return loaded
    except OSError:
        pass
    # Its soname is libcuda.so.1, so whoever opens that name from now on gets it too.
    try:
        return Driver(ctypes.CDLL(str(installation.toolkit() / "lib64/libheddle-driver.so")))
    except OSError as error:
        raise HeddleError(f"the CPU device does not load: {error}") from None


_lock = threading.Lock()
_chosen: Driver | None = None


def is_chosen() -> bool:
    return _chosen is not None


def extension() -> Extension:
    """For a caller that knows the process to have the CPU device."""
    table = driver().extension
    assert table is not None
    return table


def driver(default_device: str = "auto") -> Driver:
    """The process's driver. The first call chooses it by ``HEDDLE_DEVICE``, or else by ``default_device``."""
    global _chosen
    with _lock:
        if _chosen is None:
            wanted = os.environ.get("HEDDLE_DEVICE") or default_device
            if wanted not in ("auto", "cpu", "gpu"):
                raise HeddleError(f"HEDDLE_DEVICE is '{wanted}', but must be auto, cpu or gpu")
            gpu = _open_gpu() if wanted != "cpu" else None
            if gpu is None and wanted == "gpu":
                raise HeddleError("HEDDLE_DEVICE is gpu, but NVIDIA's driver is missing or finds no GPU")
            _chosen = gpu or _open_cpu()
            _chosen.heed_interrupts()
        return _chosen
