"""Device memory, as the CPU sees it."""

import ctypes

import torch

from ...driver import driver, extension
from .. import libraries

CPU = torch.device("cpu")

_CAPTURING = 900
_locate = extension().locate
_await_stream = extension().await_stream
current_stream = torch._C._cuda_getCurrentRawStream


def await_stream(device: int) -> bool:
    """Waits until it is the caller's turn in the current stream. Gives False at once if that captures a graph."""
    result = _await_stream(device, current_stream(device))
    if result not in (0, _CAPTURING):
        torch.cuda.current_stream(device).synchronize()  # A kernel's fault, as PyTorch raises it.
        driver().check(result, "an operator")
    return bool(result == 0)


def _address_of(storage: torch.UntypedStorage) -> int:
    address: int | None = _locate(storage.data_ptr(), storage.nbytes())
    if address is None:
        raise RuntimeError(f"a CUDA tensor's {storage.nbytes()} bytes at {storage.data_ptr():#x} lie in no allocation")
    return address


def host_view(storage: torch.UntypedStorage) -> torch.UntypedStorage:
    """The same memory, which it does not keep alive. An empty one can grow, and is then the host's own."""
    size = storage.nbytes()
    if size == 0:
        return torch.UntypedStorage(0, device=CPU)
    return torch._C._construct_storage_from_data_pointer(_address_of(storage), CPU, size)


def allocate(size: int, device: int) -> torch.UntypedStorage:
    storage = torch.UntypedStorage(size, device=torch.device("cuda", device))
    # Another thread may have queued the last use of these bytes, and then freed them.
    _await_stream(device, current_stream(device))
    return storage


class _Lender:
    """What src/api/torch/loans.cpp calls while a CPU kernel allocates."""

    def __init__(self) -> None:
        self.loans: dict[int, torch.UntypedStorage] = {}

    def lend(self, size: int, device: int) -> int:
        storage = allocate(size, device)
        address = _address_of(storage)
        self.loans[address] = storage
        return address

    def take_back(self, address: int, _: int) -> int:
        del self.loans[address]
        return 0


_lender = _Lender()
_native = ctypes.PyDLL(str(libraries.ours("libheddle-torch.so")))
_native.heddleSetLender(ctypes.py_object(_lender))

borrow_from = _native.heddleBorrowFrom
"""From now on this thread's large CPU tensors lie in that device's memory. -1 ends it."""


def on_device(storage: torch.UntypedStorage, device: int) -> torch.UntypedStorage:
    """What a CPU kernel has made. A small result is copied, which is quicker than a loan."""
    loan = _lender.loans.get(storage.data_ptr())
    if loan is not None:
        return loan
    copy = allocate(storage.nbytes(), device)
    if storage.nbytes():
        ctypes.memmove(_address_of(copy), storage.data_ptr(), storage.nbytes())
    return copy
