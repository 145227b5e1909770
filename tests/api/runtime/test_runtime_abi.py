"""The runtime's ABI against that of NVIDIA's toolkit, where one of the same version is installed."""

import ctypes
import re
from pathlib import Path

import pytest
from harness import ROOT, TOOLKIT, Heddle

HEADER = "#include <cuda_runtime.h>\n"


@pytest.fixture
def theirs(nvcc: str, heddle: Heddle) -> Path:
    """The root of NVIDIA's toolkit."""
    if "release 13.0" not in heddle.execute(nvcc, "--version").stdout:
        pytest.skip("NVIDIA's toolkit is not version 13.0")
    planned = heddle.execute(nvcc, "--dryrun", "-c", heddle.write("empty.cu", "")).stderr
    return Path(re.findall(r'INCLUDES="-I([^"]+)"', planned)[0]).resolve().parent


def clang(heddle: Heddle, toolkit: Path, source: str, *flags: str) -> str:
    return heddle.execute("clang-19", "-w", "-I", toolkit / "include", *flags, heddle.write("probe.c", source)).stdout


def layouts(heddle: Heddle, toolkit: Path) -> dict[str, list[str]]:
    """For each named structure: the offset and name of each member, and then its size and alignment."""
    dump = clang(heddle, toolkit, HEADER, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    records = {}
    for block in dump.split("*** Dumping AST Record Layout"):
        if name := re.match(r"\s*0 \| (?:struct|union) (\w+)\n", block):
            members = [f"{at} {member}" for at, member in re.findall(r"(\d+) \|   .* (\w+)\n", block)]
            records[name[1]] = members + re.findall(r"\[sizeof=.*", block)
    return records


def test_structures_have_the_same_layouts(heddle: Heddle, theirs: Path) -> None:
    ours = layouts(heddle, TOOLKIT)
    expected = {name: layout for name, layout in layouts(heddle, theirs).items() if name.lower().startswith("cu")}
    assert len(expected) > 50
    for name, layout in expected.items():
        assert {line for line in layout if not line.endswith(" reserved")} <= set(ours.get(name, [])), name


def test_constants_have_the_same_values(heddle: Heddle, theirs: Path) -> None:
    tree = clang(heddle, theirs, HEADER, "-fsyntax-only", "-Xclang", "-ast-dump")
    macros = clang(heddle, theirs, HEADER, "-E", "-dM")
    names = re.findall(r"EnumConstantDecl .* (\w+) '", tree) + re.findall(r"#define (cuda\w+) \(*(?:0x)?\d", macros)
    assert len(names) > 700
    prints = "".join(f'printf("{name} %lld\\n", (long long){name});\n' for name in names)

    def values(toolkit: Path) -> list[str]:
        clang(heddle, toolkit, f"{HEADER}#include <stdio.h>\nint main(void) {{\n{prints}}}", "-o", "probe")
        return heddle.execute("./probe").stdout.splitlines()

    assert values(TOOLKIT) == values(theirs)


def test_functions_have_the_same_signatures(heddle: Heddle, theirs: Path) -> None:
    """Each of NVIDIA's declarations is repeated after heddle's, where a different type is an error."""
    tree = clang(heddle, theirs, HEADER, "-fsyntax-only", "-Xclang", "-ast-dump")
    functions = re.findall(r"FunctionDecl .* (cuda\w+) '([^']+)'", tree)
    assert len(functions) > 300
    repeats = "".join(f"__typeof__({signature}) {name};\n" for name, signature in functions)
    uses = "".join(f"void* use_{name} = {name};\n" for name, _ in functions)
    clang(heddle, TOOLKIT, HEADER + uses + repeats, "-fsyntax-only")


def shared_runtime(toolkit: Path) -> Path:
    return next(toolkit.glob("lib*/libcudart.so.13"))


def test_every_symbol_is_exported_with_its_version(heddle: Heddle, theirs: Path) -> None:
    def exported(toolkit: Path) -> set[str]:
        listing = heddle.execute("nm", "-D", "--defined-only", shared_runtime(toolkit)).stdout
        return set(re.findall(r"\w*cuda\w+@@\S+", listing))

    expected = exported(theirs)
    assert len(expected) > 400
    assert expected <= exported(TOOLKIT)


def test_errors_have_the_same_names_and_descriptions(theirs: Path) -> None:
    def texts(toolkit: Path) -> list[tuple[bytes, bytes]]:
        runtime = ctypes.CDLL(str(shared_runtime(toolkit)))
        runtime.cudaGetErrorName.restype = runtime.cudaGetErrorString.restype = ctypes.c_char_p
        return [(runtime.cudaGetErrorName(code), runtime.cudaGetErrorString(code)) for code in range(10002)]

    assert texts(TOOLKIT) == texts(theirs)


@pytest.mark.usefixtures("theirs")
@pytest.mark.parametrize(("program", "stream"), [("runtime_launches", "per-thread"), ("runtime_memory", "legacy")])
def test_programs_that_nvcc_built_pass_their_checks(heddle: Heddle, nvcc: str, program: str, stream: str) -> None:
    source = ROOT / f"tests/programs/{program}.cu"
    heddle.execute(nvcc, "-std=c++17", "-cudart", "shared", "--default-stream", stream, source, "-o", program)
    result = heddle("run", f"./{program}", status=None)
    assert result.returncode == 0, result.stdout + result.stderr
