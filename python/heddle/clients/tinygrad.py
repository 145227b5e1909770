"""tinygrad, which calls the driver and NVRTC by itself."""

from typing import Any

from . import imports, libraries, pools


def _load_libraries() -> None:
    if libraries.framework_on_cpu():
        libraries.preload("libnvrtc.so.13")


def _follow_checker(_: Any) -> None:
    from tinygrad.helpers import LRU

    was = LRU.value
    if libraries.framework_on_cpu():
        pools.register(lambda is_on: setattr(LRU, "value", was if is_on else 0))


BEFORE: imports.Before = {"tinygrad": _load_libraries}
AFTER: imports.After = {"tinygrad.runtime.ops_cuda": _follow_checker}
