"""Calls a function just before, or just after, a module of a given name is imported."""

import importlib.util
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Before = Mapping[str, Callable[[], None]]
After = Mapping[str, Callable[[Any], None]]


class _Notifying(Loader):
    def __init__(self, loader: Loader, notify: Callable[[Any], None]) -> None:
        self._loader = loader
        self._notify = notify

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        self._notify(module)


class _Finder(MetaPathFinder):
    def __init__(self, before: Before, after: After) -> None:
        self._before = dict(before)
        self._after = after
        self._searching: set[tuple[int, str]] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        search = (threading.get_ident(), name)
        if search in self._searching or (name not in self._before and name not in self._after):
            return None
        # The other finders decide where the module is. numba-cuda's asks all finders in its turn.
        self._searching.add(search)
        try:
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)), None)
        finally:
            self._searching.remove(search)
        if spec is None or spec.loader is None:
            return spec
        if prepare := self._before.pop(name, None):
            prepare()
        if name in self._after:
            spec.loader = _Notifying(spec.loader, self._after[name])
        return spec


def install(before: Before, after: After) -> None:
    """For a module that is imported already, the function is called now. A second call does nothing."""
    # By name: `heddle run` and pip may each have brought a copy of this package.
    if any(type(finder).__module__ == __name__ for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, _Finder(before, after))
    for name, prepare in before.items():
        if name in sys.modules:
            prepare()
    for name, adapt in after.items():
        if name in sys.modules:
            adapt(sys.modules[name])


def is_installed(name: str) -> bool:
    return importlib.util.find_spec(name) is not None
