#!/usr/bin/env bash
# Usage: test-frameworks.sh LIST...
# Installs each list of scripts/frameworks into build/frameworks/LIST, and runs tests/frameworks there. One with PyTorch
# takes about 6 GB, and stays for the next run.
set -euo pipefail
cd "$(dirname "$0")/.."

for list in "$@"; do
  environment=build/frameworks/$list
  wanted=$(cat "scripts/frameworks/$list.txt" scripts/frameworks/quick.txt)
  if [ "$wanted" != "$(cat "$environment/requirements.txt" 2>/dev/null)" ]; then
    echo "Installing with pip into $environment:" $(cat "scripts/frameworks/$list.txt")
    python3 -m venv --clear "$environment"
    # Most of their files are never imported.
    "$environment/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-cache-dir \
      -r "scripts/frameworks/$list.txt"
    echo "$wanted" >"$environment/requirements.txt"
  fi
  chosen=$([ "$list" = quick ] && echo "not slow" || echo "slow or not slow")
  HEDDLE_TEST_FRAMEWORKS=$environment build/venv/bin/pytest -q -p no:cacheprovider -m "$chosen" tests/frameworks
done
