"""The parts of the system's LLVM that heddle starts, made small.

Debian's libLLVM has twenty back ends, and needs Z3, libxml2, ICU and libedit. So it and libclang-cpp are linked again
from Debian's archives, with only what the bundled programs reach. Nothing of LLVM is compiled.
"""

import platform
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from elf import compile_c, dynamic_entries, run, symbols

SYSTEM = Path("/usr/lib/llvm-19")
HOST = platform.machine()
TRIPLE = f"{HOST}-linux-gnu"
SYSTEM_LIBRARIES = Path("/usr/lib", TRIPLE)
BACK_END = {"x86_64": "X86", "aarch64": "AArch64"}[HOST]
PROGRAMS = ("clang", "ld.lld", "llvm-ar", "llvm-symbolizer")
RUNTIMES = ("lib/libomp.so", "lib/libomp.so.5", f"lib/clang/19/lib/linux/libclang_rt.profile-{HOST}.a")

# What is left out, and what takes its place.
LEFT_OUT = {
    rf"LLVMInitialize(?!NVPTX|{BACK_END})\w+(Target|TargetInfo|TargetMC|AsmPrinter|AsmParser|Disassembler)": (
        "void {}(void) {{}}"
    ),
    r"_Z18getPollyPluginInfov": 'struct Plugin {}(void) {{ return (struct Plugin){{1, "", "", nothing}}; }}',
    r".*(CreateZ3Solver|windows_manifest|LineEditor).*|curl_\w+": "void {}(void) {{ refuse(__func__); }}",
}
STAND_IN_PRELUDE = r"""
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct Plugin { unsigned version; const char *name, *release; void (*registerPasses)(void*); };
// All else makes do with glibc 2.35.
unsigned arc4random(void) { unsigned bits; return getentropy(&bits, sizeof bits), bits; }
static void nothing(void* builder) {}
static void refuse(const char* name) { fprintf(stderr, "heddle's copy of LLVM lacks %s\n", name), abort(); }
"""
# The headers of other CPUs, of other GPUs, and of languages that heddle does not compile.
FOREIGN_HEADERS = (
    *("altivec.h", "vecintrin.h", "s390intrin.h", "htm*", "hexagon_*", "hvx_*", "riscv_*", "sifive_*", "msa.h"),
    *("lsxintrin.h", "lasxintrin.h", "velintrin*", "wasm_*", "arm_mve.h", "arm_cde.h", "__clang_hip_*", "hlsl*"),
    *("ppc_wrappers", "zos_wrappers", "openmp_wrappers", "llvm_libc_wrappers", "fuzzer", "orc", "xray"),
    *(["arm_*"] if HOST == "x86_64" else ["avx*", "amx*"]),
)


def stand_ins(names: Iterable[str]) -> str:
    definitions = (text.format(name) for name in names for rule, text in LEFT_OUT.items() if re.fullmatch(rule, name))
    return STAND_IN_PRELUDE + "\n".join(definitions)


def link_library(output: Path, original: Path, users: Sequence[Path], *inputs: str | Path) -> None:
    """Links a library that serves `users` as the original does."""
    versions = symbols(original, "--defined-only")
    needed = sorted(versions.keys() & {name for user in users for name in symbols(user, "--undefined-only")})
    # Also what a user defines itself: a template's static variable must be one and the same in both.
    exported = sorted(versions.keys() & {name for user in users for name in symbols(user)})
    with tempfile.TemporaryDirectory() as folder:
        own, script, roots = (Path(folder, name) for name in ("stand_ins.o", "exports.map", "roots"))
        compile_c(stand_ins(needed), own, "-c")
        script.write_text(f"{versions[needed[0]]} {{ global: {'; '.join(exported)}; local: *; }};")
        roots.write_text("\n".join(f"--undefined={name}" for name in needed))
        run(
            *(SYSTEM / "bin/clang++", "-fuse-ld=lld", "-shared", "-s", "-o", output, f"-Wl,-soname,{output.name}"),
            *(f"-Wl,--version-script={script},--undefined-version,@{roots}", "-Wl,--gc-sections,--as-needed"),
            *("-Wl,-Bsymbolic-functions,-z,defs,-z,nodelete,-rpath,$ORIGIN", own, *inputs),
        )
    if lost := set(needed) - symbols(output, "--defined-only").keys():
        raise SystemExit(f"no archive has these symbols of {original}: {' '.join(sorted(lost))}")


def add_llvm(folder: Path, own_users: Iterable[Path]) -> None:
    """Fills `folder` as SYSTEM is. `own_users` are heddle's files that call LLVM or clang."""
    programs = [f"bin/{name}" for name in PROGRAMS]
    for name in (*programs, *RUNTIMES):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(SYSTEM / name, folder / name)
    shutil.copy(folder / "bin/clang", folder / "bin/clang++")
    headers = "lib/clang/19/include"
    shutil.copytree(SYSTEM / headers, folder / headers, ignore=shutil.ignore_patterns(*FOREIGN_HEADERS))

    users = [*own_users, *(folder / name for name in programs)]
    clang, llvm = "lib/libclang-cpp.so.19.1", "lib/libLLVM.so.19.1"
    clang_archives = sorted(SYSTEM.glob("lib/libclang[A-Z]*.a"))
    link_library(folder / clang, SYSTEM / clang, users, *clang_archives, SYSTEM / llvm)
    llvm_archives = sorted(SYSTEM.glob("lib/libLLVM*.a"))
    link_library(folder / llvm, SYSTEM / llvm, [*users, folder / clang], *llvm_archives, "-lz", "-lzstd")

    # The symbolizer would download debug information with curl, and heddle tells it not to.
    symbolizer = folder / "bin/llvm-symbolizer"
    for name in dynamic_entries(symbolizer, "NEEDED"):
        if name.startswith("libcurl"):
            link_library(folder / "lib" / name, SYSTEM_LIBRARIES / name, [symbolizer])
