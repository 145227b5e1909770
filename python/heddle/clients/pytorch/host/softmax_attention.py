"""Attention on the CPU, for tensors of batch, head, position and feature. Each back end of a GPU is a form of it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

from .. import generators
from .precision import widened

# The scores of this many pairs exist at a time, so that memory grows with the sequence and not with its square.
_MOST_SCORES = 1 << 22


@dataclass(frozen=True)
class Attention:
    scale: float | None = None
    bias: Tensor | None = None
    dropout: float = 0
    seed: int = 0
    behind: int | None = None
    """How far a query sees to either side of its own position. None is no limit."""
    ahead: int | None = None
    aligns_ends: bool = False
    """Whether the last query has the last key's position. Otherwise the first has the first's."""

    def forward(self, query: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        """The result, and the logarithm of each row's sum."""
        query, key, value = _matched(query, key, value)
        result, sums = query.new_empty(*query.shape[:3], value.shape[3]), query.new_empty(query.shape[:3])
        for rows, scores, kept in self._scores(query, key):
            sums[:, :, rows] = scores.logsumexp(3)
            weights = _weights(scores, sums[:, :, rows])
            result[:, :, rows] = (weights if kept is None else weights * kept) @ value
        return result, sums

    def backward(
        self,
        incoming: Tensor,
        result: Tensor,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        sums: Tensor,
        wants_bias: bool = False,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
        """The gradients of the query, the key, the value and the bias. The result and sums may be over more keys."""
        heads = key.shape[1], value.shape[1]
        query, key, value = _matched(query, key, value)
        to_query, to_key, to_value = (each.new_zeros(each.shape) for each in (query, key, value))
        to_bias = query.new_empty(*query.shape[:3], key.shape[2]) if wants_bias else None
        for rows, scores, kept in self._scores(query, key):
            weights, to_result = _weights(scores, sums[:, :, rows]), widened(incoming[:, :, rows])
            to_value += (weights if kept is None else weights * kept).mT @ to_result
            to_weights = to_result @ value.mT if kept is None else to_result @ value.mT * kept
            to_scores = weights * (to_weights - (to_result * result[:, :, rows]).sum(3, keepdim=True))
            to_query[:, :, rows] = to_scores @ key * self._scale(query)
            to_key += to_scores.mT @ query[:, :, rows] * self._scale(query)
            if to_bias is not None:
                to_bias[:, :, rows] = to_scores
        to_key, to_value = (
            each.unflatten(1, (count, -1)).sum(2) for each, count in zip((to_key, to_value), heads, strict=True)
        )
        return to_query, to_key, to_value, to_bias

    def _scale(self, query: Tensor) -> float:
        return 1 / math.sqrt(query.shape[3]) if self.scale is None else self.scale

    def _scores(self, query: Tensor, key: Tensor) -> Iterator[tuple[slice, Tensor, Tensor | None]]:
        """For some rows at a time, with the factor that dropout gives each."""
        (batches, heads, queries, _), keys = query.shape, key.shape[2]
        generator = generators.seeded(self.seed)
        step = max(1, _MOST_SCORES // max(1, batches * heads * keys))
        for first in range(0, queries, step):
            rows = slice(first, min(first + step, queries))
            scores = (query[:, :, rows] * self._scale(query)) @ key.mT
            if self.bias is not None:
                scores += self.bias.expand(batches, heads, queries, keys)[:, :, rows]
            own = torch.arange(rows.start, rows.stop).unsqueeze(1) + (keys - queries if self.aligns_ends else 0)
            if self.ahead is not None:
                scores.masked_fill_(torch.arange(keys) > own + self.ahead, -math.inf)
            if self.behind is not None:
                scores.masked_fill_(torch.arange(keys) < own - self.behind, -math.inf)
            kept = torch.empty_like(scores).bernoulli_(1 - self.dropout, generator=generator) if self.dropout else None
            yield rows, scores, kept if kept is None or self.dropout == 1 else kept.div_(1 - self.dropout)


def _matched(query: Tensor, key: Tensor, value: Tensor) -> tuple[Tensor, ...]:
    """Several heads of queries may share one of keys and values."""
    heads = query.shape[1]
    return tuple(
        widened(each if each.shape[1] == heads else each.repeat_interleave(heads // each.shape[1], 1))
        for each in (query, key, value)
    )


def _weights(scores: Tensor, sums: Tensor) -> Tensor:
    """A query that sees no key gets zeros."""
    return scores.sub_(sums.nan_to_num(math.nan, math.inf, 0).unsqueeze(3)).exp_()
