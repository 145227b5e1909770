"""Installs a finished build in an empty folder, in the form that a wheel holds, and prints the wheel's platform tag."""

import argparse
import sysconfig
from pathlib import Path

from bundle import bundle, manylinux_tag
from elf import run
from links import replace_links

CURE = "install heddle's wheel again, with `pip install --force-reinstall --no-deps`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build")
    parser.add_argument("prefix", type=Path)
    parser.add_argument("--bundle", action="store_true", help="add clang, LLVM, the linker and the libraries")
    options = parser.parse_args()
    prefix = options.prefix.resolve()
    run("env", "DESTDIR=", "cmake", "--install", options.build, "--prefix", prefix)
    if options.bundle:
        bundle(prefix)
    replace_links(prefix)
    run(Path(__file__).parents[1] / "write-manifest.sh", prefix, CURE)
    print(manylinux_tag(prefix) if options.bundle else sysconfig.get_platform().replace("-", "_"))


if __name__ == "__main__":
    main()
