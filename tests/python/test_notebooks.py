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
    "8_reduction": ["after barrier 3", "sum[0] = 31", "interleaved  48 divergent", "folded       5 divergent"],
    "9_tiling": ["block (1,2) of 3×3 blocks", "row 4, column 2", "plain: 131072 requests", "tiled: 8192 requests"],
    "10_scan": ["error[data-race]", "array([ 3,  4,  8,  9, 14, 23, 25, 31]"],
    "11_streams": ["a copy of pinned memory", "error[stream-race]"],
    "12_debugger": ["had 0 degrees", "no errors", "{-3, -4, -5, -6, -7, 0, 0, 0}", "$2 = -3", "$3 = 0"],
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


def test_stop_ends_an_endless_kernel_and_reset_recovers() -> None:
    kernels = """%%cuda
        __global__ void spin(float* a, int step) {
          for (int i = threadIdx.x; i < 64; i += step) a[i] = a[i] * 0.5f + 1;
        }
    """
    stop = "threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()"
    cells = {
        "%load_ext heddle\nimport heddle, os, signal, threading, numpy as np": "",
        kernels: "Compiled spin",
        "kept = heddle.to_device(np.zeros(64, np.float32))\nspin[1, 32](kept, 32)": "",
        f"{stop}\nspin[2, 32](kept, 0)": "KeyboardInterrupt",
        "kept.to_host()": "call heddle.reset()",
        "heddle.reset()\nkept.to_host()": "lost in heddle.reset()",
        "a = np.zeros(64, np.float32)\nspin[1, 32](a, 32)\nprint(a.sum())": "64.0",
    }
    shown = execute([v4.new_code_cell(source) for source in cells], allow_errors=True)
    for wanted, text in zip(cells.values(), shown, strict=True):
        assert wanted in text
