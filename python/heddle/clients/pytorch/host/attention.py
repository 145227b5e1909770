"""The back ends of attention: flash, memory-efficient and cuDNN's. The parameters have PyTorch's names, and the results
have the shapes and strides of a GPU's, which torch.compile counts on."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Generator, Tensor

from .softmax_attention import Attention

# The memory-efficient kernel pads its rows.
_SUMS_ALIGNMENT = 32
_BIAS_ALIGNMENT = 16
_CAUSAL_FROM_END = 2


def _seed_of(generator: Generator | None) -> int:
    return 0 if generator is None else generator.initial_seed()


def _laid_out_as(model: Tensor, values: Tensor) -> Tensor:
    if model.shape == values.shape:
        return torch.empty_like(model).copy_(values)
    order = sorted(range(model.dim()), key=lambda axis: model.stride(axis) or float("inf"), reverse=True)
    return torch.empty_permuted(values.shape, order, dtype=model.dtype).copy_(values)


def _padded(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def _sequences(
    attention: Attention, query_starts: Tensor | None, key_starts: Tensor | None
) -> Iterator[tuple[Attention, slice, slice]]:
    """The positions of each sequence, where several lie end to end."""
    if query_starts is None or key_starts is None:
        yield attention, slice(None), slice(None)
        return
    bounds = zip(itertools.pairwise(query_starts.tolist()), itertools.pairwise(key_starts.tolist()), strict=True)
    for number, (rows, columns) in enumerate(bounds):
        yield dataclasses.replace(attention, seed=attention.seed + number), slice(*rows), slice(*columns)


def _heads_first(*tensors: Tensor) -> list[Tensor]:
    return [(each if each.dim() == 4 else each.unsqueeze(0)).transpose(1, 2) for each in tensors]


def _forward(attention: Attention, inputs: list[Tensor], *starts: Tensor | None) -> tuple[Tensor, Tensor]:
    """For inputs, and a result, whose positions come before their heads."""
    query, key, value = _heads_first(*inputs)
    result = query.new_zeros(*query.shape[:3], value.shape[3])
    sums = torch.zeros(query.shape[:3])
    for one, rows, columns in _sequences(attention, *starts):
        result[:, :, rows], sums[:, :, rows] = one.forward(query[:, :, rows], key[:, :, columns], value[:, :, columns])
    result = result.transpose(1, 2)
    return (result, sums) if inputs[0].dim() == 4 else (result[0], sums[0])


def _backward(
    attention: Attention,
    incoming: Tensor,
    result: Tensor,
    inputs: list[Tensor],
    sums: Tensor,
    *starts: Tensor | None,
    wants_bias: bool = False,
) -> tuple[Tensor | None, ...]:
    gradients, to_bias = [torch.zeros_like(each) for each in inputs], None
    incoming, result, query, key, value, to_query, to_key, to_value = _heads_first(
        incoming, result, *inputs, *gradients
    )
    for one, rows, columns in _sequences(attention, *starts):
        given = incoming[:, :, rows], result[:, :, rows], query[:, :, rows], key[:, :, columns], value[:, :, columns]
        found = one.backward(*given, sums.view(query.shape[:3])[:, :, rows], wants_bias)
        to_query[:, :, rows], to_key[:, :, columns], to_value[:, :, columns], to_bias = found
    return *gradients, to_bias


def _flash(
    scale: float | None, dropout: float, seed: int, is_causal: bool, left: int | None, right: int | None
) -> Attention:
    left, right = (None if limit is None or limit < 0 else limit for limit in (left, right))
    return Attention(scale, None, dropout, seed, left, 0 if is_causal else right, aligns_ends=True)


def _flash_forward(
    query: Tensor, key: Tensor, value: Tensor, cum_seq_q: Tensor | None, cum_seq_k: Tensor | None, max_q: int,
    max_k: int, dropout_p: float, is_causal: bool, return_debug_mask: bool, scale: float | None,
    window_size_left: int | None, window_size_right: int | None, generator: Generator | None,
) -> tuple[Tensor, ...]:  # fmt: skip
    if return_debug_mask:
        raise NotImplementedError("flash attention's debug mask is not supported on heddle's CPU device")
    if query.dtype not in (torch.half, torch.bfloat16):
        raise RuntimeError("FlashAttention only support fp16 and bf16 data type")
    attention = _flash(scale, dropout_p, _seed_of(generator), is_causal, window_size_left, window_size_right)
    result, sums = _forward(attention, [query, key, value], cum_seq_q, cum_seq_k)
    state = torch.tensor([attention.seed, 0]).view(torch.uint64)
    return _laid_out_as(query, result), sums, state, state[1].clone(), query.new_empty(0)


def _flash_backward(
    grad_out: Tensor, query: Tensor, key: Tensor, value: Tensor, out: Tensor, logsumexp: Tensor,
    cum_seq_q: Tensor | None, cum_seq_k: Tensor | None, max_q: int, max_k: int, dropout_p: float, is_causal: bool,
    rng_state: Tensor, unused: Tensor, scale: float | None, window_size_left: int | None, window_size_right: int | None,
) -> Any:  # fmt: skip
    seed = int(rng_state.view(torch.long).flatten()[0]) if dropout_p else 0
    attention = _flash(scale, dropout_p, seed, is_causal, window_size_left, window_size_right)
    return _backward(attention, grad_out, out, [query, key, value], logsumexp.contiguous(), cum_seq_q, cum_seq_k)[:3]


def _efficient(
    scale: float | None, bias: Tensor | None, dropout: float, seed: int, mask: int, window: int | None
) -> Attention:
    return Attention(
        scale, bias, dropout, seed, window - 1 if window else None, 0 if mask else None, mask == _CAUSAL_FROM_END
    )


def _efficient_forward(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, cu_seqlens_q: Tensor | None,
    cu_seqlens_k: Tensor | None, max_seqlen_q: int | None, max_seqlen_k: int | None, dropout_p: float,
    custom_mask_type: int, compute_log_sumexp: bool, scale: float | None, window_size: int | None,
    generator: Generator | None,
) -> tuple[Any, ...]:  # fmt: skip
    attention = _efficient(scale, bias, dropout_p, _seed_of(generator), custom_mask_type, window_size)
    result, sums = _forward(attention, [query, key, value], cu_seqlens_q, cu_seqlens_k)
    longest = query.shape[1] if cu_seqlens_q is None else max_seqlen_q or 0
    pieces = [sums[:, :, rows] for _, rows, _ in _sequences(attention, cu_seqlens_q, cu_seqlens_k)]
    width = _padded(longest, _SUMS_ALIGNMENT)
    sums = torch.cat([torch.nn.functional.pad(each, (0, width - each.shape[2]), value=torch.inf) for each in pieces])
    sums = sums if compute_log_sumexp else sums.new_empty(*sums.shape[:2], 0)
    longest_key = key.shape[1] if cu_seqlens_q is None or max_seqlen_k is None else max_seqlen_k
    return result.contiguous(), sums, torch.tensor(attention.seed), torch.tensor(0), longest, longest_key


def _efficient_backward(
    grad_out_: Tensor, query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, out: Tensor,
    cu_seqlens_q: Tensor | None, cu_seqlens_k: Tensor | None, max_seqlen_q: int, max_seqlen_k: int, logsumexp: Tensor,
    dropout_p: float, philox_seed: Tensor, philox_offset: Tensor, custom_mask_type: int, bias_requires_grad: bool,
    scale: float | None, window_size: int | None, num_splits_key: int | None = None,
) -> tuple[Tensor | None, ...]:  # fmt: skip
    attention = _efficient(scale, bias, dropout_p, int(philox_seed) if dropout_p else 0, custom_mask_type, window_size)
    sums = logsumexp[:, :, : query.shape[1]].contiguous()
    if cu_seqlens_q is not None:
        sums = torch.cat(
            [each[:, :length] for each, length in zip(logsumexp, cu_seqlens_q.diff().tolist(), strict=True)], 1
        )
    wants_bias = bias is not None and bias_requires_grad
    *gradients, to_bias = _backward(
        attention, grad_out_, out, [query, key, value], sums, cu_seqlens_q, cu_seqlens_k, wants_bias=wants_bias
    )
    if bias is None or to_bias is None:
        return *gradients, None
    room = bias.new_zeros(*bias.shape[:-1], _padded(bias.shape[-1], _BIAS_ALIGNMENT))
    return *gradients, room[..., : bias.shape[-1]].copy_(to_bias.sum_to_size(bias.shape))


def _swapped(*tensors: Any) -> list[Any]:
    return [each.transpose(1, 2) for each in tensors]


def _product_flash(
    query: Tensor, key: Tensor, value: Tensor, dropout_p: float, is_causal: bool, return_debug_mask: bool,
    scale: float | None, generator: Generator | None,
) -> tuple[Any, ...]:  # fmt: skip
    lengths = query.shape[2], key.shape[2]
    options = *lengths, dropout_p, is_causal, return_debug_mask, scale, None, None, generator
    query, key, value = _swapped(query, key, value)
    result, sums, *rest = _flash_forward(query, key, value, None, None, *options)
    return result.transpose(1, 2), sums, None, None, *lengths, *rest


def _product_flash_backward(
    grad_out: Tensor, query: Tensor, key: Tensor, value: Tensor, out: Tensor, logsumexp: Tensor,
    cum_seq_q: Tensor | None, cum_seq_k: Tensor | None, max_q: int, max_k: int, dropout_p: float, is_causal: bool,
    philox_seed: Tensor, philox_offset: Tensor, scale: float | None,
) -> tuple[Tensor, ...]:  # fmt: skip
    grad_out, query, key, value, out = _swapped(grad_out, query, key, value, out)
    options = max_q, max_k, dropout_p, is_causal, philox_seed, philox_offset, scale, None, None
    return tuple(_swapped(*_flash_backward(grad_out, query, key, value, out, logsumexp, None, None, *options)))


def _product_efficient(
    query: Tensor, key: Tensor, value: Tensor, attn_bias: Tensor | None, compute_log_sumexp: bool, dropout_p: float,
    is_causal: bool, scale: float | None, generator: Generator | None,
) -> tuple[Tensor, ...]:  # fmt: skip
    query, key, value = _swapped(query, key, value)
    options = dropout_p, int(is_causal), compute_log_sumexp, scale, None, generator
    result, *rest = _efficient_forward(query, key, value, attn_bias, None, None, None, None, *options)
    return result.transpose(1, 2), *rest[:3]


def _product_efficient_backward(
    grad_out_: Tensor, query: Tensor, key: Tensor, value: Tensor, attn_bias: Tensor | None, out: Tensor,
    logsumexp: Tensor, philox_seed: Tensor, philox_offset: Tensor, dropout_p: float, grad_input_mask: list[bool],
    is_causal: bool, scale: float | None,
) -> tuple[Tensor | None, ...]:  # fmt: skip
    grad_out_, query, key, value, out = _swapped(grad_out_, query, key, value, out)
    options = logsumexp, dropout_p, philox_seed, philox_offset, int(is_causal), grad_input_mask[3], scale, None
    *gradients, to_bias = _efficient_backward(grad_out_, query, key, value, attn_bias, out, None, None, 0, 0, *options)
    return *_swapped(*(each.contiguous() for each in gradients if each is not None)), to_bias


def _product_cudnn(
    query: Tensor, key: Tensor, value: Tensor, attn_bias: Tensor | None, compute_log_sumexp: bool, dropout_p: float,
    is_causal: bool, scale: float | None, generator: Generator | None,
) -> tuple[Any, ...]:  # fmt: skip
    attention = Attention(scale, attn_bias, dropout_p, _seed_of(generator), ahead=0 if is_causal else None)
    result, sums = attention.forward(query, key, value)
    state = torch.tensor(attention.seed), torch.tensor(0)
    return _laid_out_as(query, result), sums.unsqueeze(3), None, None, query.shape[2], key.shape[2], *state, None


def _product_cudnn_backward(
    grad_out: Tensor, query: Tensor, key: Tensor, value: Tensor, out: Tensor, logsumexp: Tensor, philox_seed: Tensor,
    philox_offset: Tensor, attn_bias: Tensor | None, cum_seq_q: Tensor | None, cum_seq_k: Tensor | None, max_q: int,
    max_k: int, dropout_p: float, is_causal: bool, scale: float | None,
) -> tuple[Tensor, ...]:  # fmt: skip
    attention = Attention(
        scale, attn_bias, dropout_p, int(philox_seed) if dropout_p else 0, ahead=0 if is_causal else None
    )
    gradients = attention.backward(grad_out, out, query, key, value, logsumexp.view(query.shape[:3]))
    return tuple(map(_laid_out_as, (query, key, value), gradients[:3]))


SUBSTITUTES: dict[str, Callable[..., Any]] = {
    "_flash_attention_forward": _flash_forward,
    "_flash_attention_backward": _flash_backward,
    "_efficient_attention_forward": _efficient_forward,
    "_efficient_attention_backward": _efficient_backward,
    "_scaled_dot_product_flash_attention": _product_flash,
    "_scaled_dot_product_flash_attention_backward": _product_flash_backward,
    "_scaled_dot_product_efficient_attention": _product_efficient,
    "_scaled_dot_product_efficient_attention_backward": _product_efficient_backward,
    "_scaled_dot_product_cudnn_attention": _product_cudnn,
    "_scaled_dot_product_cudnn_attention_backward": _product_cudnn_backward,
}
