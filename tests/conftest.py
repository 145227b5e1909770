"""The fixtures that end-to-end tests share."""

import functools
import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

from harness import Built, Heddle  # noqa: E402


@pytest.fixture
def heddle(tmp_path: Path) -> Heddle:
    """The `heddle` command, in an empty folder of the test's own."""
    return Heddle(tmp_path)


@pytest.fixture(scope="session")
def built(tmp_path_factory: pytest.TempPathFactory) -> Built:
    """built(source, *flags) gives the program's executable, which is compiled once for all tests."""

    @functools.cache
    def build(source: Path, *flags: str) -> Path:
        return Heddle(tmp_path_factory.mktemp("built")).compile(source, *flags)

    return build


@pytest.fixture(params=["warp", "thread"])
def tier(request: pytest.FixtureRequest) -> str:
    """Runs the test once for each value of HEDDLE_TIER that names a tier."""
    return str(request.param)


@pytest.fixture(scope="session")
def nvcc() -> str:
    """The path of NVIDIA's compiler, for tests that compare with it. They are skipped where it is absent."""
    return shutil.which("nvcc") or pytest.skip("NVIDIA's toolkit is not installed")
