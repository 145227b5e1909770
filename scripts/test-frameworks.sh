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
    echo "Installing from PyPI into $environment:" $(cat "scripts/frameworks/$list.txt")
    python3 -m venv --clear --without-pip "$environment"
    # Unlike pip, uv downloads and unpacks on all cores at once.
    build/venv/bin/uv pip install --quiet --no-cache --system-certs --python "$environment" \
      -r "scripts/frameworks/$list.txt"
    echo "$wanted" >"$environment/requirements.txt"
  fi
  chosen=$([ "$list" = quick ] && echo "not slow" || echo "slow or not slow")
  HEDDLE_TEST_FRAMEWORKS=$environment build/venv/bin/pytest -q -p no:cacheprovider -m "$chosen" tests/frameworks
done
