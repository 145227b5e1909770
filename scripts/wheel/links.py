"""A wheel cannot hold symbolic links, so each becomes a file that does the same job."""

import os
import shutil
from pathlib import Path

from elf import compile_c, dynamic_entries, from_origin, symbols

# The program sees the launcher's name as its own, which a shell script could not arrange.
LAUNCHER = r"""
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int count, char** arguments) {
  static char path[PATH_MAX + sizeof TARGET];
  if (readlink("/proc/self/exe", path, PATH_MAX - 1) < 0) return perror("/proc/self/exe"), 127;
  strcpy(strrchr(path, '/') + 1, TARGET);
  execv(path, arguments);
  return perror(path), 127;
}
"""
DRIVER = "libheddle-driver.so"


def make_launcher(link: Path, program: Path) -> None:
    compile_c(LAUNCHER, link, f'-DTARGET="{os.path.relpath(program, link.parent)}"')


def make_filter(link: Path, library: Path) -> None:
    """An ELF filter has the library's symbols for linking, and the dynamic linker takes them from the library."""
    source = "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in symbols(library, "--defined-only"))
    (soname,) = dynamic_entries(library, "SONAME")
    compile_c(source, link, "-O0", "-shared", f"-Wl,-soname,{soname},--filter,{from_origin(link, library)}")


def replace_links(prefix: Path) -> None:
    links = {path: path.resolve(strict=True) for path in sorted(prefix.rglob("*")) if path.is_symlink()}
    for link, target in links.items():
        link.unlink()
        if target.parent.name == "bin":
            make_launcher(link, target)
        elif target.name == DRIVER:  # With copies, a process could load two drivers, each with a device of its own.
            make_filter(link, target)
        elif target.is_file():
            shutil.copy(target, link)
