"""Parts of layers for which only GPUs have a kernel. The parameters have PyTorch's names."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .precision import widened

aten = torch.ops.aten


def _softmax_with(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def softmax(self: Tensor, dim: int, half_to_float: bool) -> Tensor:
        return function(self.float() if half_to_float else self, dim, False)

    return softmax


def _softmax_backward_with(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def backward(grad_output: Tensor, output: Tensor, dim: int, input_dtype: torch.dtype) -> Tensor:
        return function(grad_output, output, dim, grad_output.dtype).to(input_dtype)

    return backward


def _masked_scale(self: Tensor, mask: Tensor, scale: float) -> Tensor:
    return torch.mul(self, mask).mul_(scale)


def _dropout(input: Tensor, p: float, train: bool | None, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    if train is False:
        return input.clone(), torch.ones_like(input, dtype=torch.bool)
    mask = torch.empty_like(input, dtype=torch.bool).bernoulli_(1 - p, generator=generator)
    return _masked_scale(input, mask, 1 / (1 - p) if p < 1 else 0), mask


def _fused_dropout(self: Tensor, p: float, generator: torch.Generator) -> tuple[Tensor, Tensor]:
    output, mask = _dropout(self, 1 - p, True, generator)
    return output, mask.to(torch.uint8)


def _gates(gates: Tensor, bias: Tensor | None) -> Tensor:
    return widened(gates) if bias is None else widened(gates) + bias


def _lstm_cell(
    input_gates: Tensor, hidden_gates: Tensor, cx: Tensor, input_bias: Tensor | None, hidden_bias: Tensor | None
) -> tuple[Tensor, ...]:
    admit, forget, cell, emit = (_gates(input_gates, input_bias) + _gates(hidden_gates, hidden_bias)).chunk(4, 1)
    admit, forget, cell, emit = opened = admit.sigmoid(), forget.sigmoid(), cell.tanh(), emit.sigmoid()
    cy = forget * cx + admit * cell
    return tuple(each.to(input_gates.dtype) for each in (emit * cy.tanh(), cy, torch.cat(opened, 1)))


def _lstm_cell_backward(
    grad_hy: Tensor | None, grad_cy: Tensor | None, cx: Tensor, cy: Tensor, workspace: Tensor, has_bias: bool
) -> tuple[Tensor | None, ...]:
    if grad_hy is None and grad_cy is None:
        return None, None, None
    admit, forget, cell, emit = widened(workspace).chunk(4, 1)
    squashed = widened(cy).tanh()
    to_hidden = torch.zeros_like(squashed) if grad_hy is None else widened(grad_hy)
    to_cell = to_hidden * emit * (1 - squashed**2) + (0 if grad_cy is None else grad_cy)
    parts = (
        to_cell * cell * admit * (1 - admit),
        to_cell * cx * forget * (1 - forget),
        to_cell * admit * (1 - cell**2),
        to_hidden * squashed * emit * (1 - emit),
    )
    to_gates = torch.cat(parts, 1).to(workspace.dtype)
    return to_gates, (to_cell * forget).to(cx.dtype), to_gates.sum(0) if has_bias else None


def _gru_cell(
    input_gates: Tensor, hidden_gates: Tensor, hx: Tensor, input_bias: Tensor | None, hidden_bias: Tensor | None
) -> tuple[Tensor, ...]:
    inputs, hiddens = _gates(input_gates, input_bias).chunk(3, 1), _gates(hidden_gates, hidden_bias).chunk(3, 1)
    reset, keep = (inputs[0] + hiddens[0]).sigmoid(), (inputs[1] + hiddens[1]).sigmoid()
    new = (inputs[2] + reset * hiddens[2]).tanh()
    workspace = torch.cat([reset, keep, new, widened(hx), hiddens[2]], 1)
    return (new + keep * (hx - new)).to(input_gates.dtype), workspace.to(input_gates.dtype)


def _gru_cell_backward(grad_hy: Tensor, workspace: Tensor, has_bias: bool) -> tuple[Tensor | None, ...]:
    reset, keep, new, hx, hidden = widened(workspace).chunk(5, 1)
    to_new = grad_hy * (1 - keep) * (1 - new**2)
    both = [to_new * hidden * reset * (1 - reset), grad_hy * (hx - new) * keep * (1 - keep)]
    to_gates = [torch.cat([*both, last], 1).to(workspace.dtype) for last in (to_new, to_new * reset)]
    return *to_gates, (grad_hy * keep).to(workspace.dtype), *(each.sum(0) if has_bias else None for each in to_gates)


def _rms_norm(
    input: Tensor, normalized_shape: list[int], weight: Tensor | None, eps: float | None
) -> tuple[Tensor, Tensor]:
    wide, axes = widened(input), list(range(-len(normalized_shape), 0))
    if list(input.shape[axes[0] :]) != normalized_shape:
        raise RuntimeError(f"Given normalized_shape={normalized_shape}, got input of size {list(input.shape)}")
    scale = (wide.square().mean(axes, keepdim=True) + (torch.finfo(wide.dtype).eps if eps is None else eps)).rsqrt()
    return (wide * scale if weight is None else wide * scale * weight).to(input.dtype).contiguous(), scale.contiguous()


def _rms_norm_backward(
    grad_out: Tensor,
    input: Tensor,
    normalized_shape: list[int],
    rstd: Tensor,
    weight: Tensor | None,
    output_mask: list[bool],
) -> tuple[Tensor | None, Tensor | None]:
    axes = list(range(-len(normalized_shape), 0))
    normal, incoming = widened(input) * rstd, widened(grad_out)
    scaled = incoming if weight is None else incoming * weight
    to_input = (rstd * (scaled - normal * (scaled * normal).mean(axes, keepdim=True))).to(input.dtype).contiguous()
    to_weight = None if weight is None else (incoming * normal).reshape(-1, *normalized_shape).sum(0).to(weight.dtype)
    return to_input if output_mask[0] else None, to_weight if output_mask[1] else None


def _cudnn_batch_norm(
    input: Tensor, weight: Tensor, bias: Tensor | None, running_mean: Tensor | None, running_var: Tensor | None,
    training: bool, exponential_average_factor: float, epsilon: float,
) -> tuple[Tensor, ...]:  # fmt: skip
    statistics = running_mean, running_var, training, exponential_average_factor, epsilon
    return *aten.native_batch_norm(input, weight, bias, *statistics), input.new_empty(0, dtype=torch.uint8)


def _cudnn_batch_norm_backward(
    input: Tensor, grad_output: Tensor, weight: Tensor, running_mean: Tensor | None, running_var: Tensor | None,
    save_mean: Tensor, save_var: Tensor, epsilon: float, reserveSpace: Tensor,  # noqa: N803
) -> Any:  # fmt: skip
    statistics = running_mean, running_var, save_mean, save_var, True, epsilon
    return aten.native_batch_norm_backward(grad_output, input, weight, *statistics, [True] * 3)


def _cudnn_grid_sampler(self: Tensor, grid: Tensor) -> Any:
    return aten.grid_sampler_2d(widened(self), widened(grid), 0, 0, True).to(self.dtype)


def _cudnn_grid_sampler_backward(self: Tensor, grid: Tensor, grad_output: Tensor) -> tuple[Tensor, ...]:
    gradients = aten.grid_sampler_2d_backward(*map(widened, (grad_output, self, grid)), 0, 0, True, [True] * 2)
    return tuple(each.to(self.dtype) for each in gradients)


SUBSTITUTES: dict[str, Callable[..., Any]] = {
    "_softmax": _softmax_with(aten._softmax.default),
    "_log_softmax": _softmax_with(aten._log_softmax.default),
    "_softmax_backward_data": _softmax_backward_with(aten._softmax_backward_data.default),
    "_log_softmax_backward_data": _softmax_backward_with(aten._log_softmax_backward_data.default),
    "native_dropout": _dropout,
    "_fused_dropout": _fused_dropout,
    "_masked_scale": _masked_scale,
    "_thnn_fused_lstm_cell": _lstm_cell,
    "_thnn_fused_lstm_cell_backward_impl": _lstm_cell_backward,
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_gru_cell_backward": _gru_cell_backward,
    "_fused_rms_norm": _rms_norm,
    "_fused_rms_norm_backward": _rms_norm_backward,
    "cudnn_batch_norm": _cudnn_batch_norm,
    "cudnn_batch_norm_backward": _cudnn_batch_norm_backward,
    "cudnn_grid_sampler": _cudnn_grid_sampler,
    "cudnn_grid_sampler_backward": _cudnn_grid_sampler_backward,
}
