#!/usr/bin/env bash
# Usage: make-deb.sh BUILD FOLDER
# Packs a finished build as a Debian package in FOLDER.
set -euo pipefail
umask 022

build=$(realpath "${1:?usage: make-deb.sh BUILD FOLDER}")
folder=$(realpath -m "${2:?usage: make-deb.sh BUILD FOLDER}")
scripts=$(realpath "$(dirname "$0")")
mkdir -p "$folder"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

root=debian/heddle
DESTDIR=$scratch/$root cmake --install "$build" --prefix /usr >/dev/null
mkdir -p $root/DEBIAN $root/etc/OpenCL/vendors $root/usr/lib/python3/dist-packages
echo /usr/lib/heddle/lib64/libheddle-opencl.so >$root/etc/OpenCL/vendors/heddle.icd
echo ../../heddle/python >$root/usr/lib/python3/dist-packages/heddle.pth
mv $root/usr/share/zsh/{site-functions,vendor-completions}
cp $root/usr/share/doc/heddle/{LICENSE,copyright}
"$scripts/write-manifest.sh" $root/usr "install heddle's .deb again, with \`sudo apt install --reinstall\`"
gzip -9n $root/usr/share/man/man1/heddle.1

# dpkg-shlibdeps finds the libraries that are linked. Those that are loaded, and the programs that are started, are named.
touch debian/control
echo 'libLLVM 19.1 libllvm19' >debian/shlibs.local # The run path leads to a link, which belongs to another package.
mapfile -t binaries < <(find $root/usr/bin $root/usr/lib/heddle -type f -executable -exec grep -lm1 $'^\x7fELF' {} +)
linked=$(dpkg-shlibdeps -O --warnings=0 -l"$scratch/$root/usr/lib/heddle/lib64" "${binaries[@]}")

cat >$root/DEBIAN/control <<END
Package: heddle
Version: $($root/usr/bin/heddle --version | cut -d' ' -f2)
Architecture: $(dpkg --print-architecture)
Maintainer: The heddle project
Section: devel
Priority: optional
Installed-Size: $(du -sk $root | cut -f1)
Depends: clang-19, g++, libomp-19-dev, libopenblas0, lld-19, llvm-19, ${linked#shlibs:Depends=}
Recommends: gdb, ocl-icd-opencl-dev, python3, python3-numpy
Suggests: clangd-19, cmake, libopenmpi-dev
Description: CUDA compiler and runtime for CPUs and GPUs
 heddle compiles CUDA programs without NVIDIA's toolkit, and runs them on any
 CPU, as a virtual H100, or on a GPU.
END
dpkg-deb --root-owner-group -Zzstd --build $root "$folder" >/dev/null
