"""What `heddle check` says, in each format, and how it runs programs. test_check.py tests what it finds."""

import json
import re
import shlex
import urllib.parse
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Built, Heddle

SOURCE = (ROOT / "tests/tools/check/report_scene.cu").read_text().replace("// SPILL", "// SPILL \x1b[2J")
NAME = "a <b>&c.cu"
# What each example's report must say of the cause.
CAUSES = {
    "01_missing_guard": "1024 threads for 1000 elements; guard the access with `if (i < n)`",
    "02_thread_index_alone": "`threadIdx` without `blockIdx`",
    "03_count_for_bytes": "512 looks like a count of elements",
    "04_grid_rounded_down": "256 threads for 300 elements, so its grid was probably rounded down",
    "05_missing_barrier": "call `__syncthreads()` between the two",
    "06_counter_not_atomic": "`atomicAdd`",
    "07_missing_synchronize": "`cudaDeviceSynchronize()`",
    "08_too_many_threads": "at most 1024 threads",
    "09_swapped_direction": "`cudaMemcpyDeviceToHost` fetches",
    "10_host_pointer_in_kernel": "Pass a pointer from `cudaMalloc`",
    "11_device_pointer_on_host": "Move the data with `cudaMemcpy`",
    "12_missing_free": "call `cudaFree`",
}


def line_of(word: str) -> int:
    return next(number for number, line in enumerate(SOURCE.splitlines(), 1) if f"// {word}" in line)


def findings_in(path: Path) -> list[dict[str, Any]]:
    report = json.loads(path.read_text())
    assert report["version"] == 1
    return list(report["findings"])


def kinds_in(path: Path) -> list[str]:
    return [finding["kind"] for finding in findings_in(path)]


@pytest.fixture(scope="module")
def scene(tmp_path_factory: pytest.TempPathFactory) -> Heddle:
    """A folder with the program, and with the results of one run in `results`."""
    heddle = Heddle(tmp_path_factory.mktemp("scene"))
    heddle("cc", "-O2", heddle.write(f"src/{NAME}", SOURCE), "-o", "scene")
    (heddle.folder / "results").mkdir()
    heddle.execute("./scene", env={"HEDDLE_TOOL": "check", "HEDDLE_RESULTS": heddle.folder / "results"})
    return heddle


@pytest.mark.parametrize("source", sorted(ROOT.glob("examples/bugs/*.cu")), ids=lambda source: source.stem)
def test_example_gets_its_kind_lines_and_cause(heddle: Heddle, source: Path) -> None:
    text = heddle("check", "--json", "report.json", source, status=1).stderr
    lines = source.read_text().splitlines()
    (finding,) = findings_in(heddle.folder / "report.json")
    assert lines[0].startswith(f"// {finding['kind']}:")
    marked = {number for number, line in enumerate(lines, 1) if line.endswith("// BUG")}
    assert {location["line"] for location in finding["locations"] if location["primary"]} == marked
    assert CAUSES[source.stem] in finding["help"]
    if source.stem == "01_missing_guard":
        assert text.replace(f"{ROOT}/", "").strip() in (ROOT / "docs/check.md").read_text()


def test_text_points_at_the_access_and_the_allocation(scene: Heddle) -> None:
    text = scene("check", "--results", "results", status=1).stderr
    assert "error[out-of-bounds]: kernel `spill<int, 1>` writes past the end of `memory` (3 times)" in text
    source, marks = re.search(r"(.*// SPILL.*)\n(.*)", text).groups()  # type: ignore[union-attr]
    assert (
        "".join(char for char, mark in zip(source, marks, strict=False) if mark == "^") == "cells[threadIdx.x + kExtra]"
    )
    assert "thread (31,0,0) writes element 32, but the last is 31" in text
    assert f"--> src/{NAME}:{line_of('ALLOCATE')}:3" in text
    assert f"called from `main` at src/{NAME}:{line_of('OBTAIN')}" in text
    assert text.endswith("heddle check: 3 errors and 1 warning in 5 launches\n")
    assert "\x1b" not in text


