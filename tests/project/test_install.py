"""An installation works wherever it is moved to, and so do the Debian package and the wheel."""

import os
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import HOME, ROOT, Heddle

VECTOR_ADD = "share/doc/heddle/examples/02_vector_add.cu"
PROJECT = {
    "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.20)
        project(sample LANGUAGES CXX CUDA)
        find_package(CUDAToolkit 13 REQUIRED)
        add_library(scale STATIC scale.cu)
        add_executable(sample main.cu)
        target_link_libraries(sample scale CUDA::cufft cuda)
        set_target_properties(scale sample PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 80)
        add_executable(dot dot.cpp)
        target_link_libraries(dot CUDA::cublas CUDA::cudart)
        enable_testing()
        add_test(NAME sample COMMAND sample)
        add_test(NAME dot COMMAND dot)
        """,
    "factor.h": "#define FACTOR 2\n",
    "scale.cu": """
        #ifdef __CUDA_ARCH__
        #include "factor.h"
        __device__ int scale(int x) { return FACTOR * x + __CUDA_ARCH__; }
        #endif
        """,
    "main.cu": """
        #include <cuda.h>
        #include <cufft.h>
        __device__ int scale(int x);
        __global__ void kernel() { printf("%d\\n", scale(21)); }
        int main() {
          int version;
          kernel<<<1, 1>>>();
          return cudaDeviceSynchronize() || cufftGetVersion(&version) || cuDriverGetVersion(&version);
        }
        """,
    "dot.cpp": """
        #include <cublas_v2.h>
        #include <cuda_runtime.h>
        int main() {
          float *x, result = 0;
          cublasHandle_t handle;
          if (cudaMallocManaged(&x, 8) != cudaSuccess || cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;
          x[0] = 3, x[1] = 4;
          cublasSdot(handle, 2, x, 1, x, 1, &result);
          return result != 25;
        }
        """,
}


@pytest.fixture(scope="module")
def home(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """An installation that no longer lies where it was installed."""
    folder = tmp_path_factory.mktemp("installation")
    Heddle(folder).execute("cmake", "--install", HOME, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def assert_adds_vectors(heddle: Heddle, home: Path) -> None:
    assert f"in {home}\n" in heddle.execute(home / "bin/heddle", "info").stdout
    assert heddle.execute(home / "bin/heddle", "run", home / VECTOR_ADD).stdout.count(": 0 wrong\n") == 2


def test_moved_installation_leads_nowhere_else(heddle: Heddle, home: Path) -> None:
    for path in home.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(home), path
        if path.is_file() and not path.is_symlink() and path.read_bytes().startswith(b"\x7fELF"):
            run_paths = re.findall(r"R(?:UN)?PATH.*\[(.*)\]", heddle.execute("readelf", "-d", path).stdout)
            folders = ":".join(run_paths).split(":") if run_paths else []
            assert all(folder.startswith(("$ORIGIN", "/usr/lib")) for folder in folders), (path, folders)
    # Under /usr/local, any other name could replace a file of NVIDIA's toolkit.
    assert all(path.name.startswith("heddle") for path in [*home.glob("bin/*"), *home.glob("lib/*")])
    assert (home / "lib/heddle/include/cccl/thrust/sort.h").is_file()
    assert_adds_vectors(heddle, home)


def test_cmake_project_builds_and_follows_its_headers(heddle: Heddle, home: Path) -> None:
    for name, text in PROJECT.items():
        heddle.write(name, text)
    heddle.execute("cmake", "-B", "build", f"-DCMAKE_CUDA_COMPILER={home}/bin/heddle-nvcc")
    heddle.execute("cmake", "--build", "build")
    heddle.execute("ctest", "--test-dir", "build", "--output-on-failure")
    assert heddle.execute("build/sample").stdout == "842\n"
    libraries = re.findall(r"libcu\w{3,}\S+ => (\S+)", heddle.execute("ldd", "build/dot", "build/sample").stdout)
    assert len(libraries) >= 3
    assert all(Path(library).is_relative_to(home) for library in libraries)

    heddle.write("factor.h", "#define FACTOR 3\n")
    assert "main.cu.o" not in heddle.execute("cmake", "--build", "build").stdout
    assert heddle.execute("build/sample").stdout == "863\n"


def test_manual_describes_each_command_and_option(heddle: Heddle, home: Path) -> None:
    page = heddle.execute("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n", home / "share/man/man1/heddle.1")
    assert page.stderr == ""
    commands = re.findall(r"^  (\w+)  ", heddle("--help").stdout, re.MULTILINE)
    assert {"run", "cc", "info"} <= set(commands)
    for command in commands:
        text = heddle(command, "--help").stdout
        assert re.search(r"^Examples?:\n  \S", text, re.MULTILINE), command
        assert f"heddle {command} " in page.stdout
        assert [name for name in re.findall(r"^  (?:-\S+, ?)?(--[\w-]+)", text, re.M) if name not in page.stdout] == []


@pytest.mark.parametrize(
    ("line", "offers"),
    [("heddle ru", "run"), ("heddle run --mo", "--model"), ("heddle run --model ''", "h100 a100 rtx5090 t4 k40")],
)
def test_bash_completes(heddle: Heddle, home: Path, line: str, offers: str) -> None:
    script = f'. "$0"; COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}; _heddle; echo "${{COMPREPLY[*]}}"'
    assert (
        heddle.execute("bash", "-c", script, home / "share/bash-completion/completions/heddle").stdout == offers + "\n"
    )


def cut_short(file: Path) -> None:
    os.truncate(file, file.stat().st_size // 2)


@pytest.mark.parametrize(
    ("name", "damage", "row"),
    [
        ("bin/heddle-jit", lambda file: file.chmod(0o644), "Kernel compiler"),
        ("bin/heddle-lower", cut_short, "PTX generator"),
        ("lib64/libheddle-driver.so", cut_short, "Driver"),
        ("include/heddle/warp.h", Path.unlink, "All installed files"),
        ("nvvm/libdevice/heddle_math.bc", cut_short, "All installed files"),
        ("lib64/heddle-plugin.so", lambda file: file.write_bytes(bytes(file.stat().st_size)), "A trial program"),
    ],
)
def test_info_names_the_damage_and_the_cure(
    heddle: Heddle, home: Path, name: str, damage: Callable[[Path], object], row: str
) -> None:
    file = home / "lib/heddle" / name
    kept = shutil.copy2(file, heddle.folder)
    damage(file)
    try:
        result = heddle.execute(home / "bin/heddle", "info", status=2)
    finally:
        shutil.copy2(kept, file)
    assert re.search(rf"^  {row} +BROKEN: .*({file.name}|{file.stem})", result.stdout, re.MULTILINE), result.stdout
    assert "sound" not in result.stdout
    assert "run `make install` again" in result.stderr


def test_info_blames_a_broken_host_compiler(heddle: Heddle) -> None:
    heddle.write("bin/g++", "#!/bin/sh\nexit 1\n").chmod(0o755)
    result = heddle("info", env={"PATH": f"{heddle.folder}/bin:/usr/bin"}, status=2)
    assert "sudo apt install --reinstall g++" in result.stderr


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="this system does not use Debian's packages")
def test_debian_package(heddle: Heddle) -> None:
    heddle.execute(ROOT / "scripts/make-deb.sh", HOME, heddle.folder)
    (package,) = heddle.folder.glob("heddle_*.deb")
    depends = re.findall(r"(?:^|, )([^\s,]+)", heddle.execute("dpkg-deb", "--field", package, "Depends").stdout)
    assert {"clang-19", "libllvm19", "libopenblas0", "libzstd1"} <= set(depends)
    assert [name for name in depends if re.search("cuda|cublas|nvidia", name)] == []
    heddle.execute("dpkg-deb", "--extract", package, "root")
    assert_adds_vectors(heddle, heddle.folder / "root/usr")
    assert (heddle.folder / "root/usr/share/man/man1/heddle.1.gz").is_file()
    driver = (heddle.folder / "root/etc/OpenCL/vendors/heddle.icd").read_text().strip()
    assert (heddle.folder / f"root{driver}").is_file()


def test_wheel(heddle: Heddle) -> None:
    pip = (sys.executable, "-m", "pip", "--disable-pip-version-check")
    offline = ("--no-deps", "--no-index")
    heddle.execute(*pip, "wheel", *offline, "--no-build-isolation", ROOT, env={"HEDDLE_BUILD_DIR": HOME}, timeout=600)
    (wheel,) = heddle.folder.glob("heddle_cuda-*-py3-none-linux_*.whl")
    venv = heddle.folder / "venv"
    heddle.execute(sys.executable, "-m", "venv", "--without-pip", venv)
    heddle.execute(*pip, "--python", venv / "bin/python", "install", *offline, "--no-compile", wheel)
    assert_adds_vectors(heddle, venv)
    # A wheel has no links, and yet the stand-ins know their names, and all the driver's names lead to one driver.
    assert heddle.execute(venv / "lib/heddle/bin/nvidia-smi", "-L").stdout.startswith("GPU 0: ")
    names = ("cpu/libcuda.so", "libheddle-driver.so", "cpu/libcuda.so.1")
    addresses = "import sys; from ctypes import *; print(len({bytes(CDLL(name).cuInit) for name in sys.argv[1:]}))"
    assert (
        heddle.execute(sys.executable, "-c", addresses, *(venv / "lib/heddle/lib64" / n for n in names)).stdout == "1\n"
    )
    numpy_folder = os.pathsep.join(folder for folder in sys.path if folder.endswith("site-packages"))
    where = "import heddle.installation as it; print(it.home())"
    assert heddle.execute(venv / "bin/python", "-c", where, env={"PYTHONPATH": numpy_folder}).stdout == f"{venv}\n"
