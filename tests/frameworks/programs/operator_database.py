"""Compares `cuda` with `cpu` on PyTorch's operator database, and writes each operator's verdict as JSON.

An operator agrees if all its samples do: in the results, and for float32 in the gradients and with `out=`.
"""

import argparse
import json
import random
import warnings
from collections import Counter
from pathlib import Path

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

TOLERANCES = {torch.float32: 1e-4, torch.bfloat16: 3e-2}
# A GPU keeps their mean and deviation in float32, and the CPU does not.
WIDE_STATISTICS = {"native_layer_norm", "native_batch_norm", "_native_batch_norm_legit"}
# The device rounds the windowed signal, and the CPU's float32 does not. So the error follows the largest result.
ROUNDED_BETWEEN = {"stft"}


class WrongError(Exception):
    pass


class RandomnessSpy(torch.utils._python_dispatch.TorchDispatchMode):
    draws = False

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.draws |= torch.Tag.nondeterministic_seeded in func.tags and "attention" not in func.name()
        return func(*args, **(kwargs or {}))


def on_cpu(value, widens):
    if isinstance(value, str | torch.device) and str(value).startswith("cuda"):
        return "cpu"
    if widens and value is torch.bfloat16:
        return torch.float32
    if not isinstance(value, torch.Tensor):
        return value
    copy = value.detach().cpu()
    if value.layout is torch.strided:
        # Some operators look past a view, so the whole storage goes along.
        copy = copy.new_empty(0).set_(
            value.untyped_storage().cpu(), value.storage_offset(), value.shape, value.stride()
        )
        copy = copy.conj() if value.is_conj() else copy
    if widens and copy.dtype is torch.bfloat16:
        copy = copy.float()
    return copy.requires_grad_(value.requires_grad)


def compare(got, wanted, dtype, *, values=True, types=True, scale=1):
    got, wanted = tree_leaves(got), tree_leaves(wanted)
    if len(got) != len(wanted):
        raise WrongError("the number of results differs")
    for one, other in zip(got, wanted, strict=True):
        if isinstance(one, torch.Tensor) and not values:
            one, other = [*one.shape, one.dtype.itemsize * types], [*other.shape, other.dtype.itemsize * types]
        try:
            if one is not None or other is not None:
                options = {"check_device": False, "check_dtype": types, "equal_nan": True}
                torch.testing.assert_close(
                    one, other, **options, rtol=TOLERANCES[dtype], atol=TOLERANCES[dtype] * scale
                )
        except AssertionError as error:
            raise WrongError(str(error)) from None


def gradients(result, inputs):
    outputs = [each for each in tree_leaves(result) if isinstance(each, torch.Tensor) and each.requires_grad]
    leaves = [each for each in tree_leaves(inputs) if isinstance(each, torch.Tensor) and each.requires_grad]
    if not (outputs and leaves):
        return []
    loss = sum(each.to_dense().abs().square().sum() for each in outputs)
    return torch.autograd.grad(loss, leaves, allow_unused=True)


def check_out(op, args, kwargs, result, dtype):
    """Into tensors that are too short, and so have to grow."""
    if not all(isinstance(each, torch.Tensor) and each.layout is torch.strided for each in tree_leaves(result)):
        return
    args, kwargs = tree_map(lambda each: each.detach() if isinstance(each, torch.Tensor) else each, (args, kwargs))
    outs = [each.new_empty(1).resize_(0) for each in tree_leaves(result)]
    op(*args, **kwargs, out=outs[0] if isinstance(result, torch.Tensor) else tuple(outs))
    compare(outs, tree_leaves(result), dtype)


def check_sample(op, sample, dtype):
    """Gives False where the CPU has no answer."""
    widens = dtype not in op.supported_dtypes("cpu")
    args, kwargs = (sample.input, *sample.args), sample.kwargs
    cpu_args, cpu_kwargs = tree_map(lambda value: on_cpu(value, widens), (args, kwargs))
    try:
        with RandomnessSpy() as spy:
            op(
                *tree_map(lambda value: on_cpu(value, widens), args),
                **tree_map(lambda value: on_cpu(value, widens), kwargs),
            )
        wanted = op(*cpu_args, **cpu_kwargs)
    except Exception:
        return False
    varies = getattr(op, "has_nondeterministic_output", False)  # Older releases do not say.
    is_certain = not (spy.draws or varies or "empty" in op.name or kwargs.get("dropout_p"))
    got = op(*args, **kwargs)
    scale = max(1, float(wanted.abs().max()) / 8) if widens and op.name in ROUNDED_BETWEEN else 1
    compare(got, wanted, dtype, values=is_certain, types=not widens and op.name not in WIDE_STATISTICS, scale=scale)
    if not is_certain or dtype is not torch.float32:
        return True
    try:
        wanted_gradients = gradients(wanted, cpu_args)
    except Exception:
        return True
    # Large terms cancel in a gradient, so its error follows the largest.
    sizes = [
        each.to_dense().abs().nan_to_num(0, 0).max() for each in wanted_gradients if each is not None and each.numel()
    ]
    compare(gradients(got, args), wanted_gradients, dtype, scale=float(max([1, *sizes])))
    try:
        if op.supports_out:
            check_out(op, cpu_args, cpu_kwargs, wanted, dtype)
    except Exception:
        return True
    if op.supports_out:
        check_out(op, args, kwargs, got, dtype)
    return True


def verdict_on(op, most_samples):
    compared = 0
    for dtype in TOLERANCES.keys() & op.supported_dtypes("cuda"):
        try:
            torch.manual_seed(0)
            differentiates = dtype is torch.float32 and op.supports_autograd
            samples = list(op.sample_inputs("cuda", dtype, requires_grad=differentiates))
            for sample in random.Random(0).sample(samples, min(most_samples, len(samples))):
                compared += check_sample(op, sample, dtype)
        except WrongError as error:
            return "wrong", f"{dtype}: {error}"
        except Exception as error:
            return "fails", f"{dtype}: {type(error).__name__}: {error}"
    return ("agrees", f"{compared} samples") if compared else ("has no sample", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("--samples", type=int, default=10**6, help="the most for each operator and type")
    parser.add_argument("--only", nargs="*", default=[])
    parser.add_argument("--operators", type=int, default=len(op_db), help="how many, chosen with a fixed seed")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    verdicts = {}
    for op in random.Random(0).sample(op_db, options.operators):
        name = f"{op.name}.{op.variant_test_name}".rstrip(".")
        if name in options.only or not options.only:
            verdicts[name] = verdict, why = verdict_on(op, options.samples)
            if verdict in ("wrong", "fails"):
                print(name, verdict, " ".join(why.split())[:240], flush=True)
    options.report.write_text(json.dumps(verdicts, indent=1))
    print(dict(Counter(verdict for verdict, _ in verdicts.values())))


if __name__ == "__main__":
    main()
