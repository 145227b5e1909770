"""Each folder of src/ includes only the layers below it. docs/architecture.md gives the reasons."""

import re
from pathlib import Path

import pytest
from harness import ROOT

SRC = ROOT / "src"
# Every folder may also use itself, support/ and the public headers. "llvm" and "clang" are those libraries.
MAY_USE: dict[str, set[str]] = {
    "support": set(),
    "ptx": {"abi"},
    "abi": set(),
    "math": set(),
    "ir": {"abi", "llvm"},
    "lift": {"ptx", "abi", "ir", "llvm"},
    "widen": {"abi", "ir", "llvm"},
    "thread": {"abi", "ir", "llvm"},
    "debugger": {"ptx", "abi", "ir", "thread", "llvm"},
    "jit": {"debugger", "ptx", "abi", "ir", "lift", "widen", "thread", "llvm"},
    "device": {"abi", "ptx"},
    "findings": set(),
    "check": {"abi", "device", "findings"},
    "profile": {"abi", "ptx", "device", "findings"},
    "trace": {"abi", "device", "findings"},
    "report": {"findings"},
    "driver": {"abi", "ptx", "device", "findings", "check", "profile", "trace"},
    "runtime": set(),
    "libs": set(),
    "nvrtc": {"compiler"},
    "opencl": {"compiler", "ptx", "runtime"},  # Of the runtime, only its choice of a driver.
    "compiler": {"ptx", "llvm", "clang"},
    "cli": {"compiler", "findings", "report", "ptx", "runtime"},  # Of the runtime, only its choice of a driver.
}
FOLDERS = sorted(path.name for path in SRC.iterdir() if path.is_dir())


def layers_used(file: Path) -> set[str]:
    included = re.findall(r'^\s*#\s*include\s*["<](?:\.\./)*([\w-]+)/', file.read_text(), re.MULTILINE)
    return {name for name in included if name in FOLDERS or name in ("llvm", "clang")}


@pytest.mark.parametrize("folder", FOLDERS)
def test_folder_includes_only_its_own_layers(folder: str) -> None:
    assert folder in MAY_USE, f"say in MAY_USE what src/{folder} may use"
    allowed = MAY_USE[folder] | {folder, "support"}
    files = [path for path in (SRC / folder).rglob("*") if path.suffix in (".h", ".cpp", ".def", ".inc")]
    faults = [f"{file.relative_to(ROOT)} uses {layer}" for file in files for layer in layers_used(file) - allowed]
    assert faults == []
