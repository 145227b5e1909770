"""Takes the tensors of one call from the device to the CPU and back, in place."""

from typing import Any

import torch
from torch import Tensor, UntypedStorage

from . import memory
from .memory import CPU


def _over(storage: UntypedStorage, like: Tensor) -> Tensor:
    tensor = torch.empty(0, dtype=like.dtype, device=storage.device)
    tensor.set_(storage, like.storage_offset(), like.shape, like.stride())
    if like.is_conj() or like.is_neg():
        torch._C._set_conj(tensor, like.is_conj())
        torch._C._set_neg(tensor, like.is_neg())
    return tensor


def is_plain(tensor: Tensor) -> bool:
    return tensor.layout is torch.strided and not tensor.is_nested and not tensor.is_quantized


def parts_of(tensor: Tensor) -> tuple[Tensor, ...]:
    """The plain tensors that hold its data."""
    if is_plain(tensor):
        return (tensor,)
    if tensor.is_nested:
        return (tensor.values(),)
    if tensor.layout is torch.sparse_coo:
        return tensor._indices(), tensor._values()
    if tensor.layout in (torch.sparse_csr, torch.sparse_bsr):
        return tensor.crow_indices(), tensor.col_indices(), tensor.values()
    if tensor.layout in (torch.sparse_csc, torch.sparse_bsc):
        return tensor.ccol_indices(), tensor.row_indices(), tensor.values()
    raise NotImplementedError("quantized tensors are not supported on heddle's CPU device; keep them on the CPU")


def _assembled(parts: list[Tensor], like: Tensor) -> Tensor:
    if like.is_nested:
        layout = like._nested_tensor_size(), like._nested_tensor_strides(), like._nested_tensor_storage_offsets()
        return torch._nested_view_from_buffer(parts[0], *layout)
    options: Any = {"size": like.shape, "device": parts[0].device, "check_invariants": False}
    if like.layout is torch.sparse_coo:
        return torch.sparse_coo_tensor(*parts, is_coalesced=like.is_coalesced(), **options)
    return torch.sparse_compressed_tensor(*parts, layout=like.layout, **options)


def _placement(tensor: Tensor) -> list[tuple[int, torch.Size, tuple[int, ...]]]:
    return [(part.data_ptr(), part.shape, part.stride()) for part in parts_of(tensor)]


