#!/bin/sh
# make.sh INSTALLATION: has that release of heddle make the files of a new folder here, named after its version.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
version=$("$1/bin/heddle" --version | cut -d' ' -f2)
# The files record where they were made, so that is a place which says nothing of this machine.
work=/tmp/heddle-$version
mkdir "$work" "$work/lib" "$work/out" "$work/out/results"
trap 'rm -rf "$work"' EXIT
cp -RL "$1/bin" "$work"
cp -RL "$1/lib/heddle" "$work/lib"
cd "$work/out"
cp "$here/scene.cu" .
heddle() { env -i PATH=/usr/bin:/bin HEDDLE_DEVICE=cpu HEDDLE_CACHE_DIR="$work/cache" "$work/bin/heddle" "$@"; }

heddle cc -O2 -c scene.cu -o scene.o
heddle cc scene.o -Xlinker --gc-sections -o scene
strip scene
heddle profile --json baseline.json ./scene
heddle check --json report.json ./scene -- faulty || test $? = 1
printf '# The third block is one too many.\nout-of-bounds kernel:scale file:scene.cu:11\nleak\n' > suppressions.txt
for tool in check profile trace; do
  env -i PATH=/usr/bin:/bin HEDDLE_DEVICE=cpu HEDDLE_CACHE_DIR="$work/cache" HEDDLE_TOOL=$tool HEDDLE_RESULTS=results ./scene faulty
done
xz -9 scene scene.o results/*.trace
rm scene.cu
cp -R . "$here/$version"
