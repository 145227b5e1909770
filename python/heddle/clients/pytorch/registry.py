"""Which of PyTorch's operators the host serves."""

import functools
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet

from ...errors import HeddleError
from . import recurrent
from .operator import Operator
from .schema import Call

_has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key

# These touch no element on the device, or only through the runtime or through other operators.
_KEPT = re.compile(
    r"""aten::(
        empty\w* | zeros | _efficientzerotensor | resize_ | set_ | is_set_to | record_stream | _local_scalar_dense
      | is_pinned | _pin_memory | _use_miopen_ctc_loss | _fused_sdp_choice | copy_
      | _nested_compute_contiguous_strides_offsets | _nested_view_from_buffer
      | _reshape_alias | as_strided | unfold | view | view_as_complex | view_as_real
    )(\..*)?""",
    re.VERBOSE,
)
_KEPT_IF_SPARSE = re.compile(
    r"""aten::(
        _?indices | _?values | c?(col|row)_indices | _nnz | _dim[IV] | (sparse|dense)_dim | is_coalesced | _coalesced_
      | _sparse_coo_tensor\w+ | sparse_resize\w* | resize_as_sparse_ | copy_sparse_to_sparse_ | clone
      | _sparse_broadcast_to | permute | unsqueeze | select
    )(\..*)?""",
    re.VERBOSE,
)
# Most operators of nested tensors only call those of plain ones.
_NESTED = re.compile(
    r"""aten::(
        _native_multi_head_attention | _transformer_encoder_layer_fwd | _transform_bias_rescale_qkv | to_padded_tensor
      | _nested_tensor_softmax_with_shape | native_layer_norm(_backward)? | bmm | add_? | mul_?
    )(\..*)?""",
    re.VERBOSE,
)
# These have no kernel of their own for CUDA, but would launch one, or call cuDNN.
_COMPOSITE = re.compile(r"aten::(_?convolution|ldexp_?(\..*)?|mode\.values)")
# A build with PTX would call cuDNN, cuSOLVER or cuSPARSE for these.
_OF_LIBRARIES = re.compile(
    r"""aten::(
        \w*cudnn\w* | _?convolution(_backward)? | _batch_norm_with_update | batch_norm_backward
      | _?linalg_(?!vector_norm|cross)\w+ | _?cholesky\w* | geqrf | ormqr | triangular_solve | _scaled_mm\w*
    )(\..*)?""",
    re.VERBOSE,
)

# An operator is served for as long as its Library lives.
_always: list[torch.library.Library] = []
_unless_own_kernels: list[torch.library.Library] = []

_operator = functools.cache(Operator)


def _serving(qualified: str) -> Callable[..., Any]:
    return lambda *args, **kwargs: _operator(qualified)(Call(list(args), kwargs))


def _register(libraries: list[Any], namespace: str, kernels: Iterable[tuple[str, str, Callable[..., Any]]]) -> None:
    libraries.append(torch.library.Library(namespace, "IMPL"))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That each takes the place of another.
        for qualified, key, kernel in kernels:
            # Library.impl would look for the operator's class, and for earlier kernels in Python, which takes long.
            libraries[-1].m.impl(qualified, key, kernel, False)


def _keys_to_serve(qualified: str) -> list[str]:
    if _KEPT.fullmatch(qualified):
        return []
    keys = ["CUDA"]
    if not _KEPT_IF_SPARSE.fullmatch(qualified):
        keys += ["SparseCUDA", "SparseCsrCUDA"]
    if _NESTED.fullmatch(qualified):
        keys += ["NestedTensorCUDA"]
    return ["CUDA"] if _COMPOSITE.fullmatch(qualified) else [key for key in keys if _has_kernel(qualified, key)]


def _copy(target: torch.Tensor, source: torch.Tensor, non_blocking: bool = False) -> Any:
    """PyTorch's own code does all that the runtime can copy, and for the rest comes back here within one device."""
    with torch._C.DisableTorchFunction():
        if isinstance(source, torch.Tensor) and source.is_cuda and target.is_cuda and not source._is_zerotensor():
            is_alike = (source.dtype, source.shape, source.is_conj(), source.is_neg()) == (
                *(target.dtype, target.shape, target.is_conj(), target.is_neg()),
            )
            if not (is_alike and source.is_contiguous() and target.is_contiguous()):
                if source.device != target.device:
                    source = torch.empty(source.shape, dtype=source.dtype, device=target.device).copy_(
                        source.contiguous()
                    )
                return _operator("aten::copy_")(Call([target, source], {}))
        return torch.ops.aten.copy_.default.redispatch(DispatchKeySet(DispatchKey.CPU), target, source, non_blocking)


def _oldest_ptx() -> int | None:
    return min(map(int, re.findall(r"compute_(\d+)", torch._C._cuda_getArchFlags() or "")), default=None)


def _choose_kernels(oldest_ptx: int) -> None:
    major, minor = torch.cuda.get_device_capability()
    if 10 * major + minor >= oldest_ptx:
        _unless_own_kernels.pop()._destroy()
    elif os.environ.get("HEDDLE_VERBOSE", "0") not in ("", "0"):
        print(f"heddle: this PyTorch's own kernels need a model of compute_{oldest_ptx} or later", file=sys.stderr)


def install() -> None:
    where = os.environ.get("HEDDLE_TORCH_OPERATORS") or "auto"
    if where not in ("auto", "host"):
        raise HeddleError(f"HEDDLE_TORCH_OPERATORS is '{where}', but must be auto or host")
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.startswith("aten::")]
    served = [(name, key, _serving(name)) for name in names for key in _keys_to_serve(name)]

    def needs_library(name: str, key: str) -> bool:
        return key.startswith("Sparse") or bool(_OF_LIBRARIES.fullmatch(name))

    _register(
        _always, "aten", [each for each in served if needs_library(*each[:2]) and each[0] not in recurrent.KERNELS]
    )
    _register(_always, "aten", recurrent.registrations())
    others = [each for each in served if not needs_library(*each[:2])]
    _register(_unless_own_kernels, "aten", [*others, ("aten::copy_", "CUDA", _copy)])
    serve_namespace("fsdp")
    if where == "auto" and (oldest_ptx := _oldest_ptx()) is not None:
        torch.cuda._lazy_call(lambda: _choose_kernels(oldest_ptx))


def serve_namespace(namespace: str) -> None:
    """For a package whose operators have kernels for the CPU, and machine code for GPUs."""
    names = [name for name in torch._C._dispatch_get_all_op_names() if name.startswith(f"{namespace}::")]
    _register(_always, namespace, [(name, "CUDA", _serving(name)) for name in names if _has_kernel(name, "CUDA")])
