"""Runs the course from top to bottom in a Jupyter kernel, each exercise as it stands and then with its solution."""

import re
import sys
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Heddle, clean_environment
from nbclient import NotebookClient
from nbformat import read, v4

COURSE = ROOT / "notebooks"

# What the text of each lesson says that its cells will show.
FIRST_KERNEL = ["sent home by line", "doubled[5] was used", "error[out-of-bounds]", "doubled[4] were never written"]
SHOWN = {
    "1_first_kernel_python": FIRST_KERNEL,
    "1_first_kernel_cpp": FIRST_KERNEL,
    "2_memory": ["6 2 8 2 10", "error[host-pointer-on-device]", "--> cell:6", "= 1999998", "error[leak]"],
    "3_source_to_ptx": ["device pass, for 900", "mad.lo.s32", "setp.ge.s32", "@%p1 bra", "mul.wide.s32", "shl.b32"],
    "4_errors": ["the launch: invalid", "a later call:  an illegal", "out of memory", "error[data-race]"],
    "5_warps": ["warp 2: " + "#" * 16 + "." * 16, "warp 1: " + "#..." * 8, "<iframe", "array([496]"],
    "6_shared_memory": ["out[3] = 1", "<iframe", "error[data-race]", "True"],
    "7_occupancy": ["132 multiprocessors", "32 blocks  32 warps", "2 blocks  48 warps", "occupancy  12.5%"],
}


@pytest.fixture(autouse=True)
def environment(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    own = {"PYTHONPATH": str(Heddle.toolkit / "python"), "IPYTHONDIR": str(tmp_path)}
    monkeypatch.setattr("os.environ", clean_environment() | own | {"JUPYTER_PATH": f"{sys.prefix}/share/jupyter"})


def execute(cells: list[Any], *, allow_errors: bool = False) -> list[str]:
    """What each cell shows."""
    notebook = v4.new_notebook(cells=cells)
    NotebookClient(notebook, timeout=300, allow_errors=allow_errors, resources={"metadata": {"path": COURSE}}).execute()

    def text_of(output: Any) -> str:
        return "".join([output.get("text", ""), *output.get("data", {}).values(), *output.get("traceback", [])])

    return [re.sub(r"\x1b\[[\d;]*m", "", "".join(map(text_of, cell.outputs))) for cell in notebook.cells]


@pytest.mark.parametrize("path", sorted(COURSE.glob("[0-9]*.ipynb")), ids=lambda path: path.stem)
def test_lesson(path: Path) -> None:
    lesson = read(path, as_version=4).cells
    sources, verdicts = [], []
    for at, cell in enumerate(lesson):
        if cell.cell_type == "code":
            assert cell.outputs == [], "a lesson is stored without its outputs"
            sources.append(cell.source)
        if "exercise" in lesson[at - 1].metadata.get("tags", []):
            verdicts.append(len(sources) - 1)
            sources += [re.findall(r"```\w+\n(.*?)```", lesson[at + 1].source, re.DOTALL)[0], cell.source]
    shown = execute([v4.new_code_cell(source) for source in sources])
    assert verdicts
    for at in verdicts:
        assert shown[at].startswith("Not yet.")
        assert shown[at + 2] == "Correct.\n"
    everything = "\n".join(shown)
    assert [text for text in SHOWN[path.stem] if text not in everything] == []
    assert "Warning" not in everything


def test_the_magic_takes_options_and_explains_mistakes() -> None:
    program = """#include <cstdio>
        __global__ void k(int* x) { *x = N; }
        int main(int, char** args) { int* x; cudaMalloc(&x, 4); k<<<1, 1>>>(x); cudaFree(x); puts(args[1]); return N; }
    """
    cells = {
        "%load_ext heddle": "",
        f"%%cuda trace -DN=3 --save run -- 'a b'\n{program}": "x[0] = 3",
        "run.status, run.output": r"(3, 'a b\n')",
        f"%%cuda profile -DN=3 -- c\n{program}": "<iframe",
        "%%cuda\n\n__global__ void k() { missing(); }": "cell:3:",
        "%%cuda\nint main() { missing(); }": "The cell did not run.",
        "%%cuda check\n__global__ void k() {}": "needs a program with main()",
        "%%cuda debug\nint main() {}": "there is no command 'debug'",
    }
    shown = execute([v4.new_code_cell(source) for source in cells], allow_errors=True)
    for wanted, text in zip(cells.values(), shown, strict=True):
        assert wanted in text
