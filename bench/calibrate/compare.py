#!/usr/bin/env python3
"""Profiles programs of this folder, and prints each launch's predicted time beside the H100's from h100.tsv.

compare.py cores memory ordinary modern/attention held_out
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from record import COUNTERS, arguments_of, compiler_words

HERE = Path(__file__).resolve().parent
HEDDLE = HERE.parents[1] / "build/bin/heddle"


def compare(name: str) -> None:
    with (HERE / "h100.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["program"] == name]
    with tempfile.NamedTemporaryFile() as file:
        command = [str(HEDDLE), "profile", "--json", file.name, *compiler_words(name), "--", *arguments_of(name)]
        subprocess.run(command, check=True, capture_output=True)
        launches = json.loads(Path(file.name).read_text())["launches"]
    ratios: list[tuple[float, str]] = []
    for row, launch in zip(rows, launches, strict=True):
        label = row["launch"]
        for counter in COUNTERS:
            if row[counter] and int(row[counter]) != launch[counter]:
                print(f"{label}: {counter} is {launch[counter]}, and {row[counter]} on the H100")
        if row["time_us"]:
            measured, predicted = float(row["time_us"]), launch["predicted_time_us"]
            ratios.append((predicted / measured, label))
            print(f"{label:56}{measured:8.1f}{predicted:8.1f}{predicted / measured - 1:+6.0%}  {launch['bound']}")
    if ratios:
        median = statistics.median(abs(ratio - 1) for ratio, _ in ratios)
        worst, label = max((max(ratio, 1 / ratio), label) for ratio, label in ratios)
        print(
            f"{name}: {len(ratios)} launches, median error {median:.1%}, worst {worst:.2f} times ({label})", flush=True
        )


if __name__ == "__main__":
    for program in sys.argv[1:]:
        compare(program)
