#!/usr/bin/env python3
"""Runs programs that time themselves under `--clock gpu`, and holds their figures against the H100's in h100.tsv.

compare.py course unseen vector_add reduction transpose matrix_multiply

To record a program of this folder, build it with `nvcc -O3 -arch=sm_90` and run it with LAB_RUNS=9.
"""

import csv
import itertools
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# The programs of examples/tuned, and their sizes.
LADDERS = {"vector_add": 1 << 22, "reduction": 1 << 20, "transpose": 1024, "matrix_multiply": 256, "tensor_cores": 512}
CLEAR_GAP = 1.2

Times = dict[tuple[str, str], float]


def predict(name: str) -> Times:
    source = ROOT / f"examples/tuned/{name}.cu" if name in LADDERS else HERE / f"{name}.cu"
    flags = [
        word for line in source.read_text().splitlines() if line.startswith("// link:") for word in line.split()[2:]
    ]
    size = [str(LADDERS[name])] if name in LADDERS else []
    command = [str(ROOT / "build/bin/heddle"), "run", "--device=cpu", "--clock=gpu", *flags, str(source), *size]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    rows = [(name, *line.split()[:2]) if name in LADDERS else line.split("\t") for line in lines]
    return {(lab, variant): float(time) for lab, variant, time in rows}


def compare(name: str) -> None:
    with (HERE / "h100.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["program"] == name]
    measured, predicted = {(row["lab"], row["variant"]): float(row["time_us"]) for row in rows}, predict(name)
    ratios = [predicted[key] / time for key, time in measured.items()]
    for (key, time), ratio in zip(measured.items(), ratios, strict=True):
        print(f"{' '.join(key):48}{time:10.1f}{predicted[key]:10.1f}{ratio - 1:+7.0%}")
    pairs = [
        (a, b) for a, b in itertools.permutations(measured, 2) if a[0] == b[0] and measured[a] > CLEAR_GAP * measured[b]
    ]
    wrong = [(a, b) for a, b in pairs if predicted[a] <= predicted[b]]
    for slow, fast in wrong:
        print(f"{slow[0]}: {slow[1]} should be slower than {fast[1]}")
    median, worst = (
        statistics.median(abs(ratio - 1) for ratio in ratios),
        max(max(ratio, 1 / ratio) for ratio in ratios),
    )
    print(f"{name}: {len(ratios)} times, median error {median:.1%}, worst {worst:.2f} times", end="; ")
    print(f"{len(pairs) - len(wrong)} of {len(pairs)} clear gaps in the right order", flush=True)


if __name__ == "__main__":
    for program in sys.argv[1:]:
        compare(program)
