"""From a source file to its marks."""

import json
import math
import re
import signal
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..errors import HeddleError
from . import limits
from .problem import PARTS, Problem, own_folder

# A time up to this many times the reference's earns all marks for speed.
_AS_FAST = 1.1
_MOST_SOURCE_BYTES = 1 << 20
# A solution may fetch a count or a flag, but no data.
_MOST_BYTES_TO_HOST = 256
_MEMORY_FOR_HOST = re.compile(rb"cuda(MallocManaged|MallocHost|HostAlloc|HostRegister|RegisterManagedVar)")
_LIBRARIES = ("cublas", "cufft", "curand", "cusparse")


@dataclass
class Part:
    score: float
    max_score: float
    summary: str
    details: str = ""


@dataclass
class Grade:
    submission: str
    parts: dict[str, Part] = field(default_factory=dict)
    predicted_time_us: float | None = None

    @property
    def score(self) -> float:
        return round(sum(part.score for part in self.parts.values()), 2)


@dataclass(frozen=True)
class _Trial:
    """One run of the tests under a tool."""

    fault: str
    """Empty if the results are right."""
    ending: limits.Ending
    report: dict[str, Any]
    own_copies: tuple[int, ...]
    """How many the tests made before the solution ran, and after it."""


class _NoSpeedError(Exception):
    """Why a solution earns no marks for speed."""


def _sizes(case: list[int]) -> str:
    return " x ".join(map(str, case))


def _describe(problem: Problem, status: int) -> str:
    if status == limits.TIMED_OUT:
        return f"it ran for more than {problem.seconds:g} s"
    if status - 128 in set(signal.Signals):
        return f"it was ended by {signal.Signals(status - 128).name}"
    return "it ended before its results were tested"


def _work_on_device(trial: _Trial) -> list[dict[str, Any]]:
    """The solution's launches and copies."""
    launches, transfers = trial.report["launches"], trial.report["transfers"]
    before, after = trial.own_copies
    copies = transfers[before : len(transfers) - after]
    borrowed = [each["name"] for each in copies if "name" in each]
    borrowed += [each["kernel"].split("<")[0] for each in launches if re.match(r"(cub|thrust)::", each["kernel"])]
    if borrowed:
        raise _NoSpeedError(f"a library does work ({borrowed[0]})")
    fetched = sum(each["bytes"] for each in copies if each["kind"] == "device-to-host")
    if fetched > _MOST_BYTES_TO_HOST:
        raise _NoSpeedError(f"the host does work, on {fetched} bytes that it fetches")
    if not launches:
        raise _NoSpeedError("it launches no kernel")
    return [*launches, *copies]


