"""The steps of SyncBatchNorm, between which the ranks exchange their sums. The parameters have PyTorch's names."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .precision import widened


def _other_axes(input: Tensor) -> list[int]:
    return [0, *range(2, input.dim())]


def _spread(input: Tensor, of_channels: Tensor) -> Tensor:
    return of_channels.view(-1, *[1] * (input.dim() - 2))


def _statistics(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    variance, mean = torch.var_mean(widened(input), _other_axes(input), correction=0)
    return mean, (variance + eps).rsqrt()


def _gather_with_counts(
    input: Tensor, mean: Tensor, invstd: Tensor, running_mean: Tensor | None, running_var: Tensor | None,
    momentum: float, eps: float, counts: Tensor,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    total = counts.to(mean.dtype).sum()
    shares = counts.unsqueeze(1) / total
    overall = (shares * mean).sum(0)
    variance = (shares * (invstd**-2 - eps + (mean - overall) ** 2)).sum(0)
    for running, latest in (running_mean, overall), (running_var, variance * total / (total - 1)):
        if running is not None:
            running.lerp_(latest.to(running.dtype), momentum)
    return overall, (variance + eps).rsqrt()


def _gather(
    input: Tensor, mean: Tensor, invstd: Tensor, running_mean: Tensor | None, running_var: Tensor | None,
    momentum: float, eps: float, count: int,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    counts = mean.new_full(mean.shape[:1], count)
    return _gather_with_counts(input, mean, invstd, running_mean, running_var, momentum, eps, counts)


def _normalize(
    input: Tensor, weight: Tensor | None, bias: Tensor | None, mean: Tensor, invstd: Tensor, eps: float
) -> Tensor:
    output = (input - _spread(input, mean)) * _spread(input, invstd if weight is None else invstd * weight)
    return (output if bias is None else output + _spread(input, bias)).to(input.dtype)


def _backward_sums(
    grad_out: Tensor, input: Tensor, mean: Tensor, invstd: Tensor, weight: Tensor | None,
    input_g: bool, weight_g: bool, bias_g: bool,
) -> tuple[Tensor | None, ...]:  # fmt: skip
    plain = widened(grad_out).sum(_other_axes(input))
    weighted = (grad_out * (input - _spread(input, mean))).sum(_other_axes(input))
    dtype = mean.dtype if weight is None else weight.dtype
    sums = plain, weighted, (weighted * invstd).to(dtype), plain.to(dtype, copy=True)
    return tuple(
        each if wanted else None for each, wanted in zip(sums, (input_g, input_g, weight_g, bias_g), strict=True)
    )


def _backward(
    grad_out: Tensor, input: Tensor, mean: Tensor, invstd: Tensor, weight: Tensor | None,
    sum_dy: Tensor, sum_dy_xmu: Tensor, count: Tensor,
) -> Tensor:  # fmt: skip
    total = count.sum()
    along_input = (input - _spread(input, mean)) * _spread(input, invstd**2 * sum_dy_xmu / total)
    centred = grad_out - _spread(input, sum_dy / total) - along_input
    return (centred * _spread(input, invstd if weight is None else invstd * weight)).to(input.dtype)


SUBSTITUTES: dict[str, Callable[..., Any]] = {
    "batch_norm_stats": _statistics,
    "batch_norm_gather_stats": _gather,
    "batch_norm_gather_stats_with_counts": _gather_with_counts,
    "batch_norm_elemt": _normalize,
    "batch_norm_backward_reduce": _backward_sums,
    "batch_norm_backward_elemt": _backward,
}
