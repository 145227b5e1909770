"""Marks as text, JSON, CSV and Gradescope's results."""

import csv
import dataclasses
import io
import json
import textwrap

from .marking import Grade
from .problem import PARTS, Problem


def _printable(text: str) -> str:
    """A student's text must not steer the teacher's terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "\ufffd" for letter in text.expandtabs(1))


def _cell(text: str) -> str:
    """Nor may a spreadsheet take it for a formula."""
    line = _printable(text).replace("\n", " ")
    return f"'{line}" if line.lstrip().startswith(("=", "+", "-", "@")) else line


def as_text(problem: Problem, grade: Grade, *, with_details: bool) -> str:
    lines = [f"{grade.submission}: {grade.score:g} of {sum(problem.marks.values()):g} for {problem.title}"]
    for name, part in grade.parts.items():
        lines.append(f"  {name:8}{part.score:6g} of {part.max_score:<4g}{part.summary}")
        if with_details and part.details:
            lines.append(textwrap.indent(part.details, "      "))
    return _printable("\n".join(lines)) + "\n"


def as_json(problem: Problem, reference_time_us: float, grades: list[Grade]) -> str:
    document = {
        "version": 1,
        "problem": problem.title,
        "max_score": sum(problem.marks.values()),
        "reference_time_us": reference_time_us,
        "submissions": [dataclasses.asdict(grade) | {"score": grade.score} for grade in grades],
    }
    return json.dumps(document, indent=1) + "\n"


def as_csv(grades: list[Grade]) -> str:
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["submission", "score", *PARTS, "predicted_time_us", *(f"{part}_summary" for part in PARTS)])
    for grade in grades:
        parts = [grade.parts[part] for part in PARTS]
        scores, summaries = [part.score for part in parts], [_cell(part.summary) for part in parts]
        table.writerow([_cell(grade.submission), grade.score, *scores, grade.predicted_time_us, *summaries])
    return text.getvalue()


def as_gradescope(grade: Grade) -> str:
    tests = [
        {
            "name": name,
            "score": part.score,
            "max_score": part.max_score,
            "output": _printable(f"{part.summary}\n{part.details}".strip()),
            "output_format": "text",
        }
        for name, part in grade.parts.items()
    ]
    time = grade.predicted_time_us
    board = [] if time is None else [{"name": "Predicted time (us)", "value": time, "order": "asc"}]
    return json.dumps({"score": grade.score, "tests": tests, "leaderboard": board}, indent=1) + "\n"
