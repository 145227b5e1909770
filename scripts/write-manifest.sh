#!/usr/bin/env bash
# Usage: write-manifest.sh PREFIX CURE
# Lists the files of an installation's lib/heddle with their sizes, for `heddle info`, after a line that says how to
# restore them.
set -euo pipefail

cd "${1:?usage: write-manifest.sh PREFIX CURE}/lib/heddle"
{
  echo "$2"
  find . -name __pycache__ -prune -o -xtype f ! -name manifest.txt -printf '%P\0' | xargs -0 stat -L -c '%s %n' | sort -k2
} >manifest.txt
