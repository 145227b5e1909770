"""The script that ``heddle grade`` starts."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).absolute().parents[2]))
    sys.exit(importlib.import_module("heddle.grade.command").main(sys.argv[1:]))
