"""What computes an operator on CPU tensors: PyTorch's own kernel, or a substitute where a GPU's can do more."""

import inspect
from collections.abc import Callable
from typing import Any

import torch

from ..generators import Draw
from ..schema import Call, Schema
from . import attention, layers, precision, products, synced_norm

_SUBSTITUTES: dict[str, Callable[..., Any]] = (
    attention.SUBSTITUTES | layers.SUBSTITUTES | products.SUBSTITUTES | synced_norm.SUBSTITUTES
)
_CPU_KEYS = ("CPU", "SparseCPU", "SparseCsrCPU", "NestedTensorCPU", "CompositeExplicitAutograd")

HostFunction = Callable[[Call, int, Draw], Any]
"""It takes the arguments, the device's number, and the source of random numbers."""


def _substituted(schema: Schema, substitute: Callable[..., Any]) -> Callable[[Call], Any]:
    """A substitute's parameters have the schema's names. Its results go to the arguments that stand for outputs."""
    known = set(inspect.signature(substitute).parameters)
    outputs = [name for name in schema.written if name in schema.keywords and name not in known]

    def call_substitute(call: Call) -> Any:
        given = schema.defaults | schema.bound(call)
        for name in given.keys() - known - set(outputs):
            if name not in schema.defaults or given[name] is not schema.defaults[name]:
                raise NotImplementedError(f"{schema.name} with `{name}` is not supported on heddle's CPU device")
        result = substitute(**{name: value for name, value in given.items() if name in known})
        if not outputs:
            return result
        values = result if isinstance(result, tuple) else (result,)
        filled = tuple(precision.store(given[name], value) for name, value in zip(outputs, values, strict=True))
        return filled if isinstance(result, tuple) else filled[0]

    return call_substitute


def host_function(schema: Schema) -> HostFunction:
    short = schema.qualified.partition("::")[2]
    substitute = _SUBSTITUTES.get(short) or _SUBSTITUTES.get(schema.name.partition("::")[2])
    kernel = schema.overload._op
    if substitute is not None:
        compute = _substituted(schema, substitute)
    elif any(torch._C._dispatch_has_kernel_for_dispatch_key(schema.qualified, key) for key in _CPU_KEYS):
        compute = precision.as_on_gpu(schema, lambda call: kernel(*call.args, **call.kwargs))
    else:
        raise NotImplementedError(
            f"{schema.qualified} is not supported on heddle's CPU device: PyTorch has no CPU kernel for it"
        )
    if "generator" not in (inspect.signature(substitute).parameters if substitute is not None else schema.names):
        return lambda call, device, draw: compute(call)
    at = schema.names.index("generator") if "generator" in schema.names else len(schema.names)

    def compute_at_random(call: Call, device: int, draw: Draw) -> Any:
        if at < len(call.args):
            return compute(Call([*call.args[:at], draw(call.args[at], device), *call.args[at + 1 :]], call.kwargs))
        is_certain = schema.bound(call).get("dropout_p", schema.defaults.get("dropout_p")) == 0
        return compute(
            Call(
                call.args,
                call.kwargs | {"generator": None if is_certain else draw(call.kwargs.get("generator"), device)},
            )
        )

    return compute_at_random
