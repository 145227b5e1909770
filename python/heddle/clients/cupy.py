"""CuPy 12, the last that links the runtime as a shared library."""

import os
from typing import Any

from .. import installation
from . import imports, libraries, pools


def _load_libraries() -> None:
    if libraries.framework_on_cpu():
        libraries.preload_toolkit("12")
        os.environ["CUDA_PATH"] = str(installation.toolkit())


def _adapt(cupy: Any) -> None:
    if not libraries.framework_on_cpu():
        return
    pooled = cupy.cuda.get_allocator()
    pools.register(lambda is_on: cupy.cuda.set_allocator(pooled if is_on else None))


BEFORE: imports.Before = {"cupy": _load_libraries}
AFTER: imports.After = {"cupy": _adapt}
