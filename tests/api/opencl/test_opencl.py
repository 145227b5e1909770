"""OpenCL programs under the heddle command. tests/api/opencl tests the API and the language."""

import json
import re
import shutil
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, TOOLKIT, Heddle

EXAMPLES = ROOT / "examples/opencl"


def edited(heddle: Heddle, name: str, old: str, new: str) -> int:
    """Copies the examples to the scratch folder with one edit, and gives the number of its line."""
    shutil.copytree(EXAMPLES, heddle.folder, dirs_exist_ok=True)
    text = (EXAMPLES / name).read_text()
    heddle.write(name, text.replace(old, new))
    heddle.write("transpose.c", (EXAMPLES / "transpose.c").read_text().replace("kSize = 2048", "kSize = 64"))
    return text[: text.index(old)].count("\n") + 1


def checked(heddle: Heddle, program: str) -> tuple[list[dict[str, Any]], str]:
    result = heddle("check", "--json", "report.json", "-lOpenCL", program, status=1)
    return json.loads((heddle.folder / "report.json").read_text())["findings"], result.stderr


def places(finding: dict[str, Any]) -> set[tuple[str, int]]:
    return {(Path(place["file"]).name, place["line"]) for place in finding["locations"]}


def test_clinfo_lists_heddle_alone_and_without_errors(heddle: Heddle) -> None:
    result = heddle("run", "--devices", "2", "clinfo")
    assert re.search(r"Number of platforms +1\n +Platform Name +heddle\n", result.stdout)
    assert re.search(r"Number of devices +2\n", result.stdout)
    assert re.search(r"<.*(error|mismatch).*>", result.stdout) is None
    assert result.stderr == ""


def test_loader_finds_an_installed_heddle_by_its_path(heddle: Heddle) -> None:
    vendors = heddle.write("vendors/heddle.icd", f"{TOOLKIT}/lib64/libheddle-opencl.so\n").parent
    listed = heddle.execute("clinfo", "--list", env={"OCL_ICD_VENDORS": vendors, "HEDDLE_MODEL": "a100"}).stdout
    assert "heddle" in listed
    assert "A100" in listed


@pytest.mark.parametrize("source", sorted(EXAMPLES.glob("*.c")), ids=lambda source: source.stem)
def test_example_passes_its_own_check(heddle: Heddle, source: Path) -> None:
    result = heddle("run", "--tier", "warp", "-lOpenCL", source)
    assert " 0 wrong" in result.stdout
    assert result.stderr == ""


def test_check_passes_a_correct_program(heddle: Heddle) -> None:
    edited(heddle, "transpose.cl", "barrier", "barrier")
    assert "tiled" in heddle("check", "-lOpenCL", "transpose.c").stdout


def test_check_finds_a_missing_barrier_in_the_kernels_file(heddle: Heddle) -> None:
    line = edited(heddle, "transpose.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "")
    (finding,), text = checked(heddle, "transpose.c")
    assert (finding["kind"], finding["kernel"]) == ("data-race", "tiled")
    assert {("transpose.cl", line - 2), ("transpose.cl", line + 4)} <= places(finding)
    assert all(words in text for words in ("work-item", "`tile", "barrier(CLK_LOCAL_MEM_FENCE"))
    assert "thread" not in text


def test_check_shows_the_lines_of_a_string(heddle: Heddle) -> None:
    edited(heddle, "vector_add.c", "if (i < n) c[i] = a[i] + b[i];", "c[i] = i < n ? a[i] + b[i] : 0;")
    (finding,), text = checked(heddle, "vector_add.c")
    assert finding["kind"] == "out-of-bounds"
    assert any(re.fullmatch(r"program-\w+\.cl", file) and line == 3 for file, line in places(finding))
    assert "c[i] = i < n ? a[i] + b[i] : 0;" in text
    assert "clCreateBuffer(setup.context" in text


def test_profile_counts_the_sectors_of_each_transpose(heddle: Heddle) -> None:
    edited(heddle, "transpose.cl", "barrier", "barrier")
    heddle("profile", "--json", "profile.json", "-lOpenCL", "transpose.c")
    launches = json.loads((heddle.folder / "profile.json").read_text())["launches"]
    stores = {launch["kernel"]: launch["global_store_sectors"] for launch in launches}
    assert stores == {"naive": 64 * 64, "tiled": 64 * 64 // 8}


def test_a_fault_in_a_kernel_is_explained(heddle: Heddle) -> None:
    edited(heddle, "vector_add.c", "c[i] = a[i] + b[i];", "c[(long)i << 40] = 0;")
    result = heddle("run", "-lOpenCL", "vector_add.c", status=1)
    assert re.search(r"heddle: OpenCL: .*address", result.stderr)
    assert "OpenCL error -5" in result.stderr
