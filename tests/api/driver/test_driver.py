"""The driver library as a whole: what it exports, how it is looked up, and what it says when it refuses."""

import re
import sys
import textwrap
from pathlib import Path

import pytest
from harness import ROOT, TOOLKIT, Built, Completed, Heddle

DRIVER = TOOLKIT / "lib64/libheddle-driver.so"
SCENES = Path(__file__).with_name("driver_scenes.cu")
PRELUDE = f"""
from ctypes import *
cuda = CDLL({str(DRIVER)!r})

def look_up(name, version, flags=0):
    function, outcome = c_void_p(), c_int()
    assert cuda.cuGetProcAddress_v2(name.encode(), byref(function), version, c_uint64(flags), byref(outcome)) == 0
    return function.value, outcome.value

def exported(name):
    return cast(getattr(cuda, name), c_void_p).value, 0

def start():
    assert cuda.cuInit(0) == 0 and cuda.cuCtxCreate_v2(byref(c_void_p()), 0, 0) == 0
"""


def client(heddle: Heddle, script: str) -> Completed:
    """Runs Python code that has loaded the driver, as language bindings do."""
    return heddle.execute(sys.executable, "-c", PRELUDE + textwrap.dedent(script))


def exports(heddle: Heddle, library: Path) -> set[str]:
    lines = heddle.execute("nm", "--dynamic", "--defined-only", library).stdout.splitlines()
    return {line.split()[-1] for line in lines}


def test_the_library_exports_its_table_and_nothing_else(heddle: Heddle) -> None:
    table = (ROOT / "src/api/driver/entry_points.def").read_text()
    rows = re.findall(r"^HEDDLE_(?:SERVE|ALIAS|REFUSE)\((\w+), \d+(?:, (\w+))?\)", table, re.MULTILINE)
    for_gdb = {"heddleOnFault", "heddleOnFinding"}
    assert exports(heddle, DRIVER) - for_gdb == {name + suffix for name, twin in rows for suffix in ("", twin)}


def test_every_name_in_the_header_links(heddle: Heddle) -> None:
    headers = "".join((ROOT / "include/heddle/driver" / name).read_text() for name in ("functions.h", "names.h"))
    names = set(re.findall(r"^(?:CUresult|#define cu\w+) (cu\w+)", headers, re.MULTILINE))
    assert names - exports(heddle, DRIVER) == {"cuCtxGetDevice_v2", "cuCtxSynchronize_v2"}


def test_every_name_in_nvidias_library_links(heddle: Heddle, nvcc: str) -> None:
    stubs = list(Path(nvcc).resolve().parents[1].glob("lib*/stubs/libcuda.so"))
    if not stubs or "release 13.0" not in heddle.execute(nvcc, "--version").stdout:
        pytest.skip("the toolkit is not CUDA 13.0")
    theirs = {name for name in exports(heddle, stubs[0]) if name.startswith("cu")}
    assert theirs - exports(heddle, DRIVER) == {"cuCtxGetDevice_v2", "cuCtxSynchronize_v2"}


def test_look_up_follows_the_version_and_the_default_stream(heddle: Heddle) -> None:
    client(
        heddle,
        """
        assert look_up("cuCtxCreate", 11000) == exported("cuCtxCreate_v2")
        assert look_up("cuCtxCreate", 13000) == exported("cuCtxCreate_v4")
        assert look_up("cuMemcpyHtoD", 7000, 2) == exported("cuMemcpyHtoD_v2_ptds") != exported("cuMemcpyHtoD_v2")
        assert look_up("cuMemAlloc", 7000, 2) == exported("cuMemAlloc_v2")
        assert look_up("cuCtxSynchronize", 13000)[0] not in (None, exported("cuCtxSynchronize")[0])
        assert look_up("cuMemAlloc_v2", 13000) == (None, 1)
        assert look_up("cuLibraryLoadData", 11000) == (None, 2)
        """,
    )


def test_a_twin_takes_the_null_stream_for_the_threads_own(heddle: Heddle) -> None:
    client(
        heddle,
        """
        def id_of(function, stream):
            number = c_uint64()
            assert function(c_void_p(stream), byref(number)) == 0
            return number.value

        start()
        legacy, own = id_of(cuda.cuStreamGetId, 1), id_of(cuda.cuStreamGetId, 2)
        assert id_of(cuda.cuStreamGetId_ptsz, 0) == own != legacy == id_of(cuda.cuStreamGetId, 0)
        """,
    )


def test_a_refusal_names_the_function_once(heddle: Heddle) -> None:
    result = client(heddle, "assert cuda.cuGreenCtxCreate() == cuda.cuGreenCtxCreate() == 801")
    assert result.stderr == "heddle: cuGreenCtxCreate: this function is not supported on the CPU device\n"


def test_a_private_table_says_how_to_rebuild(heddle: Heddle) -> None:
    result = client(heddle, "assert cuda.cuGetExportTable(byref(c_void_p()), bytes(16)) == 801")
    assert "-cudart shared" in result.stderr


def test_machine_code_says_how_to_rebuild(heddle: Heddle) -> None:
    result = client(heddle, r"start(); assert cuda.cuModuleLoadData(byref(c_void_p()), b'\x7fELF' + bytes(64)) == 209")
    assert "machine code" in result.stderr


@pytest.mark.parametrize("scene", ["peers", "processes", "bad-handles"])
def test_scene(heddle: Heddle, built: Built, scene: str) -> None:
    assert heddle("run", "--devices", 2, built(SCENES), "--", scene).stdout == ""
