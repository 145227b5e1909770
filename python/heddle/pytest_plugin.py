"""The ``heddle_check`` fixture. pytest loads this module wherever the package is installed."""

import contextlib
from collections.abc import Generator

import pytest

from . import clients, tools
from .reports import CheckReport

_FIXTURE = "heddle_check"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("heddle").addoption(
        "--heddle-check", action="store_true", help=f"check the kernels of every test, as the {_FIXTURE} fixture does"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests() -> None:
    # PyTorch takes its libraries as it is imported, which a conftest.py may do.
    clients.install()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{_FIXTURE}(only=[], skip=[]): check this test's kernels, for these kinds of finding or kernels"
    )
    # Before collection, since a module may compile its kernels as it is imported.
    clients.install()


@pytest.fixture
def heddle_check() -> None:
    """Fails the test if `heddle check` finds an error in the kernels that it launches."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, object, object]:
    # Around the call, not in the fixture: pytest counts a fixture's failure as an error beside a test that passed.
    marker = item.get_closest_marker(_FIXTURE)
    if not (marker or _FIXTURE in getattr(item, "fixturenames", ()) or item.config.getoption("--heddle-check")):
        return (yield)
    with contextlib.ExitStack() as watching:
        report = watching.enter_context(tools.check(show=False, **(marker.kwargs if marker else {})))
        try:
            result = yield
        except Exception:
            watching.close()
            _add_section(item, report)
            raise
    if report.errors:
        pytest.fail(str(report), pytrace=False)
    _add_section(item, report)
    return result


def _add_section(item: pytest.Item, report: CheckReport) -> None:
    if report.findings:
        item.add_report_section("call", "heddle check", str(report))
