"""A problem's folder. docs/teaching.md describes it."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import installation
from ..errors import HeddleError

PARTS = ("results", "check", "speed")
_DEFAULTS: dict[str, Any] = {
    "marks": {"results": 60, "check": 20, "speed": 20},
    "seconds": 60,
    "memory_mb": 4096,
    "slowest": 4,
    "leaks": False,
    "compiler_options": [],
}
_NEEDED = ("title", "cases", "timed")


@dataclass(frozen=True)
class Problem:
    folder: Path
    title: str
    cases: list[list[int]]
    timed: list[int]
    marks: dict[str, float]
    seconds: float
    memory_mb: int
    slowest: float
    leaks: bool
    compiler_options: list[str]


def own_folder() -> Path:
    """The problems that come with heddle, and the header that all tests include."""
    return installation.toolkit() / "problems"


def _is_number(value: Any, least: float) -> bool:
    return type(value) in (int, float) and math.isfinite(value) and value >= least


def _is_list(value: Any, kind: type) -> bool:
    return isinstance(value, list) and all(type(each) is kind for each in value)


def _faults(settings: dict[str, Any]) -> dict[str, str]:
    """For each setting that is wrong, what it should be."""
    marks, cases = settings["marks"], settings["cases"]
    rules = {
        "title": (isinstance(settings["title"], str), "a string"),
        "cases": (
            _is_list(cases, list) and len(cases) > 0 and all(_is_list(case, int) for case in cases),
            "lists of whole numbers, such as [[1], [1000]]",
        ),
        "timed": (_is_list(settings["timed"], int), "a list of whole numbers"),
        "marks": (
            isinstance(marks, dict) and set(marks) == set(PARTS) and all(_is_number(marks[part], 0) for part in PARTS),
            'such as {"results": 60, "check": 20, "speed": 20}',
        ),
        "seconds": (_is_number(settings["seconds"], 0.1), "0.1 or more"),
        "memory_mb": (_is_number(settings["memory_mb"], 1), "1 or more"),
        "slowest": (_is_number(settings["slowest"], 1.2), "1.2 or more"),
        "leaks": (isinstance(settings["leaks"], bool), "true or false"),
        "compiler_options": (_is_list(settings["compiler_options"], str), "a list of strings"),
    }
    return {name: wanted for name, (holds, wanted) in rules.items() if not holds}


def load(name: str) -> Problem:
    """From a folder, or else the problem of that name that comes with heddle."""
    folder = next((each for each in (Path(name), own_folder() / name) if (each / "problem.json").is_file()), None)
    if folder is None:
        raise HeddleError(f"{name} is no folder with a problem.json, and not in `heddle grade --list`")
    file = folder / "problem.json"
    try:
        given = json.loads(file.read_bytes())
    except ValueError as error:
        raise HeddleError(f"{file}: {error}") from None
    if not isinstance(given, dict) or not set(_NEEDED) <= set(given):
        raise HeddleError(f"{file} must be an object with {', '.join(_NEEDED)}")
    if unknown := sorted(set(given) - {*_NEEDED, *_DEFAULTS}):
        raise HeddleError(f"{file}: there is no setting '{unknown[0]}'; there are {', '.join([*_NEEDED, *_DEFAULTS])}")
    settings = _DEFAULTS | given
    if faults := _faults(settings):
        raise HeddleError(f"{file}: " + "; ".join(f"'{name}' must be {wanted}" for name, wanted in faults.items()))
    for part in ("tests.cu", "reference.cu"):
        if not (folder / part).is_file():
            raise HeddleError(f"{folder} has no {part}")
    return Problem(folder.absolute(), **settings)
