"""`heddle grade`. `make test-grade` runs the long tests too."""

import csv
import json
import os
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Heddle

PROBLEMS = ROOT / "problems"
SOLVE = "void solve(const float* a, const float* b, float* c, int n) { %s }"
KERNEL = """__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * 256 + threadIdx.x;
  %s
}
"""
LAUNCH = "add<<<(n + 255) / 256, 256>>>(a, b, c, n);"
GUARDED = "if (i < n) c[i] = a[i] + b[i];"
ON_HOST = """float *x = new float[n], *y = new float[n];
    cudaMemcpy(x, a, 4 * n, cudaMemcpyDefault), cudaMemcpy(y, b, 4 * n, cudaMemcpyDefault);
    for (int i = 0; i < n; ++i) x[i] += y[i];
    cudaMemcpy(c, x, 4 * n, cudaMemcpyDefault);"""
BY_LIBRARY = """cublasHandle_t handle; cublasCreate(&handle); const float one = 1;
    cublasScopy(handle, n, b, 1, c, 1), cublasSaxpy(handle, n, &one, a, 1, c, 1);"""
ENDLESS = "while (c[0] != 0.25f) c[i % n] = a[i % n] + c[i % n] + 1;"

# Each kind's source, its marks for results, check and speed, and words of its report.
KINDS = {
    "leaky": (KERNEL % GUARDED + SOLVE % f"void* p; cudaMalloc(&p, 4); {LAUNCH}", [60, 20, 20], "1.00 times"),
    "host": (SOLVE % ON_HOST, [60, 20, 0], "the host does work"),
    "broken": ("#error \x1b[2J", [0, 0, 0], "does not compile"),
    "racy": (KERNEL % f"{GUARDED} if (i == n - 1) c[0] = a[0] + b[0] + c[0] * 0;" + SOLVE % LAUNCH, [60, 0], "race"),
    "slow": (
        KERNEL % "for (; i < n; i += 256) c[i] = a[i] + b[i];" + SOLVE % "add<<<1, 256>>>(a, b, c, n);",
        [60, 20, 0],
        "times",
    ),
    "wrong": (KERNEL % "if (i < n) c[i] = a[i] + b[0];" + SOLVE % LAUNCH, [30, 10, 0], "c[1] is"),
    "crashing": (SOLVE % "c[0] = a[0] + b[0];", [0, 0, 0], "device-pointer-on-host"),
    "quitting": ("#include <cstdlib>\n" + SOLVE % "exit(0);", [0, 0, 0], "ended before"),
    "greedy": (
        KERNEL % GUARDED + SOLVE % f"void* p; if (cudaMalloc(&p, 3ul << 31) == 0) {LAUNCH}",
        [0, 0, 0],
        "out of memory",
    ),
    "library": ("#include <cublas_v2.h>\n" + SOLVE % BY_LIBRARY, [60, 20, 0], "a library does work"),
    "endless": (KERNEL % ENDLESS + SOLVE % LAUNCH, [0, 0, 0], "ran for more than"),
}


def make_problem(heddle: Heddle, **settings: object) -> Path:
    folder = Path(shutil.copytree(PROBLEMS / "vector_add", heddle.folder / "problem", dirs_exist_ok=True))
    own = {"title": "Sums", "cases": [[1], [300]], "timed": [1 << 18]}
    (folder / "problem.json").write_text(json.dumps(own | settings), encoding="utf-8-sig")
    return folder


def grade_all(heddle: Heddle, problem: Path, *options: object) -> list[dict[str, Any]]:
    scratch = heddle.folder / "tmp"
    scratch.mkdir(exist_ok=True)
    run = heddle("grade", "--json", "-", *options, problem, "class", env={"TMPDIR": scratch}, timeout=3600)
    assert not list(scratch.iterdir())
    assert [link for link in Path("/proc").glob("[0-9]*/cwd") if str(scratch) in os.path.realpath(link)] == []
    assert "\x1b" not in run.stderr
    grades: list[dict[str, Any]] = json.loads(run.stdout)["submissions"]
    for grade in grades:
        _, marks, words = KINDS[Path(grade["submission"]).stem.split("-")[-1]]
        assert [part["score"] for part in grade["parts"].values()][: len(marks)] == marks, grade
        assert words in json.dumps(grade)
    return grades


def test_a_class_is_graded_into_a_table(heddle: Heddle) -> None:
    for name, kind in (("=1+1-leaky.cu", "leaky"), ("ana b-host/src/mine.cu", "host"), ("zoë-broken.cu", "broken")):
        heddle.write(f"class/{name}", "\ufeff" + KINDS[kind][0].replace("\n", "\r\n"))
    grade_all(heddle, make_problem(heddle), "--csv", "marks.csv")
    rows = csv.DictReader((heddle.folder / "marks.csv").read_text().splitlines())
    scores = [(row["submission"], float(row["score"])) for row in rows]
    assert scores == [("'=1+1-leaky.cu", 100), ("ana b-host", 80), ("zoë-broken.cu", 0)]


def test_mistakes_of_the_teacher_are_named_at_once(heddle: Heddle) -> None:
    source = heddle.write("mine.cu", "")
    assert len(heddle("grade", "--list").stdout.split("\n\n")[0].splitlines()) == len(list(PROBLEMS.glob("*/")))
    assert "--list" in heddle("grade", "sorting", source, status=2).stderr
    assert "No such file" in heddle("grade", "transpose", "absent.cu", status=2).stderr
    assert "overwrite" in heddle("grade", "--csv", source, "transpose", source, status=2).stderr
    assert "'secnds'" in heddle("grade", make_problem(heddle, secnds=1), source, status=2).stderr
    assert "'cases' must be" in heddle("grade", make_problem(heddle, cases=[1]), source, status=2).stderr


@pytest.mark.grading
def test_marks_do_not_depend_on_the_workers(heddle: Heddle) -> None:
    """GRADED_SUBMISSIONS sets their number."""
    for number in range(int(os.environ.get("GRADED_SUBMISSIONS", "200"))):
        kind = list(KINDS)[number % len(KINDS)]
        heddle.write(f"class/{number:03}-{kind}.cu", f"// Student {number}\n{KINDS[kind][0]}")
    problem = make_problem(heddle, seconds=int(os.environ.get("GRADED_SECONDS", "10")))
    tables = []
    for jobs in (1, 2):
        grade_all(heddle, problem, "--jobs", jobs, "--csv", "marks.csv")
        tables.append((heddle.folder / "marks.csv").read_text())
    assert tables[0] == tables[1]


@pytest.mark.grading
@pytest.mark.parametrize("problem", sorted(PROBLEMS.glob("*/")), ids=lambda folder: folder.name)
def test_the_reference_earns_all_marks(heddle: Heddle, problem: Path) -> None:
    heddle("grade", "--gradescope", "results.json", problem.name, problem / "reference.cu", timeout=600)
    results = json.loads((heddle.folder / "results.json").read_text())
    assert results["score"] == sum(test["max_score"] for test in results["tests"]) == 100, results
    signature = (problem / "starter.cu").read_text().split("void solve")[1].split(")")[0]
    assert f"void solve{signature});" in (problem / "README.md").read_text()
