"""The types that a GPU's kernels take and give, where the CPU's differ."""

import functools
import re
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ..schema import Call, Schema, tensors_in

_WIDER = {torch.half: torch.float, torch.bfloat16: torch.float, torch.complex32: torch.complex64}
_LACKS_TYPE = re.compile(r"(not implemented for '|Unsupported dtype |tensors of type: )(Half|BFloat16|ComplexHalf)")
# A GPU lacks the narrow types for these too.
_ONLY_WIDE = re.compile(
    r"_?linalg_(?!vector_norm|cross)|_?cholesky|lu_|geqrf|ormqr|triangular_solve|histc|bincount|_pdist|_cdist"
)
_PRODUCTS = {
    *("mm", "bmm", "addmm", "baddbmm", "addbmm", "addmv", "dot", "vdot", "_addmm_activation"),
    *("convolution", "_convolution", "convolution_backward"),
}
# Their statistics are float32. For each result, the argument whose type it has; None leaves it wide.
_NORMS = {
    "native_layer_norm": ("input", None, None),
    "native_layer_norm_backward": ("input", "weight", "bias"),
    "native_batch_norm": ("input", None, None),
    "_native_batch_norm_legit": ("input", None, None),
    "native_batch_norm_backward": ("input", "weight", "weight"),
}


def widened(tensor: Tensor) -> Tensor:
    return tensor.to(_WIDER.get(tensor.dtype, tensor.dtype))


def store(target: Tensor, values: Tensor) -> Tensor:
    if not target.is_nested and target.shape != values.shape:
        target.resize_(values.shape)
    return target.copy_(values)


@functools.cache
def _has_quick_products(dtype: torch.dtype) -> bool:
    """Without oneDNN's, the CPU's narrow products are a hundred times slower."""
    supported = {torch.bfloat16: "_is_mkldnn_bf16_supported", torch.half: "_is_mkldnn_fp16_supported"}.get(dtype)
    return bool(supported and torch.backends.mkldnn.is_available() and getattr(torch.ops.mkldnn, supported)())


def _in_float32(schema: Schema, compute: Callable[[Call], Any], call: Call, narrow: torch.dtype) -> Any:
    wide: dict[int, Tensor] = {}

    def widen(value: Any) -> Any:
        if isinstance(value, Tensor):
            return wide[id(value)] if id(value) in wide else wide.setdefault(id(value), widened(value))
        if isinstance(value, torch.dtype):
            return _WIDER.get(value, value)
        return [widen(each) for each in value] if isinstance(value, list) else value

    result = compute(Call(widen(call.args), {name: widen(value) for name, value in call.kwargs.items()}))
    given = schema.bound(call)
    changed = [*schema.outputs(call), *tensors_in([given.get("running_mean"), given.get("running_var")])]
    stored = {id(wide[id(each)]): each if wide[id(each)] is each else store(each, wide[id(each)]) for each in changed}
    real = given.get("dtype") or narrow
    real = real.to_real() if real in _WIDER or real.is_complex else real

    def narrowed(value: Any, dtype: torch.dtype = real) -> Any:
        if not isinstance(value, Tensor) or id(value) in stored:
            return stored.get(id(value), value)
        if value.dtype is torch.complex64 and dtype is torch.half:
            return value.to(torch.complex32)
        return value.to(dtype) if value.dtype is torch.float else value

    if schema.family in _NORMS:
        models = [given.get(name) if name else None for name in _NORMS[schema.family]]
        return tuple(
            narrowed(each, torch.float if like is None else like.dtype)
            for each, like in zip(result, models, strict=True)
        )
    return type(result)(map(narrowed, result)) if type(result) in (tuple, list) else narrowed(result)


def _narrow_type(call: Call) -> torch.dtype | None:
    types = (tensor.dtype for tensor in tensors_in([call.args, list(call.kwargs.values())]))
    return next((dtype for dtype in types if dtype in _WIDER), None)


def _product(schema: Schema, compute: Callable[[Call], Any], call: Call) -> Any:
    dtype = call.args[1].dtype
    if dtype is torch.float:
        return compute(call)
    if not (dtype.is_floating_point or dtype.is_complex) and call.args[1].numel() != 0:
        name = call.args[1].type().split(".")[-1].removesuffix("Tensor")
        raise NotImplementedError(f"\"{schema.family}_cuda\" not implemented for '{name}'")
    # With two types, the CPU's kernel gives the error that a GPU's would.
    is_uniform = all(tensor.dtype is dtype for tensor in tensors_in(call.args))
    is_sparse = any(tensor.layout is not torch.strided for tensor in tensors_in(call.args))
    is_slow = dtype in _WIDER and is_uniform and (is_sparse or not _has_quick_products(dtype))
    return _in_float32(schema, compute, call, dtype) if is_slow else compute(call)


def as_on_gpu(schema: Schema, compute: Callable[[Call], Any]) -> Callable[[Call], Any]:
    if schema.family in _PRODUCTS:
        return functools.partial(_product, schema, compute)
    if _ONLY_WIDE.match(schema.family):
        return compute

    def compute_any(call: Call) -> Any:
        if schema.family in _NORMS and (narrow := _narrow_type(call)) and not call.args[0].is_nested:
            return _in_float32(schema, compute, call, narrow)
        try:
            return compute(call)
        except RuntimeError as error:
            narrow = _narrow_type(call)
            if narrow is None or not _LACKS_TYPE.search(str(error)):
                raise
        return _in_float32(schema, compute, call, narrow)

    return compute_any
