"""PyTorch and Triton under `heddle run` and the tools."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from environment import PROGRAMS, Python, found, planted
from harness import ROOT, TOOLKIT

slow = pytest.mark.slow


@pytest.fixture(autouse=True)
def _needs_torch(python: Python) -> None:
    python.need("torch")


def test_operators(python: Python) -> None:
    python.test("test_operators.py")


@pytest.mark.parametrize("model", ["h100", pytest.param("a100", marks=slow)])
def test_triton(python: Python, model: str) -> None:
    python.test("test_triton.py", "--model", model)


@slow
@pytest.mark.parametrize("only", ["function", "training"])
def test_torch_compile(python: Python, only: str) -> None:
    python.test("test_compile.py", only=only)


@slow
@pytest.mark.parametrize("file", ["test_operators.py", "test_triton.py", "test_compile.py"])
def test_correct_programs_get_no_finding(python: Python, file: str) -> None:
    report = python.test(file, command="check", only="not in_place_and_freed")
    assert "no errors" in report
    assert "warning[" not in report


def test_the_checker_finds_each_bug_at_its_line(python: Python) -> None:
    findings = python.findings(PROGRAMS / "triton_bugs.py")
    assert found(findings) == planted(PROGRAMS / "triton_bugs.py")
    overrun = findings[0]
    assert overrun["message"] == "kernel `one_too_many` writes past the end of `target`"
    access, allocation, launch = overrun["locations"]
    assert access["label"].endswith("of program (3,0,0) writes element 1000, but the last is 999")
    assert "1000 elements of float16" in allocation["label"]
    assert (PROGRAMS / "triton_bugs.py").read_text().splitlines()[launch["line"] - 1].endswith("# launch")
    advice = {finding["kind"]: finding["help"] for finding in findings if finding["severity"] == "error"}
    assert "`mask=`" in advice["out-of-bounds"]
    assert "`tl.atomic_add`" in advice["data-race"]
    assert "wait_stream" in advice["stream-race"]


@slow
def test_the_profile_has_tritons_lines_and_the_hosts_operators(python: Python) -> None:
    result = python("profile", "--verbose", "--json", "report.json", PROGRAMS / "triton_bugs.py")
    assert "heddle: aten::addmm runs on the host" in result.stderr
    report = json.loads((python.heddle.folder / "report.json").read_text())
    source = (PROGRAMS / "triton_bugs.py").read_text().splitlines()
    [lines] = [launch["lines"] for launch in report["launches"] if launch["kernel"] == "softmax"]
    [load] = [line for line in lines if line["global_load_requests"]]
    assert source[load["line"] - 1].lstrip().startswith("row = tl.load(")
    [product] = [each for each in report["transfers"] if each.get("name") == "aten::addmm"]
    assert (product["kind"], product["bytes"], product["flops"]) == ("operator", 4 * (3 * 64 + 8), 2 * 8**3)
    assert any("ran on the host" in note and "aten::addmm (1)" in note for note in report["notes"])


@slow
@pytest.mark.parametrize("command", ["run", "check"])
def test_two_ranks_end_with_the_weights_of_one(python: Python, command: str) -> None:
    parts = "replicated", "sharded", "flat_sharded", "messages"
    result = python(command, "torchrun", "--", "--standalone", "--nproc-per-node", 2, PROGRAMS / "ranks.py", *parts)
    assert sorted(result.stdout.splitlines()) == sorted(f"{part} {rank}" for part in parts for rank in (0, 1))


@slow
def test_two_devices_in_one_process(python: Python) -> None:
    script = """
import torch
model, x = torch.nn.Linear(4, 2).cuda(), torch.randn(6, 4, device="cuda")
torch.testing.assert_close(torch.nn.DataParallel(model)(x), model(x))
assert torch.equal(x.T.to("cuda:1", torch.double).cpu(), x.T.double().cpu())
x + x.to("cuda:1")
"""
    result = python("run", "--devices", 2, python.heddle.write("script.py", script), status=1)
    assert "found at least two devices, cuda:0 and cuda:1" in result.stderr


LOADERS = {
    "load": "load('squares', ['square.cu'], is_python_module=False)",
    "load_inline": (
        "load_inline('squares', '', open('square.cu').read(), is_python_module=False, no_implicit_headers=True)"
    ),
    "setuptools": "torch.ops.load_library(glob.glob('squares*.so')[0])",
}
SETUP = """
from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CUDAExtension
setup(name="squares", ext_modules=[CUDAExtension("squares", ["square.cu"])], cmdclass={"build_ext": BuildExtension})
"""


@slow
@pytest.mark.parametrize("loader", LOADERS)
def test_an_extension_builds_runs_and_is_checked(python: Python, loader: str) -> None:
    shutil.copy(PROGRAMS / "square.cu", python.heddle.folder)
    if loader == "setuptools":
        python("run", python.heddle.write("setup.py", SETUP), "--", "build_ext", "--inplace")
    script = f"""