def test_colour_changes_nothing_else(scene: Heddle) -> None:
    plain = scene("check", "--results", "results", status=1, env={"CLICOLOR_FORCE": 1, "NO_COLOR": 1}).stderr
    coloured = scene("check", "--results", "results", status=1, env={"CLICOLOR_FORCE": 1, "NO_COLOR": None}).stderr
    assert coloured != plain
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain


def test_json_has_the_contracts_fields(scene: Heddle) -> None:
    findings = json.loads(scene("check", "--results", "results", "--json", "-", status=1).stdout)["findings"]
    assert [(each["kind"], each["severity"], each["kernel"]) for each in findings] == [
        ("out-of-bounds", "error", "spill<int, 1>"),
        ("data-race", "error", "collide"),
        ("leak", "error", ""),
        ("block-size", "warning", "idle"),
    ]
    assert findings[0]["count"] == 3
    assert [(each["file"], each["line"]) for each in findings[0]["locations"]] == [
        (f"src/{NAME}", line_of("SPILL")),
        (f"src/{NAME}", line_of("ALLOCATE")),
    ]
    assert findings[3]["locations"][0]["line"] == line_of("IDLE")


def test_sarif_names_files_from_the_checkout(scene: Heddle) -> None:
    (scene.folder / ".git").mkdir()
    (scene.folder / "build").mkdir()
    result = scene("check", "--results", "../results", "--sarif", "-", status=1, cwd=scene.folder / "build")
    (run,) = json.loads(result.stdout)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert all(rules[each["ruleIndex"]]["id"] == each["ruleId"] for each in run["results"])
    assert all(f"### {rule['id']}\n" in (ROOT / "docs/check.md").read_text() for rule in rules)
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == urllib.parse.quote(f"src/{NAME}")
    region = place["region"]
    line = SOURCE.splitlines()[region["startLine"] - 1]
    assert line[region["startColumn"] - 1 : region["endColumn"] - 1] == "cells[threadIdx.x + kExtra]"


def test_html_keeps_the_programs_text_as_text(scene: Heddle) -> None:
    tags: set[str] = set()
    texts: list[str] = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            tags.add(tag)

        def handle_data(self, data: str) -> None:
            texts.append(data)

    Reader().feed(scene("check", "--results", "results", "--html", "-", status=1).stdout)
    assert "section" in tags
    assert not tags & {"script", "int,", "link", "img"}
    assert all(text in "".join(texts) for text in ('<script>alert("&")</script>', NAME, "spill<int, 1>"))


@pytest.mark.parametrize(
    ("options", "kinds", "status"),
    [
        ("--only leak,block-size", ["leak", "block-size"], 1),
        ("--only spill", ["out-of-bounds"], 1),
        ("--only data-race --only 'col*' --skip warnings", ["data-race"], 1),
        ("--skip out-of-bounds,collide --skip leak", ["block-size"], 0),
        ("--suppressions known.txt", ["block-size"], 0),
    ],
)
def test_filters(scene: Heddle, options: str, kinds: list[str], status: int) -> None:
    known = f"""# Each of these matches, but the last.
        out-of-bounds kernel:spill
        * "file:{NAME}:{line_of("COLLIDE")}"  # The race.
        leak file:src/*.cu:{line_of("OBTAIN")}
        block-size file:*.cu:1"""
    scene.write("known.txt", known)
    text = scene("check", "--results", "results", "--json", "some.json", *shlex.split(options), status=status).stderr
    assert kinds_in(scene.folder / "some.json") == kinds
    assert f"({4 - len(kinds)} more findings hidden)" in text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_suppressions_as_windows_saves_them(scene: Heddle, encoding: str) -> None:
    scene.write("windows.txt", "out-of-bounds\r\ndata-race kernel:collide\r\nleak\r\n".encode(encoding))
    assert "(3 more findings hidden)" in scene("check", "--results", "results", "--suppressions", "windows.txt").stderr


