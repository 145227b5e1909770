"""Finds the native part of heddle, and runs its command."""

import functools
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path

from .errors import HeddleError


def _candidates() -> Iterator[Path]:
    # Not resolved first: in a build tree the package is a link into the checkout.
    yield from Path(__file__).absolute().parents
    if named := os.environ.get("HEDDLE_HOME"):
        yield Path(named)
    if found := shutil.which("heddle"):
        yield Path(found).resolve().parents[1]
    yield Path(__file__).resolve().parents[2] / "build"


@functools.cache
def home() -> Path:
    """The folder that holds ``bin/heddle`` and ``lib/heddle``."""
    for folder in _candidates():
        if (folder / "lib/heddle/lib64").is_dir():
            return folder
    raise HeddleError("heddle's native part was not found: set HEDDLE_HOME to the folder that holds bin/heddle")


def command() -> Path:
    return home() / "bin/heddle"


def toolkit() -> Path:
    """The folder that is laid out as a CUDA toolkit is."""
    return home() / "lib/heddle"


def cache_folder() -> Path:
    if own := os.environ.get("HEDDLE_CACHE_DIR"):
        return Path(own)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heddle"


def run(*arguments: str | Path, variables: Mapping[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    """Runs ``heddle ARGUMENTS``, and collects what it prints."""
    return subprocess.run(
        [command(), *arguments],
        stdin=subprocess.DEVNULL,
        env={**os.environ, **(variables or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
