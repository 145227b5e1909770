"""`make test-frameworks` installs each list of scripts/frameworks, and runs these tests once for each."""

import os
from pathlib import Path

import pytest
from environment import Python
from harness import Heddle


@pytest.fixture
def python(heddle: Heddle) -> Python:
    return Python(heddle, Path(os.environ["HEDDLE_TEST_FRAMEWORKS"]).absolute())
