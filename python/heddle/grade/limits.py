"""Runs heddle's commands on a submission, within a problem's limits."""

import contextlib
import os
import signal
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .. import installation
from .problem import Problem

TIMED_OUT = 124
_KEPT_BYTES = 4000
# What a command may take beyond the limit, to name the line of an endless kernel and write its report.
_GRACE_SECONDS = 60
# Marks must not depend on the machine, nor on the settings of whoever grades.
_SETTINGS = {"HEDDLE_DEVICE": "cpu", "HEDDLE_MODEL": "h100", "HEDDLE_THREADS": "1", "HEDDLE_PTXAS": "none"}
_INHERITED = ("HEDDLE_CACHE_DIR", "HEDDLE_CACHE_SIZE", "HOME", "XDG_CACHE_HOME", "PATH")


@dataclass(frozen=True)
class Ending:
    status: int
    errors: str
    """The start and the end of stderr."""


def _collect(stream: IO[bytes], start: bytearray, end: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 1 << 16):
            room = _KEPT_BYTES - len(start)
            start += chunk[:room]
            end += chunk[room:]
            del end[:-_KEPT_BYTES]


def run(problem: Problem, folder: Path, *arguments: object) -> Ending:
    """Runs ``heddle ARGUMENTS`` in the folder, and kills whatever is left of its process group."""
    limits = f'ulimit -c 0; ulimit -v {int(problem.memory_mb) << 10}; exec "$@"'
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    if "HEDDLE_CACHE_DIR" in inherited:
        inherited["HEDDLE_CACHE_DIR"] = str(installation.cache_folder().absolute())
    process = subprocess.Popen(
        ["/bin/sh", "-c", limits, "sh", installation.command(), *map(str, arguments)],
        cwd=folder,
        env=inherited | _SETTINGS | {"TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    start, end = bytearray(), bytearray()
    reader = threading.Thread(target=_collect, args=(process.stderr, start, end), daemon=True)
    reader.start()
    try:
        status = process.wait(problem.seconds + _GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        status = TIMED_OUT
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    reader.join(5)
    text = bytes(start + (b"\n...\n" if len(end) == _KEPT_BYTES else b"") + end).decode(errors="replace")
    return Ending(status, text.replace(f"{folder}/", "").strip())
