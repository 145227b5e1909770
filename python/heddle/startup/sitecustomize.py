"""`heddle run` puts this folder on PYTHONPATH, so each Python that the program starts runs this file first."""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def _start() -> None:
    here = Path(__file__).parent
    sys.path[:] = [folder for folder in sys.path if Path(folder) != here]
    if sys.version_info >= (3, 10):  # noqa: UP036  It is the user's Python, of any age.
        # This installation's package, which matches its driver, whichever one pip may have installed.
        package = importlib.machinery.PathFinder.find_spec("heddle", [str(here.parents[1])])
        if package is not None and package.loader is not None:
            sys.modules["heddle"] = importlib.util.module_from_spec(package)
            package.loader.exec_module(sys.modules["heddle"])
            importlib.import_module("heddle.clients").install()
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if hidden is not None and hidden.loader is not None:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))


_start()
