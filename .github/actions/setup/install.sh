#!/usr/bin/env bash
# Installs WHEEL, or else the wheel of REPOSITORY's RELEASE, for the later steps of a GitHub job.
set -euo pipefail

home=$RUNNER_TEMP/heddle
if [ -z "$WHEEL" ]; then
  gh release download "$RELEASE" --repo "$REPOSITORY" --pattern "*_$(uname -m).whl" --dir "$RUNNER_TEMP/heddle-wheel"
  WHEEL=$(echo "$RUNNER_TEMP"/heddle-wheel/*.whl)
fi
python3 -m venv "$home"
"$home/bin/pip" install --quiet --disable-pip-version-check "$WHEEL"

# The cache knows heddle's files by their sizes and times, and pip has given them the present time.
find "$home/bin/heddle" "$home/lib/heddle" -type f -exec touch --date=2020-01-01 {} +
digest=$(grep '^../../heddle/.*,sha256=' "$home"/lib/python3*/site-packages/heddle_cuda-*/RECORD | sha256sum)
echo "digest=${digest::16}" >>"$GITHUB_OUTPUT"

echo "HEDDLE_CACHE_DIR=$RUNNER_TEMP/heddle-cache" >>"$GITHUB_ENV"
"$home/bin/heddle" env --format plain | grep -v ^PATH= >>"$GITHUB_ENV"
# The job keeps its own Python, so only the toolkit's folder and heddle's commands join the path.
mkdir -p "$home/commands"
ln -sf "$home"/bin/heddle* "$home/commands"
printf '%s\n' "$home/commands" "$home/lib/heddle/bin" >>"$GITHUB_PATH"
