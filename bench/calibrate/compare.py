#!/usr/bin/env python3
"""Profiles programs of this folder, and prints each launch's predicted time beside the H100's from h100.tsv.

compare.py cores memory held_out
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from record import COUNTERS

HERE = Path(__file__).resolve().parent
HEDDLE = HERE.parents[1] / "build/bin/heddle"


def compare(name: str) -> None:
    with (HERE / "h100.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["program"] == name]
    with tempfile.NamedTemporaryFile() as file:
        command = [str(HEDDLE), "profile", "--json", file.name, "-O3", str(HERE / f"{name}.cu")]
        subprocess.run(command, check=True, capture_output=True)
        launches = json.loads(Path(file.name).read_text())["launches"]
    errors: list[tuple[float, str]] = []
    for row, launch in zip(rows, launches, strict=True):
        label = row["launch"]
        for counter in COUNTERS:
            if row[counter] and int(row[counter]) != launch[counter]:
                print(f"{label}: {counter} is {launch[counter]}, and {row[counter]} on the H100")
        if row["time_us"]:
            measured, predicted = float(row["time_us"]), launch["predicted_time_us"]
            errors.append((abs(predicted / measured - 1), label))
            print(f"{label:56}{measured:8.1f}{predicted:8.1f}{predicted / measured - 1:+6.0%}  {launch['bound']}")
    if errors:
        mean, (worst, label) = statistics.mean(error for error, _ in errors), max(errors)
        print(f"{name}: {len(errors)} launches, mean error {mean:.1%}, worst {worst:.1%} ({label})")


if __name__ == "__main__":
    for program in sys.argv[1:]:
        compare(program)
