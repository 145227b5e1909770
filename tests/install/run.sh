#!/usr/bin/env bash
# Usage: run.sh PACKAGES [WAY...]
# Installs what `make package` left in PACKAGES as a newcomer would, and uses it. The ways, all by default, are:
#   bookworm, trixie   the wheel, in a bare root of that Debian, as an ordinary user, first with only Python
#   deb                the Debian package, in a bare root of this machine's release
#   git                `pip install git+file://`, on this machine, which builds the last commit from nothing
set -euo pipefail

packages=$(realpath "${1:?usage: run.sh PACKAGES [WAY...]}")
shift
[ $# -gt 0 ] || set -- bookworm trixie deb git
here=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
chmod 755 "$scratch"

# Makes a root of a release with these packages and with $scratch/files as /files, runs each command in it, and drops it.
in_bare_root() {
  local release=$1 wanted=$2 hooks=()
  shift 2
  cp "$here"/{use.sh,saxpy.py} "$scratch/files"
  for command in "useradd --create-home student" "$@"; do hooks+=(--customize-hook="chroot \"\$1\" $command"); done
  mmdebstrap --variant=apt --include="passwd,$wanted" --format=null --setup-hook="copy-in $scratch/files /" \
    --aptopt='Dpkg::Use-Pty "false"' --dpkgopt=force-unsafe-io "${hooks[@]}" "$release"
  rm -r "$scratch/files"
}
use="env -i setpriv --reuid=student --regid=student --clear-groups env HOME=/home/student PATH=/usr/bin bash /files/use.sh"
install="apt-get install -qq -y --no-install-recommends"

try_wheel() {
  local wheel
  wheel=$(echo "$packages"/heddle_cuda-*manylinux*.whl)
  [ "$(stat -c %s "$wheel")" -lt 100000000 ] || { echo "$wheel is over PyPI's limit of 100 MB" >&2 && exit 1; }
  cp "$wheel" "$scratch/files"
  python3 -m pip download --quiet --disable-pip-version-check --only-binary :all: --python-version "$2" \
    --platform "manylinux_2_28_$(uname -m)" --dest "$scratch/files" numpy
  in_bare_root "$1" python3-venv "$use install_wheel kernels no_host_compiler" \
    "$install g++ make cmake >/dev/null" "$use programs"
}

for way in "$@"; do
  echo "== $way"
  mkdir -p "$scratch/files"
  case $way in
    bookworm) try_wheel bookworm 3.11 ;;
    trixie) try_wheel trixie 3.13 ;;
    deb)
      cp "$packages"/heddle_*.deb "$scratch/files/heddle.deb"
      in_bare_root "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" python3-numpy,make,cmake \
        "$install /files/heddle.deb >/dev/null" "$use kernels programs"
      ;;
    git)
      python3 -m venv "$scratch/venv"
      "$scratch/venv/bin/pip" install --quiet --disable-pip-version-check \
        "git+file://$(git -C "$here" rev-parse --show-toplevel)@$(git -C "$here" rev-parse HEAD)"
      env -i HOME="$scratch" PATH=/usr/bin HEDDLE_DEVICE=cpu bash "$here/use.sh" kernels programs
      ;;
    *) echo "there is no way '$way'; use bookworm, trixie, deb or git" >&2 && exit 2 ;;
  esac
done
echo "All ways work: $*"
