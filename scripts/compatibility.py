"""Print docs/compatibility.md, from the code's tables and from what the built libraries export."""

import argparse
import re
import subprocess
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INTRODUCTION = """\
# Compatibility

`make docs` generates this page from the code. It describes the CPU device, which stands in for CUDA 13.0. On a GPU,
NVIDIA's driver runs the kernels, and its libraries serve the calls where they are installed.

A refused function is declared and links, but for those of EGL, VDPAU and Windows. It returns its library's "not
supported" code and names itself on stderr. A refused instruction fails only the kernels that reach it.
Names are listed without suffixes such as `_v2` and `_64`."""
ABSENT = """\
## Absent

| what | why |
|---|---|
| The wheels of TensorFlow, CuPy and Warp | They carry machine code, or NVIDIA's static runtime. |
| Machine code (SASS) | Its format is not published. Rebuild with `heddle cc`, or with PTX included. |
| NVIDIA's static runtime | It uses a private interface of NVIDIA's driver. Link with `-cudart shared`. |
| Libraries that are not listed above, such as cuDNN, sparse cuSOLVER and NPP | Not implemented. |

[ptx.md](ptx.md) lists the forms of supported instructions that are refused, and [compiling.md](compiling.md) the limits
of the language."""


@dataclass(frozen=True)
class Interface:
    title: str
    supported: set[str]
    refused: set[str]


def rows(table: str | Path, macros: str) -> set[str]:
    """The first argument of each row of the table that calls one of the macros."""
    return set(re.findall(rf"^HEDDLE_(?:{macros})\((\w+)", (ROOT / table).read_text(), re.MULTILINE))


def as_written(symbols: Iterable[str]) -> set[str]:
    """The names that programs use, which headers turn into these symbols."""
    return {re.sub(r"(_v\d+|_64|_ptsz|_ptds|_internal)+$", "", name) for name in symbols if not name.startswith("__")}


def functions(title: str, served: set[str], refused: set[str]) -> Interface:
    # Where only an obsolete version is refused, a program gets the current one.
    return Interface(title, as_written(served), as_written(refused) - as_written(served))


def exported(library: Path) -> set[str]:
    symbols = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True)
    return set(re.findall(r" [TW] (\w+)", symbols.stdout))


def runtime_functions(refused_by_driver: set[str]) -> Interface:
    """One that calls a function which the driver refuses cannot succeed, whatever its row says."""
    table = "src/api/runtime/entry_points.def"
    text = (ROOT / table).read_text()
    calls = {name: {target} for name, target in re.findall(r"^HEDDLE_FORWARD\((\w+), \w+, (\w+)", text, re.MULTILINE)}
    for source in ROOT.glob("src/api/runtime/*.cpp"):
        for definition in re.split(r"^cudaError_t (?=\w)", source.read_text(), flags=re.MULTILINE):
            if name := re.match(r"api::(\w+)", definition):
                calls[name[1]] = set(re.findall(r"DRIVER\((\w+)", definition.split("\n}\n")[0]))
    doomed = {name for name, targets in calls.items() if targets & refused_by_driver}
    return functions("Runtime API", rows(table, "FORWARD|SERVE|ALIAS|PLAIN") - doomed, rows(table, "REFUSE") | doomed)


def interfaces(home: Path) -> Iterator[Interface]:
    driver = "src/api/driver/entry_points.def"
    yield runtime_functions(rows(driver, "REFUSE"))
    yield functions("Driver API", rows(driver, "SERVE|ALIAS|UNLISTED"), rows(driver, "REFUSE"))
    opcodes = re.findall(r'^(LIFTED|REFUSED)\(\w+, "(.*?)"', (ROOT / "src/ptx/opcodes.inc").read_text(), re.MULTILINE)
    lifted = {name for kind, name in opcodes if kind == "LIFTED"}
    yield Interface("PTX instructions", lifted, {name for _, name in opcodes} - lifted)
    math = (ROOT / "include/heddle/math_functions.def").read_text()
    yield Interface("Math in float and double", set(re.findall(r"^__HEDDLE_MATH\([^,]+, (\w+)", math, re.M)), set())
    for table in sorted(ROOT.glob("include/heddle/libs/*.def"), key=lambda path: path.stem):
        title = table.read_text().removeprefix("/* ").partition(":")[0]
        refused = rows(table, "REFUSE|DECLARE_REFUSED")
        yield functions(title, exported(home / f"lib/heddle/lib64/lib{table.stem}.so") - refused, refused)
    for title, folder in ("NVRTC", "nvrtc"), ("OpenCL", "opencl"):
        table = ROOT / f"src/api/{folder}/entry_points.def"
        yield functions(title, rows(table, "SERVE|PLAIN"), rows(table, "REFUSE"))


def listing(label: str, names: Iterable[str]) -> str:
    return textwrap.fill(f"**{label}:** " + ", ".join(f"`{name}`" for name in sorted(names, key=str.lower)), 120)


def paragraphs(home: Path) -> Iterator[str]:
    every = list(interfaces(home))
    yield INTRODUCTION
    yield "| interface | supported | refused |\n|---|--:|--:|\n" + "\n".join(
        f"| [{one.title}](#{one.title.lower().replace(' ', '-')}) | {len(one.supported)} | {len(one.refused)} |"
        for one in every
    )
    yield ABSENT
    for one in every:
        yield f"## {one.title}"
        yield listing("Supported", one.supported)
        if one.refused:
            yield listing("Refused", one.refused)
    yield "## Headers"
    headers = (str(path.relative_to(ROOT / "include")) for path in (ROOT / "include").rglob("*.h*"))
    yield listing("Supported", (name for name in headers if not name.startswith("heddle/")))
    yield "Thrust, CUB and libcu++ are CCCL's own, in the version that `scripts/cccl-requirements.txt` pins."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", nargs="?", type=Path, default=ROOT / "build", help="a build or an installation")
    print("\n\n".join(paragraphs(parser.parse_args().home)))


if __name__ == "__main__":
    main()
