"""``torch.utils.cpp_extension``, with heddle as the toolkit."""

import functools
from typing import Any

# An extension gets PyTorch's own cudaDeviceProp, and so must know its layout.
_FOR_CUDA_12 = "HEDDLE_CUDA12_PROPERTIES"


def adapt(builder: Any, cuda_major: str) -> None:
    # It would hold heddle's version of CUDA to PyTorch's, and the host's compiler to what nvcc allows.
    builder._check_cuda_version = lambda *_: None
    if cuda_major != "12":
        return
    describe, write = builder.CUDAExtension, builder._write_ninja_file

    @functools.wraps(describe)
    def describe_for_12(*args: Any, **kwargs: Any) -> Any:
        extension = describe(*args, **kwargs)
        extension.define_macros = [*extension.define_macros, (_FOR_CUDA_12, None)]
        return extension

    @functools.wraps(write)
    def write_for_12(*args: Any, **kwargs: Any) -> Any:
        flags = {name: [*kwargs[name], f"-D{_FOR_CUDA_12}"] for name in ("cflags", "cuda_cflags") if kwargs.get(name)}
        return write(*args, **(kwargs | flags))

    builder.CUDAExtension, builder._write_ninja_file = describe_for_12, write_for_12
