"""Run clang-format, clang-tidy, ruff and mypy on the repository, or on the folders named."""

import argparse
import functools
import hashlib
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
WORK = BUILD / "lint"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "heddle-lint"
CPP_SUFFIXES = {".c", ".cpp", ".h", ".hpp", ".cu", ".cuh"}
# Answers were recorded for exactly these bytes and line numbers.
RECORDED = re.compile(r"tests/.*\b(bugs|cases|stored)/")
# The build leaves out the folders in src/os for other CPUs.
OTHER_ARCHITECTURES = {"x86_64", "aarch64"} - {platform.machine()}
CUDA_FLAGS = (
    *("-x", "cuda", "-std=c++17", "--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"),
    *("-Xclang", "-target-sdk-version=12.0", "-Xclang", "-fcuda-allow-variadic-functions", "-D__CUDACC__"),
    *(f"-I{ROOT}/include", "-isystem", f"{BUILD}/lib/heddle/cccl", "-include", "cuda_runtime.h"),
)
# src/toolchain/math is built by commands of its own, which compile_commands.json does not list.
MATH_FLAGS = (
    *("--target=nvptx64-nvidia-cuda", "-march=sm_50", "--cuda-path=/nonexistent", "-std=c++20", "-ffreestanding"),
    *(f"-I{ROOT}/src", f"-I{ROOT}/include"),
)


@dataclass(frozen=True)
class Unit:
    """Files that clang-tidy reads together, so that it parses the headers they share only once."""

    files: tuple[Path, ...]
    flags: tuple[str, ...]

    def write(self) -> Path:
        text = "".join(f'#include "{file}"\n' for file in self.files)
        path = WORK / (hashlib.sha256(text.encode()).hexdigest()[:16] + self.files[0].suffix)
        path.write_text(text)
        return path


def capture(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, errors="replace", check=False)


