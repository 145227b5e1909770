"""CUDA graphs with operators that the host serves, and the pool that graphs need even under the checker."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import torch

from ...driver import RunOperator
from .. import pools
from .memory import await_stream

_LAUNCH_FAILED = 719

_capturing: list[list[Any]] = [[]]
"""The nodes of each graph that is being captured. The first list is for graphs that Python does not know of."""
_private_pools = 0


def node(name: str, replay: Callable[[], None]) -> Any:
    """What the device calls when it replays the operator. It lives as long as the graph."""

    def run(_: int) -> int:
        try:
            replay()
        except BaseException as error:  # Nothing can be raised through the device.
            print(f"heddle: {name}, in a CUDA graph: {error!r}", file=sys.stderr)
            return _LAUNCH_FAILED
        return 0

    _capturing[-1].append(RunOperator(run))
    return _capturing[-1][-1]


def _set_pooling(is_on: bool) -> None:
    torch._C._cuda_cudaCachingAllocator_enable(is_on or _private_pools > 0)


def _count_private_pool(change: int) -> None:
    global _private_pools
    _private_pools += change
    if pools.is_checked():
        _set_pooling(False)


def _follow(owner: Any, name: str, after: Callable[..., None]) -> None:
    function = getattr(owner, name, None)
    if function is None:
        return

    @functools.wraps(function)
    def followed(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        after(*args)
        return result

    setattr(owner, name, followed)


def _adapt_graphs(graph: Any) -> None:
    begin, end, replay = graph.capture_begin, graph.capture_end, graph.replay

    @functools.wraps(begin)
    def capture_begin(self: Any, *args: Any, **kwargs: Any) -> None:
        if pools.is_checked():
            # An older tensor that dies meanwhile is in no pool, and only this mode lets it be freed.
            args, kwargs["capture_error_mode"] = args[:1], "relaxed"
        begin(self, *args, **kwargs)
        self._host_nodes = []
        _capturing.append(self._host_nodes)
        _count_private_pool(1)

    @functools.wraps(end)
    def capture_end(self: Any) -> None:
        if any(nodes is getattr(self, "_host_nodes", None) for nodes in _capturing):
            _capturing[:] = [nodes for nodes in _capturing if nodes is not self._host_nodes]
            _count_private_pool(-1)
        end(self)

    @functools.wraps(replay)
    def replay_and_wait(self: Any) -> None:
        replay(self)
        # The nodes need Python's lock, which the program may hold while it next waits for the device.
        if getattr(self, "_host_nodes", None):
            await_stream(torch.cuda.current_device())

    graph.capture_begin, graph.capture_end, graph.replay = capture_begin, capture_end, replay_and_wait


def install() -> None:
    _adapt_graphs(torch.cuda.CUDAGraph)
    for owner in torch._C, torch.cuda.memory:
        for whose in "", "CurrentStream", "CurrentThread":
            _follow(owner, f"_cuda_beginAllocate{whose}ToPool", lambda *_: _count_private_pool(1))
            _follow(owner, f"_cuda_endAllocate{whose}ToPool", lambda *_: _count_private_pool(-1))
    torch.cuda._lazy_call(lambda: pools.register(_set_pooling))
