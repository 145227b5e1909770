"""Tells the tools what an operator reads, writes and computes."""

import ctypes
import math
from collections.abc import Iterator
from typing import Any

from torch import Tensor

from ...driver import HostOperator, Operand, RunOperator, driver, extension
from . import memory
from .bridge import parts_of
from .schema import Call, Schema, tensors_in

_READ, _WRITE = 1, 2

# In place, these write their first argument without reading it.
_OVERWRITING = {
    *("fill", "zero", "copy", "_foreach_zero", "_foreach_copy", "bernoulli", "cauchy", "exponential", "geometric"),
    *("log_normal", "normal", "random", "uniform"),
}
# The result of these, and of pointwise operators, depends on each element of each input. Others may only move or skip
# an unwritten element, which programs do on purpose.
_USING_ALL = {
    *("all", "amax", "amin", "aminmax", "any", "argmax", "argmin", "cumsum", "equal", "linalg_vector_norm", "max"),
    *("mean", "min", "norm", "prod", "sort", "std", "sum", "topk", "var", "var_mean", "_softmax", "_log_softmax"),
    *("dot", "mm", "bmm", "_scaled_mm", "convolution", "native_layer_norm", "_fused_rms_norm"),
}
_SKIPPING = {"where", "masked_fill", "clone", "nan_to_num"}
# The factors of each product.
_PRODUCTS = {
    **dict.fromkeys(("mm", "bmm", "_int_mm", "_scaled_mm", "_scaled_mm_v2"), ("self", "mat2")),
    **dict.fromkeys(("addmm", "_addmm_activation"), ("mat1", "mat2")),
    **dict.fromkeys(("addbmm", "baddbmm"), ("batch1", "batch2")),
    "addmv": ("mat", "vec"),
    "dot": ("self", "tensor"),
}


def _arithmetic(schema: Schema, given: dict[str, Any], result: Any) -> float:
    """Two operations for each product that is added to a sum."""
    if schema.family in _PRODUCTS:
        left, right = (given[name] for name in _PRODUCTS[schema.family])
        if left.is_nested or right.is_nested:
            return 0
        return float(2 * parts_of(left)[-1].numel() * (right.shape[-1] if right.dim() > 1 else 1))
    if schema.family in ("convolution", "_convolution", "convolution_backward"):
        is_backward = "output_mask" in given
        output = given["grad_output"] if is_backward else result
        places = (given["input"] if given["transposed"] else output).numel()
        return float(
            2 * places * math.prod(given["weight"].shape[1:]) * (sum(given["output_mask"][:2]) if is_backward else 1)
        )
    if schema.family.startswith("_scaled_dot_product_"):
        query, key, value = given["query"], given["key"], given["value"]
        pairs = math.prod(query.shape[:-1]) * key.shape[-2] / (2 if given.get("is_causal") else 1)
        # Backward, the scores are made again, and each of the two products has two gradients.
        widths = (3, 2) if schema.family.endswith("backward") else (1, 1)
        return float(2 * pairs * (widths[0] * query.shape[-1] + widths[1] * value.shape[-1]))
    return 0


def _operand(name: str, tensor: Tensor, access: int, needs_values: bool = False) -> Operand:
    array = ctypes.c_size_t * tensor.dim()
    element = str(tensor.dtype).removeprefix("torch.").encode()
    layout = tensor.dim(), tensor.data_ptr(), array(*tensor.shape), array(*tensor.stride())
    return Operand(name.encode(), element, tensor.element_size(), access, needs_values, *layout)


def _operands(schema: Schema, given: dict[str, Any], result: Any) -> Iterator[Operand]:
    uses_all = schema.family in _USING_ALL or ("pointwise" in schema.tags and schema.family not in _SKIPPING)
    seen = set()
    for name, value in given.items():
        access = _READ
        if name in schema.written:
            access = _WRITE if name in schema.keywords or schema.family in _OVERWRITING else _READ | _WRITE
        needs_values = access != _WRITE and (uses_all or name in _PRODUCTS.get(schema.family, ()))
        for tensor in tensors_in(value):
            seen.add(id(tensor))
            parts = parts_of(tensor)
            # A sparse tensor that is changed may have new parts by now.
            is_tested = needs_values and (access == _READ or len(parts) == 1)
            yield from (_operand(name, part, access, is_tested) for part in parts if part.is_cuda)
    for tensor in tensors_in(result):
        if id(tensor) not in seen:
            yield from (_operand("result", part, _WRITE) for part in parts_of(tensor))


def launch(schema: Schema, call: Call, result: Any, device: int, run: Any = None) -> None:
    """Without `run`, the operator has just been computed."""
    given = schema.bound(call)
    operands = list(_operands(schema, given, result))
    listed = (Operand * len(operands))(*operands)
    request = HostOperator(
        schema.name.encode(), listed, len(listed), _arithmetic(schema, given, result), run or RunOperator()
    )
    driver().check(extension().launch_operator(device, memory.current_stream(device), request), schema.name)
