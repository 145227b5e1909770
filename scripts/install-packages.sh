#!/usr/bin/env bash
# Usage: install-packages.sh [build | package | test | test-install | test-aarch64]
# Installs the Debian or Ubuntu packages that are missing for building heddle, and for the target of make that is named.
set -euo pipefail

packages=(
  ca-certificates ccache clang-19 cmake g++ libboost-context-dev libclang-19-dev libclc-19 libcli11-dev libeigen3-dev
  libfmt-dev libjs-chart.js libkissfft-dev liblz4-dev libomp-19-dev libopenblas-dev libopenmpi-dev libxxhash-dev
  libzstd-dev lld-19 llvm-19 llvm-19-dev make ninja-build nlohmann-json3-dev ocl-icd-opencl-dev python3 python3-pip
)
case ${1:-build} in
  build) ;;
  package) packages+=(dpkg-dev libclang-rt-19-dev zlib1g-dev) ;;
  test-install) packages+=(debian-archive-keyring mmdebstrap uidmap) ;;
  test-aarch64) packages+=(g++-aarch64-linux-gnu qemu-user) ;;
  test) packages+=(
    clang-format-19 clang-tidy-19 clangd-19 clinfo dpkg-dev gdb git groff-base libclang-rt-19-dev libgtest-dev
    llvm-19-tools openmpi-bin python3-venv
  ) ;;
  *) echo "usage: install-packages.sh [build | package | test | test-install | test-aarch64]" >&2 && exit 2 ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt, so nothing is installed. heddle needs its equivalents of: ${packages[*]}" >&2
  exit 0
fi

installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
missing=()
for package in "${packages[@]}"; do
  grep -qxF "$package" <<<"$installed" || missing+=("$package")
done
[ ${#missing[@]} -eq 0 ] && exit 0

as_root=()
if [ "$(id -u)" -ne 0 ]; then
  # pip hides what a build prints, so there a prompt for a password would come from nowhere.
  if [ -n "${HEDDLE_NO_SUDO:-}" ] || ! command -v sudo >/dev/null; then
    echo "Packages are missing. As root, run: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo)
fi

echo "Installing with apt: ${missing[*]}"
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
