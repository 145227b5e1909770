"""What the tools found. The `heddle` command words it, so it reads the same here as in a terminal."""

import html
import json
import linecache
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from . import installation, sources
from .errors import HeddleError

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_CELL_FILE = re.compile(r"(?:/[\w.-]+)*/ipykernel_\d+/\d+\.py")
_OWN_FAILURE = 2


def notebook_shell() -> Any:
    """The IPython shell, if it is one that can show HTML."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def name_cells(text: str) -> str:
    """Calls a notebook's cell a cell, in place of the file that stands for it."""
    kept = str(installation.cache_folder().absolute() / "sources")
    if notebook_shell() is not None:
        for folder in (kept, os.path.relpath(kept)):
            text = re.sub(rf"{re.escape(folder)}/[0-9a-f]+\.cu", "cell", text)
    return _CELL_FILE.sub("cell", text)


class Report:
    """``str(report)`` is the text that the command prints. It is filled in when the ``with`` block ends."""

    tool: ClassVar[str]

    def __init__(self, options: Sequence[str] = ()) -> None:
        self._options = options
        self._data: dict[str, Any] | None = None
        self._coloured = "(the `with` block has not ended)"
        self.html = ""
        """A whole page."""

    def __str__(self) -> str:
        return _COLOUR.sub("", self._coloured)

    @property
    def data(self) -> dict[str, Any]:
        """The command's JSON."""
        if self._data is None:
            raise HeddleError(f"the results of heddle.{self.tool}() are there once its `with` block has ended")
        return self._data

    def show(self) -> None:
        """Shows it inline in a notebook, and on stderr elsewhere."""
        if notebook_shell() is not None:
            sys.modules["IPython"].display.display(self)
        else:
            print(self._coloured if sys.stderr.isatty() and not os.environ.get("NO_COLOR") else self, file=sys.stderr)

    def _inline_html(self) -> str | None:
        return None

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        inline = self._inline_html()
        return {"text/plain": self._coloured} | ({"text/html": inline} if inline else {})

    def _read(self, results: Path) -> None:
        for file in list(linecache.cache):
            sources.write_cell(file)
        data, page = results / "report.json", results / "report.html"
        arguments = (f"--results={results}", f"--json={data}", f"--html={page}", *self._options)
        outcome = installation.run(self.tool, *arguments, variables={"CLICOLOR_FORCE": "1", "NO_COLOR": ""})
        if outcome.returncode == _OWN_FAILURE or not page.exists():
            raise HeddleError(_COLOUR.sub("", outcome.stderr).strip().removeprefix("heddle: error: "))
        self._coloured = name_cells(outcome.stderr.rstrip())
        self.html = name_cells(page.read_text(encoding="utf-8"))
        self._data = json.loads(data.read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    label: str


@dataclass(frozen=True)
class Finding:
    kind: str
    """Such as ``out-of-bounds`` or ``data-race``."""
    severity: str
    """``error`` or ``warning``."""
    message: str
    kernel: str
    count: int
    locations: tuple[Location, ...]


class CheckReport(Report):
    tool = "check"

    @property
    def findings(self) -> list[Finding]:
        return [
            Finding(
                **{field: found[field] for field in ("kind", "severity", "message", "kernel", "count")},
                locations=tuple(Location(at["file"], at["line"], at["label"]) for at in found["locations"]),
            )
            for found in self.data["findings"]
        ]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


class ProfileReport(Report):
    tool = "profile"

    @property
    def launches(self) -> list[dict[str, Any]]:
        """The counters of each launch, by the names that the JSON has."""
        return list(self.data["launches"])

    def _inline_html(self) -> str | None:
        # The page has styles of its own, so it gets a frame, which follows the page's height.
        grow = (
            "const page = this.contentDocument.documentElement;"
            "new ResizeObserver(() => this.style.height = page.offsetHeight + 4 + 'px').observe(page)"
        )
        style = "width: 100%; height: 640px; border: 1px solid #8886; border-radius: 6px"
        return f'<iframe title="Profile" style="{style}" onload="{grow}" srcdoc="{html.escape(self.html)}"></iframe>'


class TraceReport(Report):
    tool = "trace"

    @property
    def launches(self) -> list[dict[str, Any]]:
        """The threads and arrays of each launch, by the names that the JSON has."""
        return list(self.data["launches"])

    def _inline_html(self) -> str | None:
        return self.html.partition("<body>")[2].rpartition("</body>")[0]
