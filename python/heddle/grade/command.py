"""The command. src/cli/grade.cpp has its help, and has sorted its words."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..errors import HeddleError
from . import formats, problem
from .marking import Grader


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def _source_in(entry: Path) -> Path | str:
    """A student's one source file, or why there is none."""
    found = [entry] if not entry.is_dir() else [f for f in entry.rglob("*") if not _is_hidden(f.relative_to(entry))]
    sources = [file for file in found if file.suffix == ".cu" and file.is_file()]
    return sources[0] if len(sources) == 1 else f"a submission is one .cu file, and this has {len(sources)}"


def _submissions(path: Path) -> dict[str, Path | str]:
    if path.is_file():
        return {path.name: _source_in(path)}
    if not path.is_dir():
        raise HeddleError(f"{path}: No such file or directory")
    entries = [entry for entry in sorted(path.iterdir()) if not _is_hidden(Path(entry.name))]
    if not entries:
        raise HeddleError(f"{path} is empty")
    return {entry.name: _source_in(entry) for entry in entries}


def _check_reports(paths: list[str]) -> None:
    """Before the work, which may be long."""
    files = [Path(path).resolve() for path in paths if path != "-"]
    if len(set(files)) < len(files) or paths.count("-") > 1:
        raise HeddleError("two reports would be written to one file")
    for file in files:
        if file.exists() and (file.suffix in (".cu", ".cuh", ".h") or file.name == "problem.json"):
            raise HeddleError(f"a report would overwrite {file}; give it a name of its own")
        if file.is_dir() or not os.access(file if file.exists() else file.parent, os.W_OK):
            raise HeddleError(f"cannot write {file}")


def _write(path: str, text: str, encoding: str = "utf-8") -> None:
    if path == "-":
        sys.stdout.write(text)
    else:
        Path(path).write_bytes(text.encode(encoding))


def _grade(options: argparse.Namespace) -> None:
    if not options.jobs.isdecimal() or int(options.jobs) == 0:
        raise HeddleError(f"--jobs takes a whole number above 0, not '{options.jobs}'")
    chosen = problem.load(options.words[0])
    submissions = _submissions(Path(options.words[1]))
    if options.gradescope and len(submissions) != 1:
        raise HeddleError(f"--gradescope is for one submission, and {options.words[1]} has {len(submissions)}")
    reports = [path for path in (options.json, options.csv, options.gradescope) if path]
    _check_reports(reports)
    grader = Grader(chosen, Path(tempfile.mkdtemp()))
    grades = []
    for grade in ThreadPoolExecutor(int(options.jobs)).map(grader.grade, submissions, submissions.values()):
        grades.append(grade)
        text = formats.as_text(chosen, grade, with_details=len(submissions) == 1)
        print(text, end="", file=sys.stderr if "-" in reports else sys.stdout, flush=True)
    if options.json:
        _write(options.json, formats.as_json(chosen, grader.reference_time_us, grades))
    if options.csv:
        _write(options.csv, formats.as_csv(grades))
    if options.gradescope:
        _write(options.gradescope, formats.as_gradescope(grades[0]))


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser("heddle grade")
    for name in ("--json", "--csv", "--gradescope"):
        parser.add_argument(name)
    parser.add_argument("--jobs", default=str(len(os.sched_getaffinity(0))))
    parser.add_argument("words", nargs="*")
    options = parser.parse_args(words)
    try:
        if options.words:
            _grade(options)
        else:
            for file in sorted(problem.own_folder().glob("*/problem.json")):
                print(f"{file.parent.name:18}{problem.load(str(file.parent)).title}")
            print(f"\nEach has a README.md and a starter.cu in {problem.own_folder()}")
    except KeyboardInterrupt:
        # The command that started this one ends the submissions that still run.
        os._exit(130)
    except (HeddleError, OSError) as error:
        print(f"heddle: error: {error}", file=sys.stderr, flush=True)
        os._exit(2)
    return 0