class Bridge:
    def __init__(self, keeps_values: bool = False) -> None:
        """With `keeps_values`, a tensor that is on the CPU already is copied, as a kernel's argument is."""
        self._keeps_values = keeps_values
        self.device = -1
        self.is_mixed = False
        """Whether some tensor was on the CPU, or on another device than the first."""
        self._views: dict[int, Tensor] = {}  # By the id of the device's tensor.
        self._originals: dict[int, Tensor] = {}  # By the id of its view.
        self._host_storages: dict[int, UntypedStorage] = {}
        self._device_storages: dict[int, UntypedStorage] = {}

    def down(self, value: Any) -> Any:
        """Any argument, for the CPU's kernel."""
        if isinstance(value, Tensor):
            view = self._views.get(id(value))
            return self._view(value) if view is None else view
        if isinstance(value, list) and value and not isinstance(value[0], int):
            return [self.down(each) for each in value]
        if isinstance(value, torch.device) and value.type == "cuda":
            self.device = torch.cuda.current_device() if value.index is None else value.index
            return CPU
        return value

    def up(self, value: Any) -> Any:
        """Any result of the CPU's kernel."""
        if isinstance(value, Tensor):
            original = self._originals.get(id(value))
            if original is not None:
                return original
            if is_plain(value):
                return _over(self._device_storage(value.untyped_storage()), value)
            return _assembled([self.up(part) for part in parts_of(value)], value)
        if isinstance(value, tuple | list):
            return [self.up(each) for each in value] if isinstance(value, list) else tuple(map(self.up, value))
        return value

    def start_over(self, copied: list[Tensor]) -> None:
        """From now on the CPU's kernel gets copies of these in place of views, since only a copy can grow."""
        for tensor in copied:
            self._remember(tensor, self._view(tensor).clone())

    def update(self, tensor: Tensor) -> None:
        """Follows what the CPU's kernel has done to the shape or the memory of a tensor that it writes."""
        view = self._views[id(tensor)]
        if not is_plain(tensor):
            return self._update_parts(tensor, view)
        storage, viewed = tensor.untyped_storage(), view.untyped_storage()
        if storage.nbytes() == 0:
            storage = self._device_storage(viewed)
        elif viewed._cdata not in self._device_storages:
            return self._grow(tensor, view)
        elif view.shape == tensor.shape and view.stride() == tensor.stride():
            return None
        tensor.set_(storage, view.storage_offset(), view.shape, view.stride())
        return None

    def _view(self, tensor: Tensor) -> Tensor:
        device = tensor.get_device()
        if device != self.device or device < 0:
            self.is_mixed |= self.device >= 0 or device < 0
            if device < 0:
                return tensor.clone() if self._keeps_values else tensor
            if self.device < 0:
                self.device = device
        if not is_plain(tensor):
            return self._remember(tensor, _assembled([self._view(part) for part in parts_of(tensor)], tensor))
        storage = tensor.untyped_storage()
        host = self._host_storages.get(storage._cdata)
        if host is None:
            host = self._host_storages[storage._cdata] = self._host_storage(storage)
            if storage.nbytes():
                self._device_storages[host._cdata] = storage
        return self._remember(tensor, _over(host, tensor))

    def _remember(self, tensor: Tensor, view: Tensor) -> Tensor:
        self._originals.pop(id(self._views.get(id(tensor))), None)
        self._views[id(tensor)], self._originals[id(view)] = view, tensor
        return view

    def _host_storage(self, storage: UntypedStorage) -> UntypedStorage:
        return memory.host_view(storage)

    def _new_storage(self, storage: UntypedStorage) -> UntypedStorage:
        return memory.on_device(storage, self.device)

    def _device_storage(self, storage: UntypedStorage) -> UntypedStorage:
        known = self._device_storages.get(storage._cdata)
        if known is None:
            known = self._device_storages[storage._cdata] = self._new_storage(storage)
            self._host_storages[known._cdata] = storage  # While it lives, no other has its key.
        return known

    def _grow(self, tensor: Tensor, copy: Tensor) -> None:
        if tensor.shape != copy.shape:
            tensor.resize_(copy.shape)
            memory.await_stream(self.device)  # It has queued a copy of the old contents.
        self._fill(tensor, copy)

    def _fill(self, tensor: Tensor, values: Tensor) -> None:
        _over(memory.host_view(tensor.untyped_storage()), tensor).copy_(values)

    def _update_parts(self, tensor: Tensor, view: Tensor) -> None:
        if tensor.is_nested:
            return
        if view.shape != tensor.shape or _placement(view) != [
            _placement(self._view(each))[0] for each in parts_of(tensor)
        ]:
            new = _assembled([self.up(part.clone()) for part in parts_of(view)], view)
            if tensor.layout is torch.sparse_coo:
                tensor.sparse_resize_and_clear_(new.shape, new.sparse_dim(), new.dense_dim())
            else:
                tensor.resize_as_sparse_(new)
            tensor.copy_(new)
        if tensor.layout is torch.sparse_coo:
            tensor._coalesced_(view.is_coalesced())


class Rehearsal(Bridge):
    """For a call that a graph captures: it shows the shapes of the results, and touches no memory of the device."""

    def __init__(self, integers: int) -> None:
        super().__init__()
        self._integers = integers

    def _view(self, tensor: Tensor) -> Tensor:
        if not is_plain(tensor):
            raise NotImplementedError("heddle's CPU device cannot capture a sparse or nested tensor in a CUDA graph")
        view = super()._view(tensor)
        return view.fill_(1 if view.is_floating_point() else self._integers) if tensor.is_cuda else view

    def _host_storage(self, storage: UntypedStorage) -> UntypedStorage:
        return UntypedStorage(storage.nbytes(), device=CPU)

    def _new_storage(self, storage: UntypedStorage) -> UntypedStorage:
        return memory.allocate(storage.nbytes(), self.device)

    def _fill(self, tensor: Tensor, values: Tensor) -> None:
        pass
