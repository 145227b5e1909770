#!/usr/bin/env bash
# Usage: build.sh BUILD FOLDER
# Makes FOLDER/home, an installation whose programs are for AArch64, on an x86-64 Debian with a finished BUILD.
# What runs inside a user's process is cross-built. The compilers are BUILD's own, told to make code for AArch64.
set -euo pipefail

native=$(realpath "${1:?usage: build.sh BUILD FOLDER}")
folder=$(realpath -m "${2:?usage: build.sh BUILD FOLDER}")
source=$(realpath "$(dirname "$0")/../..")
triple=aarch64-linux-gnu
libraries=$folder/root/usr/lib/$triple

# AArch64's builds of the packages that hold these files. apt keeps its lists apart, so the system stays as it is.
if [ ! -d "$folder/root" ]; then
  mkdir -p "$folder"/apt/{lists/partial,packages}
  apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State::status=/dev/null
    -o Dir::State::Lists="$folder/apt/lists" -o Dir::Cache="$folder/apt" -o APT::Sandbox::User=root)
  mapfile -t packages < <(
    cd /usr/lib/x86_64-linux-gnu
    realpath libfmt.so libzstd.so liblz4.so libboost_context.a cmake/fmt/fmt-config.cmake libffi.so libexpat.so.1 \
      libz.so.1 /usr/bin/python3 /usr/lib/python3.*/{os.py,ctypes} | sed 's|^/usr|*|' | xargs dpkg -S | cut -d: -f1 | sort -u
  )
  "${apt[@]}" update
  (cd "$folder/apt/packages" && "${apt[@]}" download "${packages[@]}")
  for package in "$folder"/apt/packages/*.deb; do dpkg-deb --extract "$package" "$folder/root"; done
  rm -r "$folder/apt"
fi

# The targets that use LLVM are configured with this machine's, and never built.
[ -f "$folder/build/build.ninja" ] || cmake -S "$source" -B "$folder/build" -G Ninja -DHEDDLE_TESTS=OFF \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_{C,CXX}_COMPILER_TARGET=$triple \
  -DCMAKE_BUILD_TYPE=Cross -DCMAKE_CXX_FLAGS="${OPTIMISE:--O0}" -Dfmt_DIR="$libraries/cmake/fmt" \
  -DHEDDLE_ZSTD="$libraries/libzstd.so.1" -DHEDDLE_LZ4="$libraries/liblz4.so.1" \
  -DHEDDLE_BOOST_CONTEXT="$libraries/libboost_context.a" -DCMAKE_LIBRARY_PATH=/usr/lib/x86_64-linux-gnu \
  -DHEDDLE_OPEN_MPI_HEADERS=/usr/lib/x86_64-linux-gnu/openmpi/include -DCMAKE_SKIP_RPATH=ON >/dev/null
cmake --build "$folder/build" --parallel "${JOBS:-$(nproc)}" --target driver cudart_static

home=$folder/home
toolkit=$home/lib/heddle
cmake --install "$native" --prefix "$home" >/dev/null
cp "$folder"/build/lib/heddle/lib64/{libheddle-driver.so,libcudart_static.a} "$toolkit/lib64"
mkdir -p "$toolkit/llvm/bin" "$folder/path" "$folder/programs"
ln -sf /usr/lib/llvm-19/bin/{ld.lld,llvm-symbolizer} "$toolkit/llvm/bin"

# script FILE TEXT: makes a program, and leaves its time alone if it is the same, since the caches go by that.
script() {
  printf '#!/bin/bash\n%s\n' "$2" | cmp -s - "$1" || printf '#!/bin/bash\n%s\n' "$2" >"$1"
  chmod +x "$1"
}
emulate="exec qemu-aarch64 -L /usr/$triple -E LD_LIBRARY_PATH=$(printf %q "/usr/$triple/lib:$libraries:$folder/root/lib/$triple")"
for name in clang clang++; do
  script "$toolkit/llvm/bin/$name" "exec /usr/lib/llvm-19/bin/$name --target=$triple \"\$@\""
done
script "$toolkit/bin/heddle-jit" "exec $(printf %q "$native")/lib/heddle/bin/heddle-jit --cpu aarch64 --for-emulator \"\$@\""
script "$folder/path/python-aarch64" "$emulate $(printf %q "$folder"/root/usr/bin/python3.*[0-9]) \"\$@\""
script "$folder/emulate" "$emulate \"\$@\""
# A linked program is put aside, and a script that emulates it takes its place. So tests can start it as any other.
script "$folder/path/g++" "folder=$(printf %q "$folder")"'
aarch64-linux-gnu-g++ "$@" -Wl,--allow-shlib-undefined || exit
[ "$1" = -o ] || exit 0
program=$folder/programs/$(sha1sum <"$2" | cut -c-16)
mv "$2" "$program"
printf "#!/bin/bash\nexec %q %q \"\$@\"\n" "$folder/emulate" "$program" >"$2"
chmod +x "$2"'
