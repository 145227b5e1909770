"""How kernels get their code: slices, the choice of tier, and the compiler's process."""

import os
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import Built, Heddle, clean_environment

SOURCE = Path(__file__).with_name("compiler_scenes.cu")
# Stands between the compiler and the timer that it sets for warp code alone.
SABOTAGE = """
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
extern "C" int setitimer(int, const itimerval* timer, itimerval*) noexcept {
  return timer->it_value.tv_sec != 0 ? raise(atoi(getenv("SIGNAL"))) : 0;
}
"""


@pytest.fixture
def scenes(built: Built) -> Path:
    return built(SOURCE, "-O2")


def choices(heddle: Heddle, program: Path, scene: str, **settings: object) -> list[str]:
    """What --verbose says of each version, with a cache of the test's own."""
    env = {"HEDDLE_VERBOSE": 1, "HEDDLE_CACHE_DIR": heddle.folder / "cache", **settings}
    result = heddle.execute(program, scene, env=env)
    assert result.stdout == "right\n"
    return re.findall(r"^heddle: kernel (.*)", result.stderr, re.MULTILINE)


def test_a_dear_kernel_with_little_work_stays_on_the_thread_tier(heddle: Heddle, scenes: Path) -> None:
    (choice,) = choices(heddle, scenes, "brief")
    assert re.match(r"dear, any block: thread tier \(until it repays the [\d.]+ s", choice)


def test_the_warp_tier_is_strict_when_asked_for(heddle: Heddle, scenes: Path) -> None:
    (choice,) = choices(heddle, scenes, "brief", HEDDLE_TIER="warp")
    assert "warp tier" in choice


def test_a_long_launch_moves_to_warp_code_and_the_cache_remembers(heddle: Heddle, scenes: Path) -> None:
    first, second = choices(heddle, scenes, "long")
    assert "thread tier" in first
    assert re.search(r"warp tier \(.*; after [\d.]+ s on the thread tier\), compiled", second)
    (again,) = choices(heddle, scenes, "brief")
    assert re.search("warp tier .* from the cache", again)


def test_an_edit_recompiles_only_the_kernel_that_it_changes(heddle: Heddle, scenes: Path) -> None:
    assert all("compiled in" in choice for choice in choices(heddle, scenes, "both"))
    edited = heddle.compile("// A new line.\n" + SOURCE.read_text().replace("*word = 40 + 2", "*word += 42"), "-O2")
    cheap, dear = choices(heddle, edited, "both")
    assert "compiled in" in cheap
    assert "from the cache" in dear


def test_registered_memory_recompiles_only_the_kernels_that_get_it(heddle: Heddle, scenes: Path) -> None:
    assert [choice.split(",")[0] for choice in choices(heddle, scenes, "register", HEDDLE_TIER="warp")] == [
        "cheap",
        "dear",
        "cheap",
    ]


@pytest.mark.parametrize(
    ("fatal", "reason"),
    [(signal.SIGSEGV, "crashed"), (signal.SIGPROF, "ran out of time"), (signal.SIGKILL, "was killed")],
)
def test_a_failure_of_the_compiler_costs_one_warning(heddle: Heddle, scenes: Path, fatal: int, reason: str) -> None:
    home = heddle.folder / "home"
    shutil.copytree(
        heddle.toolkit / "lib64", home / "lib/heddle/lib64", symlinks=True, ignore=shutil.ignore_patterns("*.a")
    )
    heddle.execute("g++", "-shared", "-fPIC", heddle.write("sabotage.cpp", SABOTAGE), "-o", "sabotage.so")
    wrapper = f'#!/bin/sh\nLD_PRELOAD={heddle.folder}/sabotage.so exec {heddle.toolkit}/bin/heddle-jit "$@"\n'
    heddle.write("home/lib/heddle/bin/heddle-jit", wrapper).chmod(0o755)
    env = {"HEDDLE_HOME": home, "SIGNAL": int(fatal), "HEDDLE_CACHE_DIR": heddle.folder / "cache"}

    result = heddle.execute(scenes, "twice", env=env | {"HEDDLE_JIT_VERIFY": None})
    assert result.stdout == "right\n"
    (warning,) = result.stderr.splitlines()
    assert warning.startswith(
        f"heddle: warning: kernel cheap runs on the slower thread tier, because the compiler {reason}"
    )
    # As all other tests run.
    assert heddle.execute(scenes, "twice", env=env).stdout == "wrong\n"


def compilers_of(mark: bytes) -> list[int]:
    def is_one(folder: Path) -> bool:
        try:
            return b"--serve" in (folder / "cmdline").read_bytes() and mark in (folder / "environ").read_bytes()
        except OSError:
            return False

    return [int(folder.name) for folder in Path("/proc").glob("[0-9]*") if is_one(folder)]


def test_one_compiler_serves_a_program_and_ends_with_it(heddle: Heddle, scenes: Path) -> None:
    cache = str(heddle.folder / "cache")
    env = clean_environment() | {"HEDDLE_CACHE_DIR": cache}
    with subprocess.Popen([scenes, "stay"], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        assert program.stdout.readline() == b"right\n"
        (compiler,) = compilers_of(cache.encode())
        watch = os.pidfd_open(compiler)
        program.kill()
    assert select.select([watch], [], [], 60)[0]


def many_kernels(count: int, padding: int = 0) -> str:
    body = "{ .reg .b64 p; ld.param.u64 p, [out]; st.u32 [p], %d; ret; }\n"
    kernels = "".join(f".entry k{n}(.param .u64 out) {body % n}" for n in range(count))
    return f".version 8.0\n.target sm_80\n.address_size 64\n{kernels}{'// padding' * padding}\n"


LOAD = """
import ctypes, sys
cuda, context, module, function = ctypes.CDLL(sys.argv[1]), *(ctypes.c_void_p() for _ in range(3))
cuda.cuInit(0), cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0), cuda.cuCtxSetCurrent(context)
print(status := cuda.cuModuleLoad(ctypes.byref(module), b"module.ptx"))
for name in () if status else (b"k1", b"bad"):
    print(cuda.cuModuleGetFunction(ctypes.byref(function), module, name))
"""


@pytest.mark.parametrize(("padding", "codes"), [(0, ["218"]), (500_000, ["0", "0", "218"])])
def test_bad_ptx_fails_at_load_or_in_a_large_module_at_first_use(
    heddle: Heddle, padding: int, codes: list[str]
) -> None:
    heddle.write("module.ptx", many_kernels(3, padding) + ".entry bad() { mvo.u32 r, 1; }\n")
    result = heddle.execute("python3", "-c", LOAD, heddle.toolkit / "lib64/libheddle-driver.so")
    assert result.stdout.split() == codes
    assert re.search(r"line 8\b.*mvo", result.stderr)