def source_files(folders: Sequence[str]) -> list[Path]:
    listing = capture("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *folders)
    if listing.returncode != 0:
        sys.exit(listing.stderr)
    return [ROOT / name for name in listing.stdout.split("\0") if (ROOT / name).is_file() and not RECORDED.match(name)]


def parsing_flags(command: str) -> tuple[str, ...]:
    """The flags of a compile command, less its own file and any precompiled header."""
    command = re.sub(r" -Xclang -include-pch -Xclang .*? -Xclang -include -Xclang (\"[^\"]*\"|\S+)", "", command)
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def compiled_files(entry: dict[str, str]) -> list[Path]:
    """The sources that a compile command reads. CMake's unity files stand for those that they include."""
    file = Path(entry["file"])
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def units(files: Sequence[Path]) -> Iterator[Unit]:
    wanted = {file for file in files if file.suffix in (".c", ".cpp")}
    groups: dict[tuple[str, tuple[str, ...]], list[Path]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        for file in wanted.intersection(compiled_files(entry)):
            wanted.remove(file)
            groups.setdefault((entry["directory"] + str(file.parent), parsing_flags(entry["command"])), []).append(file)
    yield from (Unit(tuple(sorted(group)), flags) for (_, flags), group in groups.items())
    if math := sorted(file for file in wanted if file.parent == ROOT / "src/toolchain/math"):
        yield Unit(tuple(math), MATH_FLAGS)
    yield from (Unit((file,), ()) for file in wanted.difference(math) if file.is_relative_to(ROOT / "src"))
    programs = (ROOT / "examples", ROOT / "examples/tuned", ROOT / "tests/programs")
    need_the_plugin = ("nvcc_dialect.cu", "nvcc_sides.cu", "texture_references.cu")
    parsable = (file for file in files if file.suffix == ".cu" and file.name not in need_the_plugin)
    yield from (Unit((file,), CUDA_FLAGS) for file in parsable if file.parent in programs)


@functools.cache
def tidy_version() -> bytes:
    return capture("clang-tidy-19", "--version").stdout.encode()


@functools.cache
def scope_plugin() -> Path:
    """Builds tidy_scope.cpp, unless that is done."""
    source = ROOT / "scripts/tidy_scope.cpp"
    plugin = PASSED / (hashlib.sha256(tidy_version() + source.read_bytes()).hexdigest()[:16] + ".so")
    if not plugin.exists():
        headers = capture("llvm-config-19", "--includedir").stdout.strip()
        partial = plugin.with_suffix(f".{os.getpid()}")
        subprocess.run(["clang++-19", "-shared", "-fPIC", f"-I{headers}", source, "-o", partial], check=True)
        partial.rename(plugin)
    return plugin


def fingerprint(source: Path, flags: Sequence[str]) -> str:
    """Stands for all that clang-tidy's verdict depends on, wherever the checkout lies."""
    rule = capture("clang++-19", *flags, "-MM", "-MG", source).stdout.replace("\\\n", " ")
    inputs = [Path(name) for name in shlex.split(rule)[2:]]
    digest = hashlib.sha256(scope_plugin().name.encode())
    digest.update(" ".join([*flags, *map(str, inputs)]).replace(str(ROOT), "").encode())
    for path in [ROOT / ".clang-tidy", *inputs]:
        digest.update(path.read_bytes() if path.is_file() else b"missing")
    return digest.hexdigest()


def tidy(unit: Unit) -> str:
    """Returns clang-tidy's complaints about the unit."""
    if not unit.flags:
        return f"{unit.files[0]}: error: no target builds this file, or CMake has not run since it was added\n"
    source = unit.write()
    stamp = PASSED / fingerprint(source, unit.flags)
    if stamp.exists():
        return ""
    ours = f"--header-filter=^{re.escape(str(ROOT))}/(src|include|tests|examples)/"
    options = ("--quiet", f"--config-file={ROOT}/.clang-tidy", f"--load={scope_plugin()}", ours)
    result = capture("clang-tidy-19", *options, source, "--", *unit.flags)
    complaints = result.stdout or result.stderr if result.returncode != 0 else ""
    if "clang-diagnostic-error" in complaints and len(unit.files) > 1:
        print(f"note: {unit.files[0].parent} does not compile as one unit, so its files are read one by one")
        complaints = "".join(tidy(Unit((file,), unit.flags)) for file in unit.files)
    if not complaints:
        stamp.touch()
    return complaints


def run_tidy(files: Sequence[Path]) -> bool:
    WORK.mkdir(parents=True, exist_ok=True)
    PASSED.mkdir(parents=True, exist_ok=True)
    # The largest go first, so that no core is left with one at the end.
    work = sorted(units(files), key=lambda unit: -sum(file.stat().st_size for file in unit.files))
    print(f"clang-tidy: {len(work)} units", flush=True)
    if work:
        scope_plugin()  # Once, before the threads ask for it.
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        passed = True
        for complaints in pool.map(tidy, work):
            print(complaints, end="", flush=True)
            passed = passed and not complaints
    return passed


def run(command: Sequence[str], files: Sequence[Path]) -> bool:
    print(f"{' '.join(command).removeprefix(f'{sys.executable} -m ')}: {len(files)} files", flush=True)
    return not files or subprocess.run([*command, *files], cwd=ROOT, check=False).returncode == 0


def run_mypy(files: Sequence[Path]) -> bool:
    """Checks each folder of scripts, and each package, on its own: they may have modules of the same name."""
    groups: dict[Path, list[Path]] = {}
    for file in files:
        top = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
        groups.setdefault(top, []).append(file)
    results = [run([sys.executable, "-m", "mypy", "--no-error-summary"], group) for group in groups.values()]
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--format", action="store_true", help="rewrite the files' layout instead of checking them")
    arguments = parser.parse_args()

    files = source_files(arguments.folders)
    if not files:
        parser.error(f"no files to lint in {' '.join(arguments.folders)}")
    cpp = [file for file in files if file.suffix in CPP_SUFFIXES]
    python = [file for file in files if file.suffix == ".py"]
    ruff = [sys.executable, "-m", "ruff"]
    if arguments.format:
        results = [
            run(["clang-format-19", "-i"], cpp),
            run([*ruff, "check", "--select=I", "--fix"], python),
            run([*ruff, "format"], python),
        ]
    else:
        results = [
            run(["clang-format-19", "--dry-run", "-Werror"], cpp),
            run([*ruff, "format", "--check"], python),
            run([*ruff, "check"], python),
            run_mypy([file for file in python if not file.is_relative_to(ROOT / "tests")]),
            run_tidy([file for file in cpp if file.parent.name not in OTHER_ARCHITECTURES]),
        ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
