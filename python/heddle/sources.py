"""Ties CUDA C++ that is held in a Python string to the file and line where it was written."""

import ast
import hashlib
import inspect
import linecache
import os
from collections.abc import Iterator
from pathlib import Path

from . import installation

_FRAMES_SEARCHED = 8


def _calling_files() -> Iterator[tuple[str, int]]:
    frame = inspect.currentframe()
    for _ in range(_FRAMES_SEARCHED):
        if frame is None or (frame := frame.f_back) is None:
            return
        if frame.f_globals.get("__name__", "").partition(".")[0] != __package__:
            yield frame.f_code.co_filename, frame.f_lineno


def _first_line_in(file: str, call_line: int, wanted: list[str]) -> int | None:
    """Where a literal has these lines. Most must match, not all, since it may be a template."""
    lines = linecache.getlines(file)
    try:
        tree = ast.parse("".join(lines))
    except (SyntaxError, ValueError):
        return None
    matches = []
    for node in ast.walk(tree):
        if not isinstance(node, ast.Constant | ast.JoinedStr) or node.end_lineno is None:
            continue
        # A backslash after the opening quotes puts the first line one further down.
        first = node.end_lineno - len(wanted) + 1
        if first in (node.lineno, node.lineno + 1):
            same = sum(bool(line) and line in own for line, own in zip(wanted, lines[first - 1 :], strict=False))
            matches.append((same, -abs(call_line - node.end_lineno), first))
    same, _, first = max(matches, default=(0, 0, 0))
    return first if 2 * same > sum(map(bool, wanted)) else None


def keep(source: str, suffix: str = ".cu") -> Path | None:
    """Writes text to a file that outlives the process, so that a report can quote it."""
    path = installation.cache_folder() / "sources" / (hashlib.sha256(source.encode()).hexdigest()[:12] + suffix)
    try:
        if path.exists():
            path.touch()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(source, encoding="utf-8")
            installation.run("cache")  # It holds the folder to its limit.
    except OSError:
        return None
    return path.absolute()


def write_cell(file: str) -> None:
    """Jupyter gives each cell a file's name, and writes that file only for its debugger. Reports need it too."""
    path = Path(file)
    if path.parent.name.startswith("ipykernel_") and not path.exists() and (lines := linecache.getlines(file)):
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_text("".join(lines), encoding="utf-8")


def line_directive(file: str | Path, line: int) -> str:
    quoted = os.fspath(file).replace("\\", "\\\\").replace('"', '\\"')
    return f'#line {line} "{quoted}"\n'


def located(source: str) -> str:
    """The source behind a ``#line`` that names the caller's literal, or else a copy in the cache."""
    wanted = [line.strip() for line in source.split("\n")]
    for file, call_line in _calling_files():
        if (first := _first_line_in(file, call_line, wanted)) is not None:
            write_cell(file)
            if Path(file).is_file():
                return line_directive(Path(file).absolute(), first) + source
    copy = keep(source)
    return line_directive(copy, 1) + source if copy else source