import glob, torch
from torch.utils.cpp_extension import load, load_inline
{LOADERS[loader]}
for dtype in torch.float, torch.bfloat16:
    assert torch.ops.squares.square(torch.arange(4, dtype=dtype, device="cuda"), 0).tolist() == [0, 1, 4, 9]
assert torch.ops.squares.multiprocessors() == 132
torch.ops.squares.square(torch.ones(100, dtype=torch.half, device="cuda"), 1)
"""
    read, finding = python.findings(python.heddle.write("script.py", script))
    assert "reads past the end" in read["message"]
    assert "writes past the end of `squares`" in finding["message"]
    assert "100 elements of c10::Half" in finding["locations"][1]["label"]
    assert finding["locations"][-1]["line"] == script.count("\n")
    assert loader == "load_inline" or found([finding]) == planted(PROGRAMS / "square.cu")


USERS_TEST = """
import torch

def test_clean(heddle_check):
    assert torch.ones(4, device="cuda").sum() == 4

def test_careless(heddle_check):
    torch.empty(4, device="cuda").sum()

def test_unwatched():
    assert torch.ones(4, device="cuda").sum() and torch.cuda.memory_reserved()
"""


@slow
def test_plain_pytest_with_the_plugin(python: Python) -> None:
    python.heddle.write("conftest.py", "import torch")
    python.heddle.write("test_mine.py", USERS_TEST)
    variables = python.variables() | {"PYTHONPATH": TOOLKIT / "python", "HEDDLE_DEVICE": None}
    output = python.heddle.execute("pytest", "-p", "heddle.pytest_plugin", env=variables, status=1).stdout
    assert "FAILED test_mine.py::test_careless" in output
    assert "1 failed, 2 passed" in output


@slow
@pytest.mark.parametrize(
    ("first", "device", "said"),
    [("import torch", "cpu", "PyTorch was imported before heddle"), ("", "gpu", "")],
    ids=["too late", "for a gpu"],
)
def test_torch_is_left_alone(python: Python, first: str, device: str, said: str) -> None:
    script = f"""{first}
import heddle.clients, os, sys
heddle.clients.install()
import torch, triton
print("TRITON_PTXAS_PATH" in os.environ, "heddle.clients.pytorch.registry" in sys.modules)
"""
    variables = python.variables() | {"PYTHONPATH": TOOLKIT / "python", "HEDDLE_DEVICE": device}
    result = python.heddle.execute("python", "-c", script, env=variables)
    assert result.stdout == f"{device == 'cpu'} False\n"
    assert said in result.stderr


@slow
def test_the_notebook(python: Python) -> None:
    python.need("nbclient")
    variables = python.variables() | {"PYTHONPATH": TOOLKIT / "python", "IPYTHONDIR": python.heddle.folder}
    notebook = Path(shutil.copy(ROOT / "notebooks/pytorch.ipynb", python.heddle.folder))
    python.heddle.execute("jupyter", "execute", "--inplace", notebook, env=variables, timeout=600)
    shown = json.dumps([cell.get("outputs") for cell in json.loads(notebook.read_text())["cells"]])
    for text in "NVIDIA H100", "on cuda:0", "same device", "past the end of `rows`", "no errors", "ran on the host":
        assert text in shown


@slow
def test_the_operator_database(python: Python) -> None:
    python("run", PROGRAMS / "operator_database.py", "--", "verdicts.json", "--samples", 10)
    verdicts = json.loads((python.heddle.folder / "verdicts.json").read_text())
    counts = Counter(verdict for verdict, _ in verdicts.values())
    assert {name: why for name, (verdict, why) in verdicts.items() if verdict == "wrong"} == {}
    assert counts["agrees"] >= 0.97 * (counts["agrees"] + counts["fails"]) > 500


@slow
def test_a_language_model_says_the_same(python: Python) -> None:
    python.need("transformers")
    script = """
from transformers import AutoModelForCausalLM, AutoTokenizer
prompt = AutoTokenizer.from_pretrained("distilbert/distilgpt2")("A loom is", return_tensors="pt")
model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
for device in "cpu", "cuda":
    print(model.to(device).generate(**prompt.to(device), max_new_tokens=20, do_sample=False).tolist())
"""
    on_cpu, on_device = python("run", python.heddle.write("script.py", script)).stdout.splitlines()
    assert on_device == on_cpu


@slow
def test_torchvisions_own_operators(python: Python) -> None:
    python.need("torchvision")
    script = """
import torch, torchvision
boxes = torch.tensor([[0, 0, 4, 4], [0, 0, 4, 3], [5, 5, 6, 6.0]], device="cuda")
print(torchvision.ops.nms(boxes, boxes[:, 3], 0.5).tolist())
"""
    assert python("run", python.heddle.write("script.py", script)).stdout == "[2, 0]\n"
