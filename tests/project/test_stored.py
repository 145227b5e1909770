"""What users made and kept with an earlier release works with this one. See stored/README.md."""

import json
import lzma
import platform
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import TOOLKIT, Heddle

STORED = Path(__file__).with_name("stored")
RELEASES = sorted(folder for folder in STORED.iterdir() if folder.is_dir())
needs_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="the stored binaries are for x86-64")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name, autouse=True)
def unpack(request: pytest.FixtureRequest, heddle: Heddle) -> None:
    shutil.copytree(request.param, heddle.folder, dirs_exist_ok=True)
    shutil.copy(STORED / "scene.cu", heddle.folder)
    for packed in list(heddle.folder.rglob("*.xz")):
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
        packed.unlink()
    (heddle.folder / "scene").chmod(0o755)


def read(heddle: Heddle, name: str) -> Any:
    return json.loads((heddle.folder / name).read_text())


def fields(value: Any, path: str = "") -> set[tuple[str, str]]:
    """The path and the type of each value in a JSON document."""
    if isinstance(value, dict):
        return {field for key, each in value.items() for field in fields(each, f"{path}.{key}")}
    if isinstance(value, list):
        return {field for each in value for field in fields(each, f"{path}[]")}
    return {(path, "float" if type(value) is int else type(value).__name__)}


def assert_same_findings(heddle: Heddle) -> None:
    old, new = read(heddle, "report.json"), read(heddle, "new.json")
    assert fields(old) <= fields(new)
    assert new["version"] == old["version"]
    for before, now in zip(old["findings"], new["findings"], strict=True):
        assert all(before[key] == now[key] for key in ("kind", "severity", "kernel", "count"))
        assert before["locations"][0]["line"] == now["locations"][0]["line"]


@needs_x86
def test_program_runs(heddle: Heddle) -> None:
    assert heddle("run", "./scene").stdout == "93 64\n"
    assert heddle.execute("./scene", env={"LD_LIBRARY_PATH": TOOLKIT / "lib64"}).stdout == "93 64\n"


@needs_x86
@pytest.mark.parametrize("runtime", ["static", "shared"])
def test_object_links(heddle: Heddle, runtime: str) -> None:
    heddle("cc", "scene.o", "-cudart", runtime, "-o", "linked")
    assert heddle.execute("./linked").stdout == heddle("check", "./linked").stdout == "93 64\n"


@needs_x86
def test_program_gets_the_same_report(heddle: Heddle) -> None:
    heddle("check", "--json", "new.json", "./scene", "--", "faulty", status=1)
    assert_same_findings(heddle)


@pytest.mark.parametrize("program", [pytest.param("./scene", marks=needs_x86), "scene.cu"])
def test_baseline_holds(heddle: Heddle, program: str) -> None:
    result = heddle("profile", "--baseline", "baseline.json", "--json", "new.json", program)
    assert "baseline: passed" in result.stderr
    assert fields(read(heddle, "baseline.json")) <= fields(read(heddle, "new.json"))
    assert "worse" in heddle("profile", "--baseline", "baseline.json", program, "--", "faulty", status=1).stderr


def test_results_open(heddle: Heddle) -> None:
    heddle("check", "--results", "results", "--json", "new.json", status=1)
    assert_same_findings(heddle)
    (launch,) = json.loads(heddle("profile", "--results", "results", "--json", "-").stdout)["launches"]
    assert (launch["kernel"], launch["grid"]) == ("scale", [3, 1, 1])
    (launch,) = json.loads(heddle("trace", "--results", "results", "--json", "-").stdout)["launches"]
    assert [
        access["element"].partition("[")[2] for access in launch["threads"][64]["accesses"] if access["outside"]
    ] == ["64]"]


def test_suppressions_hide_the_same(heddle: Heddle) -> None:
    heddle("check", "--suppressions", "suppressions.txt", "--json", "new.json", "scene.cu", "--", "faulty", status=1)
    assert [finding["kind"] for finding in read(heddle, "new.json")["findings"]] == ["api-error"]
