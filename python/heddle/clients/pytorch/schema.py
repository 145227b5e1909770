"""What PyTorch declares of an operator."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

# The arguments that may be on the CPU, whatever their shape.
_FROM_HOST = {
    "_ctc_loss": ("input_lengths", "target_lengths"),
    "_ctc_loss_backward": ("input_lengths", "target_lengths"),
    "_foreach_addcdiv": ("scalars",),
    "_foreach_addcmul": ("scalars",),
    "_index_put_impl": ("indices",),
    "_nested_from_padded": ("cpu_nested_shape_example",),
    "index": ("indices",),
}


@dataclass(frozen=True)
class Call:
    args: list[Any]
    kwargs: dict[str, Any]


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list):
        for each in value:
            yield from tensors_in(each)


@functools.cache
def _declarations() -> str:
    file = Path(torch.__file__).parents[1] / "torchgen/packaged/ATen/native/native_functions.yaml"
    return file.read_text(encoding="utf-8") if file.exists() else ""


class Schema:
    def __init__(self, qualified: str) -> None:
        """`qualified` is such as "aten::add_.Tensor"."""
        self.qualified = qualified
        self.name, _, self.variant = qualified.partition(".")
        namespace, _, short = self.name.partition("::")
        self.overload = getattr(getattr(getattr(torch.ops, namespace), short), self.variant or "default")
        self.family = short if short.endswith("__") else short.removesuffix("_")
        """The name that all its forms share, such as "add"."""
        arguments = self.overload._schema.arguments
        self.names = [each.name for each in arguments]
        self.defaults = {each.name: each.default_value for each in arguments if each.has_default_value()}
        self.keywords = {each.name for each in arguments if each.kwarg_only}
        self.written = [each.name for each in arguments if each.alias_info is not None and each.alias_info.is_write]
        self.tags = {tag.name for tag in self.overload.tags}
        takes_numbers = torch._C._should_allow_numbers_as_tensors(short)
        self._tensors = [at for at, each in enumerate(arguments) if str(each.type) == "Tensor" and not takes_numbers]

    def bound(self, call: Call) -> dict[str, Any]:
        """The arguments that were given, by name."""
        return dict(zip(self.names, call.args, strict=False), **call.kwargs)

    def outputs(self, call: Call) -> list[Tensor]:
        """The tensors among the arguments that it writes."""
        given = self.bound(call)
        return [tensor for name in self.written for tensor in tensors_in(given.get(name))]

    def restore_scalars(self, args: list[Any]) -> None:
        """A number that PyTorch has wrapped as a tensor reaches Python as a number, which few operators take back."""
        for at in self._tensors:
            if at < len(args) and isinstance(args[at], int | float | complex):
                other = next(tensors_in(args), None)
                exact = torch.tensor(
                    args[at], dtype=torch.double if isinstance(args[at], float) else None, device="cpu"
                )
                args[at] = exact if other is None else exact.to(torch.result_type(other, args[at]))

    @functools.cached_property
    def _checks_devices(self) -> bool:
        """Whether PyTorch's generated code rejects even a CPU tensor with no dimension."""
        declaration = _declarations().partition(f"- func: {self.qualified.partition('::')[2]}(")[2]
        return bool(declaration) and "device_check: NoCheck" not in declaration.partition("\n- func:")[0]

    def check_devices(self, call: Call, device: int) -> None:
        for name, value in self.bound(call).items():
            for tensor in tensors_in(value):
                is_scalar = not tensor.is_nested and tensor.dim() == 0 and name not in self.written
                is_allowed = is_scalar and (name in self.keywords or not self._checks_devices)
                if tensor.get_device() == device or (
                    tensor.is_cpu and (is_allowed or name in _FROM_HOST.get(self.family, ()))
                ):
                    continue
                raise RuntimeError(
                    f"Expected all tensors to be on the same device, but found at least two devices, cuda:{device} and "
                    f"{tensor.device}! (when checking argument {name} of {self.name})"
                )
