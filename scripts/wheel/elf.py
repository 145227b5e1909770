"""Reading and making ELF files, with binutils and the C compiler."""

import os
import re
import subprocess
from pathlib import Path


def run(*command: str | Path, stdin: str = "") -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, env=environment, check=True).stdout


def binaries_in(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink() and is_elf(path)]


def dynamic_entries(file: Path, tag: str) -> list[str]:
    """The values of a tag such as NEEDED."""
    return re.findall(rf"\({tag}\).*\[(.*)\]", run("readelf", "--dynamic", file))


def symbols(file: Path, *options: str) -> dict[str, str]:
    """The dynamic symbols that nm lists with these options, each with its version."""
    lines = run("nm", "--dynamic", "--just-symbols", "--no-sort", *options, file).split()
    return {name: version.lstrip("@") for name, _, version in (line.partition("@") for line in lines)}


def compile_c(source: str, output: Path, *flags: str | Path) -> None:
    run("gcc", "-O1", "-fPIC", "-s", "-x", "c", "-", "-x", "none", *flags, "-o", output, stdin=source)


def from_origin(file: Path, target: Path) -> str:
    """How the dynamic linker finds `target` from `file`, wherever both are moved to."""
    return "$ORIGIN/" + os.path.relpath(target, file.parent)
