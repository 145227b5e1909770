"""`heddle run` and `heddle info`."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import Heddle, clean_environment

PROGRAM = """
#include "value.h"
__global__ void show() {
#ifdef __CUDA_ARCH__
  printf("%d on %d\\n", VALUE, __CUDA_ARCH__);
#endif
}
int main(int count, char** arguments) {
  show<<<1, 1>>>();
  cudaDeviceSynchronize();
  return count > 1 ? atoi(arguments[1]) : 0;
}
"""


@pytest.fixture(autouse=True)
def sources(heddle: Heddle) -> None:
    heddle.write("x.cu", PROGRAM)
    heddle.write("value.h", "#ifndef VALUE\n#define VALUE 1\n#endif\n")


def test_compiles_again_only_when_something_changed(heddle: Heddle) -> None:
    def run(*flags: str) -> tuple[str, bool]:
        result = heddle("run", "-v", *flags, "x.cu")
        return result.stdout, "clang" in result.stderr

    assert run() == ("1 on 900\n", True)
    assert run() == ("1 on 900\n", False)
    header = heddle.folder / "value.h"
    before = header.stat()
    header.write_text(header.read_text().replace("1", "2"))
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run() == ("2 on 900\n", True)
    assert run("-D", "VALUE=3", "--model", "a100") == ("3 on 800\n", True)
    heddle("run", "-v", "x.cu", "--", "-249", status=7)


def test_cache_survives_races_damage_and_absence(heddle: Heddle) -> None:
    cache = heddle.folder / "cache"

    def run(folder: object) -> str:
        return str(heddle("run", "x.cu", env={"HEDDLE_CACHE_DIR": folder}).stdout)

    with ThreadPoolExecutor() as pool:
        assert set(pool.map(run, [cache] * 2)) == {"1 on 900\n"}
    for entry in [*cache.glob("headers/*"), *cache.glob("programs/x-*")]:
        os.truncate(entry, entry.stat().st_size // 2)
    assert run(cache) == "1 on 900\n"
    assert run("/dev/null/cache") == "1 on 900\n"


def test_cache_evicts_what_was_longest_unused(heddle: Heddle) -> None:
    old = heddle.write("cache/programs/old", bytes(2 << 20))
    os.utime(old, (0, 0))
    heddle("run", "x.cu", env={"HEDDLE_CACHE_DIR": old.parents[1], "HEDDLE_CACHE_SIZE": "1M"})
    assert not old.exists()


def test_cache_command_trims_every_folder_and_nothing_else(heddle: Heddle) -> None:
    names = ["programs", "headers", "kernels", "registers", "sources", "opencl", "notes"]
    for name in names:
        os.utime(heddle.write(f"cache/{name}/old", bytes(2 << 20)), (0, 0))
    heddle("cache", env={"HEDDLE_CACHE_DIR": "cache", "HEDDLE_CACHE_SIZE": "1M"})
    assert [name for name in names if (heddle.folder / "cache" / name / "old").exists()] == ["notes"]
    for command in (["cache"], ["run", "x.cu"]):
        assert "HEDDLE_CACHE_SIZE" in heddle(*command, env={"HEDDLE_CACHE_SIZE": "much"}, status=2).stderr


@pytest.mark.parametrize("command", ["cc", "run", "check"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_compilation_leaves_no_folder(heddle: Heddle, command: str, number: int) -> None:
    temporary = heddle.folder / "tmp"
    temporary.mkdir()
    # The compiler waits here for good.
    (heddle.folder / "value.h").unlink()
    os.mkfifo(heddle.folder / "value.h")
    with (
        subprocess.Popen(
            [heddle.command, command, "x.cu"],
            cwd=heddle.folder,
            env=clean_environment() | {"TMPDIR": str(temporary)},
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        (heddle.folder / "value.h").open("w"),
    ):
        assert list(temporary.iterdir())
        os.killpg(process.pid, number)
        assert process.wait(60) in (-number, 128 + number)
    assert list(temporary.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a program"),
        (["absent.cu"], "absent.cu: No such file"),
        (["value.h"], "neither a .cu file nor an executable"),
        (["--tier", "fast", "x.cu"], "--tier"),
        (["x.cu", "--size=3"], "put `--` before it"),
        (["-DVALUE=;", "x.cu"], "x.cu:5:"),
    ],
)
def test_own_failures_give_status_2(heddle: Heddle, arguments: list[str], message: str) -> None:
    assert message in heddle("run", *arguments, status=2).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [([], "NVIDIA's static runtime"), (["-cudart=shared", "-gencode=arch=compute_90,code=sm_90"], "with no PTX")],
)
def test_binaries_of_nvcc_that_cannot_run_say_how_to_rebuild(
    heddle: Heddle, nvcc: str, flags: list[str], message: str
) -> None:
    heddle.execute(nvcc, "x.cu", *flags)
    refusal = heddle("run", "a.out", status=2).stderr
    assert message in refusal
    assert "rebuild it" in refusal


def test_binary_of_nvcc_gets_the_runtime(heddle: Heddle, nvcc: str) -> None:
    heddle.execute(nvcc, "x.cu", "-cudart=shared")
    assert heddle("run", "./a.out").stdout == "1 on 750\n"


@pytest.mark.parametrize(("visible", "count"), [("3,1", 2), ("2,9,1", 1), ("", 4), ("-1", 4)])
def test_visible_devices_narrow_the_virtual_ones(heddle: Heddle, visible: str, count: int) -> None:
    text = heddle("info", "--devices", "4", env={"CUDA_VISIBLE_DEVICES": visible}).stdout
    assert text == heddle("info", "--devices", count).stdout


def test_info_describes_the_model(heddle: Heddle) -> None:
    text = heddle("info", "--model", "k40").stdout
    assert "15 of 192 cores" in text
    assert "The installation is sound" in text
