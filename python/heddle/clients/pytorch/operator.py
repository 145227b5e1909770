"""Serves one of PyTorch's operators on CUDA tensors with the CPU's kernel, in stream order."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet

from ...driver import driver
from . import generators, graphs, memory, telling
from .bridge import Bridge, Rehearsal
from .host import host_function
from .schema import Call, Schema, tensors_in

# Autograd, autocast, modes and transforms have had their turn when a kernel is called.
_INCLUDED = DispatchKeySet(DispatchKey.BackendSelect)
_EXCLUDED = DispatchKeySet(DispatchKey.Undefined)
for _key in (
    *("ADInplaceOrView", "AutogradFunctionality", "AutogradOther", "AutogradNestedTensor"),
    *("AutocastCPU", "AutocastCUDA", "Python", "PythonTLSSnapshot"),
):
    _EXCLUDED = _EXCLUDED.add(getattr(DispatchKey, _key))

_IS_VERBOSE = os.environ.get("HEDDLE_VERBOSE", "0") not in ("", "0")
_announced: set[str] = set()
_driver = driver()


def _announce(name: str) -> None:
    if not _announced:
        print(
            "heddle: operators that run on the host have its rounding and random numbers, not a GPU's", file=sys.stderr
        )
    if name not in _announced:
        _announced.add(name)
        print(f"heddle: {name} runs on the host", file=sys.stderr)


@contextlib.contextmanager
def _unrecorded() -> Iterator[None]:
    """torch.profiler is to see the operator once, and not what serves it."""
    torch._C._autograd._enable_record_function(False)
    try:
        yield
    finally:
        torch._C._autograd._enable_record_function(True)


class Operator(Schema):
    def __init__(self, qualified: str) -> None:
        super().__init__(qualified)
        self._compute = host_function(self)
        if _IS_VERBOSE:
            _announce(self.name)

    def __call__(self, call: Call) -> Any:
        with torch._C.DisableTorchFunction(), torch._C._ForceDispatchKeyGuard(_INCLUDED, _EXCLUDED):
            if not torch.autograd.profiler._is_profiler_enabled:
                return self._serve(call)
            with _unrecorded():
                return self._serve(call)

    def _serve(self, call: Call) -> Any:
        bridge = Bridge()
        on_host = self._lower(bridge, call)
        if bridge.is_mixed:
            self.check_devices(call, bridge.device)
        is_now = memory.await_stream(bridge.device)
        if not is_now:
            return self._capture(call, bridge.device)
        memory.borrow_from(bridge.device)
        try:
            result = self._run(bridge, call, on_host, generators.draw)
        finally:
            memory.borrow_from(-1)
        if _driver.tool or _driver.is_on_gpu_clock:
            telling.launch(self, call, result, bridge.device)
            if self._waits_for_device(call):
                torch.cuda.current_stream(bridge.device).synchronize()
        return result

    def _lower(self, bridge: Bridge, call: Call) -> Call:
        args = [bridge.down(value) for value in call.args]
        self.restore_scalars(args)
        return Call(args, {name: bridge.down(value) for name, value in call.kwargs.items()})

    def _run(self, bridge: Bridge, call: Call, on_host: Call, draw: generators.Draw) -> Any:
        if not self.written:
            return bridge.up(self._compute(on_host, bridge.device, draw))
        outputs = self.outputs(call)
        try:
            result = self._compute(on_host, bridge.device, draw)
        except RuntimeError as error:
            if "not resizable" not in str(error):
                raise
            bridge.start_over(copied=outputs)
            result = self._compute(self._lower(bridge, call), bridge.device, draw)
        for tensor in outputs:
            bridge.update(tensor)
        return bridge.up(result)

    def _waits_for_device(self, call: Call) -> bool:
        """On a GPU, whether the host must see data before the operator can return."""
        if self.family == "index":
            return any(index.dtype in (torch.bool, torch.uint8) for index in tensors_in(call.args[1]))
        return not self.tags.isdisjoint(("dynamic_output_shape", "data_dependent_output")) and (
            call.kwargs.get("output_size") is None
        )

    def _rehearse(self, call: Call, integers: int) -> Any:
        rehearsal = Rehearsal(integers)
        return self._run(rehearsal, call, self._lower(rehearsal, call), generators.pretend)

    def _capture(self, call: Call, device: int) -> Any:
        if self._waits_for_device(call):
            torch.cuda.current_stream(device).synchronize()  # It fails, as on a GPU.
        try:
            result = self._rehearse(call, integers=0)  # An index.
        except RuntimeError:
            result = self._rehearse(call, integers=1)  # A divisor.
        bridge = Bridge(keeps_values=True)
        on_host = self._lower(bridge, call)
        targets = [bridge.down(tensor) for tensor in tensors_in(result)]

        def replay() -> None:
            with torch._C.DisableTorchFunction(), torch._C._ForceDispatchKeyGuard(_INCLUDED, _EXCLUDED):
                values = tensors_in(self._compute(on_host, device, generators.draw))
                for target, value in zip(targets, values, strict=True):
                    if value is not target:
                        target.copy_(value)

        telling.launch(self, call, result, device, graphs.node(self.name, replay))
        return result
