"""Recurrent layers, which call cuDNN without going through an operator. Here they run cell by cell, as without it."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch

_turn = threading.RLock()

KERNELS: dict[str, Callable[..., Any]] = {
    "aten::_cudnn_rnn_flatten_weight": lambda weights, *_: weights[0].new_empty(0),
    "aten::_use_cudnn_ctc_loss": lambda *_: False,
    "aten::_use_cudnn_ctc_loss.Tensor": lambda *_: False,
}


def _without_cudnn(layer: str, variant: str) -> Callable[..., Any]:
    def run(*args: Any) -> Any:
        overload = getattr(getattr(torch.ops.aten, layer), variant)
        with _turn:  # The switch is the process's.
            was_enabled = torch._C._get_cudnn_enabled()
            torch._C._set_cudnn_enabled(False)
            try:
                return overload._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args)
            finally:
                torch._C._set_cudnn_enabled(was_enabled)

    return run


def registrations() -> Iterator[tuple[str, str, Callable[..., Any]]]:
    for name, kernel in KERNELS.items():
        yield name, "CUDA", kernel
    for layer in "lstm", "gru", "rnn_tanh", "rnn_relu":
        for variant in "input", "data":
            for key in "AutogradCUDA", "CUDA":
                yield f"aten::{layer}.{variant}", key, _without_cudnn(layer, variant)
