"""PyTorch. Its wheels hold only machine code for its own operators, so its CPU kernels serve them.

This file and extensions.py are imported before torch is, and the others after.
"""

import ctypes
import importlib.machinery
import os
import re
import sys
import warnings
from pathlib import Path
from typing import Any

from ... import installation
from .. import imports, libraries, pools, triton
from . import extensions

_TOO_LATE = (
    "PyTorch was imported before heddle, and so has NVIDIA's libraries and finds no device. Restart Python, or the "
    "notebook's kernel, and put `%load_ext heddle` or `heddle.activate()` before `import torch`"
)

_cuda_major = ""
"""That of PyTorch's build, if it uses the CPU device."""


def _built_for() -> str:
    package = importlib.machinery.PathFinder.find_spec("torch")
    file = Path(package.origin).with_name("version.py") if package is not None and package.origin else None
    found = re.search(r"^cuda\b.*= '(\d+)\.", file.read_text(), re.MULTILINE) if file and file.exists() else None
    return found[1] if found else ""


def _load_libraries() -> None:
    global _cuda_major
    major = _built_for()
    if not major or not libraries.framework_on_cpu():
        return
    if "torch._C" in sys.modules:
        warnings.warn(_TOO_LATE, stacklevel=1)
        return
    if not libraries.preload_toolkit(major):
        warnings.warn(f"this PyTorch is built for CUDA {major}, and heddle has CUDA 12 and 13", stacklevel=1)
        return
    _cuda_major = major
    libraries.preload("libheddle-torch.so", ctypes.RTLD_GLOBAL)
    # A newer PyTorch may name functions that heddle has not heard of. It is still imported, with NVIDIA's for those.
    for name, theirs in ("libnccl.so.2", "nccl/lib/libnccl.so.2"), (f"cpu/libcupti.so.{major}", "*/lib/libcupti.so.*"):
        libraries.preload(name, ctypes.RTLD_GLOBAL)
        if file := libraries.in_nvidia_wheel(theirs):
            ctypes.CDLL(str(file), ctypes.RTLD_GLOBAL)
    libraries.pass_on_to_children()
    triton.prepare()
    os.environ["CUDA_HOME"] = str(installation.toolkit())
    # The first would put kernels of other compilers in place of some operators. With the second, torch.compile would
    # launch past the part of Triton that tells the tools of a kernel.
    os.environ.update(TORCH_DISABLE_NATIVE_JIT="1", TORCHINDUCTOR_USE_STATIC_CUDA_LAUNCHER="0")
    # Inductor's own benchmarker clears a GPU's cache a hundred times for each choice.
    os.environ.setdefault("TORCHINDUCTOR_USE_EXPERIMENTAL_BENCHMARKER", "0")
    # On a GPU, transformers would download machine code for some layers.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    # torchrun starts a process for each GPU.
    if "TORCHELASTIC_RUN_ID" in os.environ:
        os.environ.setdefault("HEDDLE_DEVICES", os.environ.get("LOCAL_WORLD_SIZE", "1"))


def _adapt(_: Any) -> None:
    if _cuda_major:
        from . import graphs, registry

        registry.install()
        graphs.install()


def _serve_companion(package: Any) -> None:
    if _cuda_major:
        from . import registry

        registry.serve_namespace(package.__name__)


def _adapt_builder(builder: Any) -> None:
    if _cuda_major:
        extensions.adapt(builder, _cuda_major)


def _adapt_autotuner(heuristics: Any) -> None:
    """Without a pool, Inductor would save the arguments of its trials on the host, unwritten ones too."""
    if _cuda_major and pools.is_checked():
        heuristics.CachingAutotuner.copy_args_to_cpu_if_needed = lambda *_, **__: {}


BEFORE: imports.Before = {"torch": _load_libraries}
AFTER: imports.After = {
    "torch": _adapt,
    "torch._inductor.runtime.triton_heuristics": _adapt_autotuner,
    "torch.utils.cpp_extension": _adapt_builder,
    "torchaudio": _serve_companion,
    "torchvision": _serve_companion,
}
