"""Frameworks cut their arrays from large allocations, inside which the checker can tell nothing apart."""

from collections.abc import Callable

from ..driver import driver, extension

_switches: list[Callable[[bool], None]] = []


def is_checked() -> bool:
    return driver().tool == "check"


def register(set_pooling: Callable[[bool], None] = lambda _: None) -> None:
    """Has a framework's pool turned off while the checker watches. It is for a framework that has started CUDA."""
    _switches.append(set_pooling)
    if is_checked():
        follow_tool()


def follow_tool() -> None:
    for set_pooling in _switches:
        set_pooling(not is_checked())
    if _switches and is_checked():
        driver().call("cuInit", 0)
        extension().bypass_pool()