class Grader:
    """Any number of threads may call ``grade``."""

    def __init__(self, problem: Problem, folder: Path) -> None:
        self._problem = problem
        self._tests = folder / "tests.o"
        ending = self._compile(folder, "-c", f"-I{own_folder()}", problem.folder / "tests.cu", "-o", self._tests)
        ending = ending if ending.status != 0 else self._build(folder, problem.folder / "reference.cu")
        if ending.status != 0:
            raise HeddleError(f"the problem does not build within {problem.memory_mb} MB:\n{ending.errors}")
        try:
            self.reference_time_us = self._predict(folder)
        except _NoSpeedError as cause:
            raise HeddleError(f"the problem's reference cannot be timed: {cause}") from None

    def grade(self, name: str, source: Path | str) -> Grade:
        """In place of a file, ``source`` may say why there is none."""
        grade = Grade(name)
        if isinstance(source, str):
            return self._fail(grade, source)
        if source.stat().st_size > _MOST_SOURCE_BYTES:
            return self._fail(grade, f"the file has more than {_MOST_SOURCE_BYTES} bytes")
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            ending = self._build(Path(scratch), source.absolute())
            if ending.status != 0:
                return self._fail(grade, "it does not compile", ending.errors)
            if self._mark_cases(grade, Path(scratch)):
                self._mark_speed(grade, Path(scratch))
            else:
                self._mark(grade, "speed", 0, "not timed, since a case failed")
        return grade

    def _mark(self, grade: Grade, part: str, share: float, summary: str, details: str = "") -> None:
        most = self._problem.marks[part]
        grade.parts[part] = Part(round(share * most, 2), most, summary, details)

    def _fail(self, grade: Grade, summary: str, details: str = "") -> Grade:
        for part in PARTS:
            self._mark(grade, part, 0, *((summary, details) if part == "results" else ("not run", "")))
        return grade

    def _compile(self, folder: Path, *arguments: object) -> limits.Ending:
        options = self._problem.compiler_options
        architecture = [] if any("sm_" in each or "compute_" in each for each in options) else ["-arch=sm_90"]
        return limits.run(self._problem, folder, "cc", "-O2", *architecture, *options, *arguments)

    def _build(self, folder: Path, source: Path) -> limits.Ending:
        ending = self._compile(folder, "-c", source, "-o", "solution.o")
        if ending.status != 0:
            return ending
        code = (folder / "solution.o").read_bytes()
        libraries = [f"-l{name}" for name in _LIBRARIES if name.encode() in code]
        return self._compile(folder, "solution.o", self._tests, *libraries, "-o", "program")

    def _try(self, folder: Path, case: list[int], *tool: str) -> _Trial:
        verdict, report = folder / "verdict", folder / "report.json"
        for file in (verdict, report):
            file.unlink(missing_ok=True)
        options = ["--timeout", self._problem.seconds, "--json", report]
        ending = limits.run(self._problem, folder, *tool, *options, "./program", "--", verdict, *case)
        told = re.fullmatch(r"(\d+) (\d+)\n(.*)\n", verdict.read_text(errors="replace") if verdict.exists() else "")
        if told is None or ending.status == limits.TIMED_OUT or not report.exists():
            return _Trial(_describe(self._problem, ending.status), ending, {}, ())
        return _Trial(told[3], ending, json.loads(report.read_bytes()), (int(told[1]), int(told[2])))

    def _mark_cases(self, grade: Grade, folder: Path) -> bool:
        """Whether all results are right."""
        problem = self._problem
        passed, fault, details, findings, kinds = 0, "", "", "", set[str]()
        for case in problem.cases:
            trial = self._try(folder, case, "check", *([] if problem.leaks else ["--skip", "leak"]))
            passed += not trial.fault
            if trial.fault and not fault:
                fault, details = f"; at size {_sizes(case)}, {trial.fault}", "" if trial.report else trial.ending.errors
            listed = trial.report.get("findings", [])
            found = {each["kind"] for each in listed if each["severity"] == "error" or each["kind"] == "leak"}
            if not trial.report or not trial.report.get("complete", True):
                found.add("incomplete")
            if found and trial.report and not findings:
                findings = trial.ending.errors
            kinds |= found
            if trial.ending.status == limits.TIMED_OUT:
                break
        share = passed / len(problem.cases)
        self._mark(grade, "results", share, f"{passed} of {len(problem.cases)} cases are right{fault}", details)
        # Doing nothing is clean too, so a clean check counts only as far as the results are right.
        self._mark(grade, "check", 0 if kinds else share, ", ".join(sorted(kinds)) or "no errors", findings)
        return share == 1

    def _predict(self, folder: Path) -> float:
        trial = self._try(folder, self._problem.timed, "profile", "--exact")
        if trial.fault:
            raise _NoSpeedError(f"at size {_sizes(self._problem.timed)}, {trial.fault}")
        work = _work_on_device(trial)
        if _MEMORY_FOR_HOST.search((folder / "solution.o").read_bytes()):
            raise _NoSpeedError("it has managed or pinned memory, in which the host could do its work")
        end = max(each["start_us"] + each["predicted_time_us"] for each in work)
        return float(round(end - min(each["start_us"] for each in work), 2))

    def _mark_speed(self, grade: Grade, folder: Path) -> None:
        try:
            time = grade.predicted_time_us = self._predict(folder)
        except _NoSpeedError as cause:
            self._mark(grade, "speed", 0, str(cause))
            return
        slowest, ratio = self._problem.slowest, time / self.reference_time_us
        share = min(1, max(0, math.log(slowest / ratio) / math.log(slowest / _AS_FAST)))
        report = json.loads((folder / "report.json").read_bytes())
        advice = [f"{each['message']}: {each['fix']}" for launch in report["launches"] for each in launch["advice"]]
        summary = f"{time:.1f} µs on an H100, {ratio:.2f} times the reference's {self.reference_time_us:.1f} µs"
        self._mark(grade, "speed", share, summary, "\n".join(list(dict.fromkeys(advice))[:3]) if share < 1 else "")
