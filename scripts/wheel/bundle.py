"""Adds to an installation what it would take from a Debian system, so that it needs only what manylinux promises."""

import platform
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from elf import binaries_in, dynamic_entries, from_origin, run
from llvm import SYSTEM, SYSTEM_LIBRARIES, TRIPLE, add_llvm

PROMISED = re.compile(r"(lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+)|ld-linux[\w-]*)\.so\.\d+")
BLAS = "libopenblas.so.0"
# The packages whose code is compiled or copied into heddle's own files.
BUILT_IN = (
    *("clang-19", "libboost-context-dev", "libclc-19", "libcli11-dev", "libfmt-dev", "libjs-chart.js"),
    *("libkissfft-dev", "libomp-19-dev", "libopenmpi-dev", "libxxhash-dev", "lld-19", "llvm-19-dev"),
    *("libeigen3-dev", "nlohmann-json3-dev", "opencl-c-headers"),
)


def owner(file: Path) -> str:
    """The Debian package that holds a file."""
    return run("dpkg-query", "--search", "*" + str(file.resolve()).removeprefix("/usr")).partition(":")[0]


def add_headers(folder: Path) -> set[str]:
    """The C and C++ libraries' headers, for compiling kernels where there is no g++. Gives their packages."""
    packages = {"libc6-dev", owner(Path(run("g++", "-print-file-name=libstdc++.a").strip()))}
    headers = [name for name in run("dpkg-query", "--listfiles", *packages).split() if name.startswith("/usr/include/")]
    # Of Linux's own, those that the standard headers reach.
    reached = run("g++", "-M", "-std=c++20", "-x", "c++", "-", stdin="#include <bits/stdc++.h>\n#include <unistd.h>\n")
    headers += re.findall(rf"/usr/include/(?:{TRIPLE}/)?(?:linux|asm|asm-generic)/\S+", reached)
    for header in headers:
        if Path(header).is_file() and "/pb_ds/" not in header:
            inner = header.removeprefix("/usr/include/").removeprefix(TRIPLE + "/")
            copy = folder / (re.sub(r"^c\+\+/\d+/", "c++/", inner) if inner.startswith("c++/") else f"c/{inner}")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(header, copy)
    return packages | {"linux-libc-dev"}


def private_name(soname: str) -> str:
    """Under its usual name, a library would also serve the rest of the user's process, or be replaced by another."""
    return soname.replace(".so", "-heddle.so", 1)


def extend_run_path(file: Path, folders: Iterable[Path]) -> None:
    kept = [each for path in dynamic_entries(file, "RUNPATH") for each in path.split(":") if each.startswith("$ORIGIN")]
    added = sorted({from_origin(file, folder) for folder in folders})
    run("patchelf", "--set-rpath", ":".join(dict.fromkeys(kept + added)), file)


def add_libraries(prefix: Path, folder: Path, relinked: Iterable[Path]) -> set[str]:
    """Copies into `folder` the libraries that are needed, and leads each file to them. Gives their packages."""
    own = {path.name for path in prefix.glob("lib/heddle/lib64/**/*")}
    folder.mkdir()
    shutil.copy(SYSTEM_LIBRARIES / BLAS, folder)
    packages = {owner(SYSTEM_LIBRARIES / BLAS)}
    places = {path.name: path.rename(path.with_name(private_name(path.name))) for path in relinked}
    waiting = binaries_in(prefix)
    for file in waiting:
        needed = [name for name in dynamic_entries(file, "NEEDED") if name not in own and not PROMISED.fullmatch(name)]
        for name in needed:
            if name not in places:
                places[name] = Path(shutil.copy(SYSTEM_LIBRARIES / name, folder / private_name(name)))
                packages.add(owner(SYSTEM_LIBRARIES / name))
                waiting.append(places[name])
        changes = [word for name in needed for word in ("--replace-needed", name, places[name].name)]
        changes += ["--set-soname", file.name] * (file in places.values())
        if changes:
            run("patchelf", *changes, file)
        loads_blas = file.name.startswith("libcu") and BLAS.encode() in file.read_bytes()
        if needed or loads_blas:
            extend_run_path(file, [places[name].parent for name in needed] + [folder] * loads_blas)
    return packages


def add_licences(folder: Path, packages: Iterable[str]) -> None:
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    for package in packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    sources = run("dpkg-query", "--show", "--showformat=${Package}: ${source:Package}=${source:Version}\n", *packages)
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    (folder / "README.txt").write_text(
        f"heddle carries parts of these packages of {system}. The terms of each are in the file of its name,\n"
        "which may refer to common-licenses. `apt-get source`, with the words after the colon, fetches its source.\n"
        "The terms of Thrust, CUB and libcu++ are in ../cccl/LICENSE.txt.\n\n" + sources
    )


def bundle(prefix: Path) -> None:
    toolkit = prefix / "lib/heddle"
    (toolkit / "bin/heddle-opt").unlink()  # It is for work on heddle itself, and would need most of LLVM.
    run("strip", prefix / "bin/heddle", toolkit / "bin/heddle-jit")
    add_llvm(toolkit / "llvm", [toolkit / "bin/heddle-lower", toolkit / "lib64/heddle-plugin.so"])
    packages = {*BUILT_IN, owner(SYSTEM / "lib/clang/19/lib/linux")} | add_headers(toolkit / "llvm/include")
    relinked = [path for path in toolkit.glob("llvm/lib/*.so.*") if not path.name.startswith("libomp")]
    packages |= add_libraries(prefix, toolkit / "bundled", relinked)
    add_licences(toolkit / "licenses", sorted(packages))


def manylinux_tag(prefix: Path) -> str:
    """auditwheel's verdict. It reads only wheels, so it gets one of the binaries, uncompressed."""
    with tempfile.TemporaryDirectory() as folder:
        wheel = Path(folder, f"binaries-0-py3-none-linux_{platform.machine()}.whl")
        with zipfile.ZipFile(wheel, "w") as archive:
            for file in binaries_in(prefix):
                archive.write(file, file.relative_to(prefix))
            archive.writestr("binaries-0.dist-info/RECORD", "".join(f"{name},,\n" for name in archive.namelist()))
        verdict = run("auditwheel", "show", wheel)
    if found := re.search(r'platform\s+tag:\s+"(manylinux\w+)"', verdict):
        return found[1]
    raise SystemExit(f"the wheel does not stand alone:\n{verdict}")
