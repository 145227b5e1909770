"""Prints a digest of each seeded case: python random_cases KIND [FIRST [STEP]] [--keep FOLDER].

The same lines from an H100 are in KIND.out. A kernel that faults ends its process, so the cases run in children.
"""

import argparse
import hashlib
import importlib
import os
import random
from pathlib import Path

import numpy as np
from driver import CallFailedError, Driver


def run_until_fault(kind, indices, folder):
    driver = Driver()
    for index in indices:
        try:
            result = kind.run(driver, kind.draw(random.Random(index), index), np.random.default_rng(index))
        except CallFailedError as failure:
            print(index, "failed with", *failure.args, flush=True)
            return index
        if folder and not isinstance(result, str):
            np.savez_compressed(folder / f"{kind.__name__}_{index}", result)
        print(index, result if isinstance(result, str) else hashlib.sha1(result.tobytes()).hexdigest()[:8], flush=True)
    return indices[-1]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("kind", choices=["copies", "products", "sums"])
    parser.add_argument("first", type=int, nargs="?", default=0)
    parser.add_argument("step", type=int, nargs="?", default=1)
    parser.add_argument("--keep", type=Path, help="where to save the results themselves")
    options = parser.parse_args()
    kind = importlib.import_module(options.kind)
    indices = range(options.first, kind.COUNT, options.step)
    while indices:
        reader, writer = os.pipe()
        if os.fork() == 0:
            os.write(writer, b"%d" % run_until_fault(kind, indices, options.keep))
            os._exit(0)
        os.close(writer)
        os.wait()
        with os.fdopen(reader) as last:
            indices = range(int(last.read()) + options.step, kind.COUNT, options.step)


main()
