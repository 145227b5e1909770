"""Who may use what in src/. The table of folders in docs/architecture.md states it."""

import re
from pathlib import Path

import pytest
from harness import ROOT

SRC = ROOT / "src"
FILES = sorted(path for path in SRC.rglob("*") if path.suffix in (".h", ".cpp", ".def", ".inc"))
COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)

# Headers that any system can have. All others that end in .h, and C++'s wrappers of signals, are the system's.
LIBRARY_HEADER = re.compile(r"(llvm|llvm-c|clang|fmt|nlohmann|boost|CLI|CL)/|(lz4|zstd|xxhash|mpi|cxxabi)\.h$")
SYSTEM_HEADER = re.compile(r".*\.h$|csignal$|cfenv$")
# What the system's own headers add to the standard ones, and its special files.
SYSTEM_NAME = re.compile(
    r"(?<![\w\"])(setenv|unsetenv|on_exit|strsignal|memmem|realpath|mk[do]?s?temp|fileno|popen|_setjmp|_longjmp)\("
    r"|program_invocation|\bifunc\b|\"/proc\b|\"/sys/|/dev/shm|__linux__|__APPLE__|_WIN32"
)
CPU_NAME = re.compile(
    r"__x86_64__|__aarch64__|__ARM_|__AVX|__SSE|__builtin_cpu_|__builtin_ia32|\b_mm\d*_|intrin\.h|arm_neon"
    r"|\btarget(_clones)?\(\"|\basm( volatile)?\(\"[a-z]|Intrinsic::(x86|aarch64)_|Intrinsics(X86|AArch64)|llvm\.x86\."
    r"|\"\+?(avx|sse\d|bmi|f16c|neon|sve)\w*\""
)
MAY_USE_THE_SYSTEM = ("os/",)
MAY_NAME_A_CPU = ("os/", "engine/target/")


def read_table() -> dict[str, list[str]]:
    """For each folder, the folders, files and libraries that it may use."""
    page = (ROOT / "docs/architecture.md").read_text()
    table = {}
    for folders, uses in re.findall(r"^\| (`[^|]*) \|[^|]*\|([^|]*)\|$", page.split("## Folders")[1], re.MULTILINE):
        libraries = [f"{name.lower()}/" for name in ("LLVM", "clang") if name in uses]
        for folder in re.findall(r"`(.*?)`", folders):
            table[folder] = re.findall(r"`(.*?)`", uses) + libraries
    return table


TABLE = read_table()


def name_of(file: Path) -> str:
    return file.relative_to(SRC).as_posix()


def code_of(file: Path) -> str:
    return COMMENT.sub(lambda match: match[1] or "", file.read_text())


def test_the_table_names_what_exists() -> None:
    names = {*TABLE, *(use for uses in TABLE.values() for use in uses)} - {"llvm/", "clang/"}
    assert [name for name in names if not (SRC / name).exists()] == []


def test_a_folder_includes_only_what_the_table_allows() -> None:
    faults = []
    for file in FILES:
        row = max((folder for folder in TABLE if name_of(file).startswith(folder)), key=len, default=None)
        assert row is not None, f"docs/architecture.md has no row for {name_of(file)}"
        allowed = (row, *TABLE[row], *(() if row == "os/" else ("os/", "support/")))
        for header in INCLUDE.findall(code_of(file)):
            is_governed = (SRC / header).exists() or header.startswith(("llvm/", "clang/", "../"))
            is_private = header.startswith("os/") and header.count("/") > 1 and row != "os/"
            if is_private or (is_governed and not header.startswith(allowed)):
                faults.append(f"{name_of(file)} includes {header}")
    assert faults == []


def test_only_os_includes_the_systems_headers() -> None:
    faults = [
        f"{name_of(file)} includes {header}"
        for file in FILES
        if not name_of(file).startswith(MAY_USE_THE_SYSTEM)
        for header in INCLUDE.findall(code_of(file))
        if SYSTEM_HEADER.match(header) and not LIBRARY_HEADER.match(header)
        if not any((folder / header).exists() for folder in (SRC, ROOT / "include", file.parent))
    ]
    assert faults == []


@pytest.mark.parametrize(
    ("names", "homes"), [(SYSTEM_NAME, MAY_USE_THE_SYSTEM), (CPU_NAME, MAY_NAME_A_CPU)], ids=["system", "cpu"]
)
def test_what_differs_between_machines_stays_at_home(names: re.Pattern[str], homes: tuple[str, ...]) -> None:
    found = {name_of(file): match[0] for file in FILES if (match := names.search(code_of(file)))}
    assert any(name.startswith("os/") for name in found)
    assert {name: text for name, text in found.items() if not name.startswith(homes)} == {}
