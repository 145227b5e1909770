#!/usr/bin/env bash
# Usage: install-cccl.sh FOLDER
# Puts the pinned CCCL headers in FOLDER. The package is downloaded once, into the user's cache.
# Only programs that include CCCL need it, so a failed download is a warning and the build goes on.
set -euo pipefail

target=${1:?usage: install-cccl.sh FOLDER}
requirements=$(dirname "$0")/cccl-requirements.txt
cmp -s "$requirements" "$target/PACKAGE.txt" && exit 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cache=${XDG_CACHE_HOME:-${HOME:-$scratch}/.cache}/heddle-downloads
mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ] || cache=$scratch

cached_wheel() {
  local wheel
  for wheel in "$cache"/nvidia_cuda_cccl-*.whl; do
    [ -f "$wheel" ] && grep -q "sha256:$(sha256sum <"$wheel" | cut -d' ' -f1)" "$requirements" && echo "$wheel" && return
  done
  return 1
}

if ! wheel=$(cached_wheel); then
  echo "Downloading CCCL (Thrust, CUB and libcu++) with pip into $cache"
  # A virtual environment may have no pip.
  python=python3
  "$python" -m pip --version >/dev/null 2>&1 || python=/usr/bin/python3
  "$python" -m pip download --quiet --disable-pip-version-check --no-deps --require-hashes --retries 2 \
    --requirement "$requirements" --dest "$cache" || true
  if ! wheel=$(cached_wheel); then
    echo "warning: CCCL could not be downloaded, so programs that include Thrust, CUB or libcu++ will not compile." >&2
    echo "         All else works. Run make again when pip can reach its package index." >&2
    exit 0
  fi
fi

python3 -m zipfile --extract "$wheel" "$scratch/wheel"
headers=$scratch/wheel/nvidia/cu13/include/cccl
cp "$scratch"/wheel/*.dist-info/licenses/License.txt "$headers/LICENSE.txt"
rm -rf "$target"
mkdir -p "$(dirname "$target")"
mv "$headers" "$target"
cp "$requirements" "$target/PACKAGE.txt" # Last, since it marks the folder as complete.
