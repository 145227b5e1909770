"""Matrix products in types that only GPUs have a kernel for. The parameters have PyTorch's names."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .precision import widened

_ALIGNMENT = 16
_BLOCK = 128


def _product(self: Tensor, mat2: Tensor, out_dtype: torch.dtype) -> Tensor:
    return (widened(self) @ widened(mat2)).to(out_dtype)


def _added(self: Tensor, mat1: Tensor, mat2: Tensor, out_dtype: torch.dtype, beta: float, alpha: float) -> Tensor:
    add = torch.addmm if mat1.dim() == 2 else torch.baddbmm
    return add(widened(self), widened(mat1), widened(mat2), beta=beta, alpha=alpha).to(out_dtype)


def _added_batches(
    self: Tensor, batch1: Tensor, batch2: Tensor, out_dtype: torch.dtype, beta: float, alpha: float
) -> Tensor:
    return _added(self, batch1, batch2, out_dtype, beta, alpha)


def _scaled(matrix: Tensor, scale: Tensor, depth_axis: int) -> Tensor:
    """A scale is for the whole matrix, for each row or column, or for blocks of 128 along the sum."""
    if scale.dtype is not torch.float:
        raise NotImplementedError(
            f"aten::_scaled_mm with scales of {scale.dtype} is not supported on heddle's CPU device"
        )
    if scale.numel() == 1:
        return matrix.float() * scale.view(())
    if scale.dim() != 2:
        raise RuntimeError(
            f"Invalid scaling configuration: a scale of shape {list(scale.shape)} must have 2 dimensions"
        )
    for axis, (size, count) in enumerate(zip(matrix.shape, scale.shape, strict=True)):
        if count == -(-size // _BLOCK) > 1:
            scale = scale.repeat_interleave(_BLOCK, axis).narrow(axis, 0, size)
        elif not (count == (1 if axis == depth_axis else size) or (count == 1 and size <= _BLOCK)):
            raise RuntimeError(
                f"Invalid scaling configuration: {list(scale.shape)} for a matrix of {list(matrix.shape)}"
            )
    return matrix.float() * scale


def _check_float8(left: Tensor, right: Tensor) -> None:
    """What cuBLASLt needs."""
    rules = {
        "torch._scaled_mm is only supported on CUDA devices with compute capability >= 8.9":
            torch.cuda.get_device_capability() >= (8, 9),
        "Expected both matrices to be of a Float8 type": left.element_size() == right.element_size() == 1,
        "Multiplication of two Float8_e5m2 matrices is not supported": {left.dtype, right.dtype} != {torch.float8_e5m2},
        "Only multiplication of row-major and column-major matrices is supported by cuBLASLt":
            left.stride(-1) == 1 and right.stride(0) == 1,
        f"mat2 shape ({right.shape[0]}x{right.shape[-1]}) must be divisible by {_ALIGNMENT}":
            all(size % _ALIGNMENT == 0 for size in right.shape),
    }  # fmt: skip
    for complaint, holds in rules.items():
        if not holds:
            raise RuntimeError(complaint)


def _scaled_product(
    self: Tensor, mat2: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None,
    out_dtype: torch.dtype | None, use_fast_accum: bool, scale_result: Tensor | None = None,
) -> Tensor:  # fmt: skip
    _check_float8(self, mat2)
    result = _scaled(self, scale_a, 1) @ _scaled(mat2, scale_b, 0)
    result = result if bias is None else result + bias
    dtype = out_dtype or self.dtype
    if dtype.itemsize == 1:
        largest = torch.finfo(dtype).max
        result = (result if scale_result is None else result * scale_result).clamp(-largest, largest)
    return result.to(dtype)


def _scaled_product_by_recipe(
    self: Tensor, mat2: Tensor, scale_a: list[Tensor], recipe_a: list[int], swizzle_a: list[int],
    scale_b: list[Tensor], recipe_b: list[int], swizzle_b: list[int], bias: Tensor | None,
    out_dtype: torch.dtype | None, use_fast_accum: bool,
) -> Tensor:  # fmt: skip
    tensor_wise, row_wise = 0, 1
    if not {*recipe_a, *recipe_b} <= {tensor_wise, row_wise} or any(swizzle_a + swizzle_b):
        raise NotImplementedError("aten::_scaled_mm_v2 with scales for blocks is not supported on heddle's CPU device")
    return _scaled_product(self, mat2, scale_a[0], scale_b[0], bias, out_dtype, use_fast_accum)


SUBSTITUTES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("mm.dtype", "mm.dtype_out", "bmm.dtype", "bmm.dtype_out"), _product),
    **dict.fromkeys(("addmm.dtype", "addmm.dtype_out"), _added),
    **dict.fromkeys(("baddbmm.dtype", "baddbmm.dtype_out"), _added_batches),
    "_scaled_mm": _scaled_product,
    "_scaled_mm_v2": _scaled_product_by_recipe,
}