@pytest.mark.parametrize("tool", ["check", "profile", "trace"])
def test_a_report_is_not_lost_and_replaces_no_input(scene: Heddle, tool: str) -> None:
    full = scene.execute("sh", "-c", '"$@" > /dev/full', "sh", scene.command, tool, "--json", "-", "true", status=2)
    assert "No space left" in full.stderr
    for report, program in [(f"src/{NAME}", f"src/../src/{NAME}"), (f"src/{NAME}", "./scene"), ("scene", "./scene")]:
        assert "would overwrite" in scene(tool, "--json", report, program, status=2).stderr
    assert (scene.folder / "src" / NAME).read_text() == SOURCE
    assert "two reports" in scene(tool, "--json", "both", "--html", "./both", "./scene", status=2).stderr


@pytest.mark.parametrize("name", ["03_count_for_bytes", "05_missing_barrier", "06_counter_not_atomic"])
def test_report_does_not_depend_on_the_workers(heddle: Heddle, built: Built, name: str) -> None:
    program = built(ROOT / f"examples/bugs/{name}.cu")
    reports = {heddle("check", "--threads", threads, program, status=1).stderr for threads in [1, *[2, 4, 8] * 4]}
    assert len(reports) == 1


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--only data-races ./scene", "there is no kind 'data-races'; the kinds are out-of-bounds,"),
        ("--only data_race --results results", "neither a kind nor a kernel that was launched"),
        ("--suppressions bad.txt ./scene", "bad.txt:2: 'spill' is neither kernel:PATTERN nor"),
        ("--shuffle x ./scene", "--shuffle takes a whole number"),
        ("--json nowhere/x.json ./scene", "cannot write nowhere/x.json"),
        ("--device gpu ./scene", "works on the CPU device"),
        ("--results nowhere", "cannot read the results in nowhere"),
    ],
)
def test_bad_options_are_refused_before_the_run(scene: Heddle, options: str, complaint: str) -> None:
    scene.write("bad.txt", "leak\nleak spill\n")
    result = scene("check", *options.split(), status=2)
    assert complaint in result.stderr
    assert result.stdout == ""


def test_status_is_the_programs_own_without_an_error(scene: Heddle) -> None:
    assert "no errors and 1 warning in 1 launch" in scene("check", "./scene", "clean", status=5).stderr
    assert "never used the device" in scene("check", "true").stderr


def test_report_survives_a_crash(scene: Heddle) -> None:
    text = scene(
        "check", "--shuffle", "3", "--skip", "warnings", "--json", "crash.json", "./scene", "abort", status=1
    ).stderr
    assert kinds_in(scene.folder / "crash.json") == ["out-of-bounds", "data-race"]
    assert "ended by signal 6" in text
    assert "--shuffle 3" in text


def test_child_processes_are_merged_and_ranks_are_not(scene: Heddle) -> None:
    script = "./scene; ./scene; OMPI_COMM_WORLD_RANK=1 ./scene; OMPI_COMM_WORLD_RANK=0 ./scene"
    result = scene("check", "--only", "out-of-bounds", "--json", "all.json", "sh", "--", "-c", script, status=1)
    found = [(each.get("rank"), each["count"]) for each in findings_in(scene.folder / "all.json")]
    assert found == [(None, 6), (0, 3), (1, 3)]
    assert result.stdout == "done\n" * 4
    assert "rank 1: kernel" in result.stderr


def test_each_rank_of_a_job_writes_its_own_file(scene: Heddle) -> None:
    task = {"SLURM_JOB_ID": 9, "SLURM_STEP_ID": 0, "SLURM_PROCID": 2}
    scene("check", "--json", "job.json", "./scene", "clean", status=5, env=task)
    assert findings_in(scene.folder / "job.rank2.json")[0]["rank"] == 2


def test_stripped_program_still_gets_a_report(scene: Heddle) -> None:
    scene.execute("strip", "scene", "-o", "stripped")
    text = scene("check", "./stripped", status=1).stderr
    assert re.search(r"128 bytes, allocated here, in stripped\+0x", text)
    assert f"{NAME}:{line_of('SPILL')}" in text
    assert "some code has no line numbers" in text
