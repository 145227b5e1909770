"""Drives heddle in a virtual environment that has frameworks."""

import json
import os
import re
from pathlib import Path
from typing import Any

import pytest
from harness import ROOT, Completed, Heddle, clean_environment

INSIDE, PROGRAMS = ROOT / "tests/frameworks/inside", ROOT / "tests/frameworks/programs"


class Python:
    def __init__(self, heddle: Heddle, environment: Path) -> None:
        self.heddle = heddle
        self.environment = environment

    def need(self, package: str) -> None:
        if not any(self.environment.glob(f"lib/*/site-packages/{package}")):
            pytest.skip(f"this environment has no {package}")

    def variables(self) -> dict[str, object]:
        return {
            "PATH": os.pathsep.join([str(self.environment / "bin"), clean_environment()["PATH"]]),
            "TRITON_CACHE_DIR": self.heddle.folder / "triton",
            "TORCHINDUCTOR_CACHE_DIR": self.heddle.folder / "inductor",
            "TORCHINDUCTOR_COMPILE_THREADS": 1,
            "TORCH_EXTENSIONS_DIR": self.heddle.folder / "extensions",
            "HF_HOME": self.environment / "models",
        }

    def __call__(self, *words: object, env: dict[str, object] | None = None, **options: Any) -> Completed:
        """Runs `heddle WORDS` there."""
        return self.heddle(*words, env=self.variables() | (env or {}), timeout=1800, **options)

    def test(self, file: str, *options: str, command: str = "run", only: str = "") -> str:
        """Runs a file of tests/frameworks/inside, all of whose tests must pass."""
        arguments = "-q", "-p", "no:cacheprovider", "--noconftest", "-k", only, INSIDE / file
        return self(command, *options, "pytest", "--", *arguments).stderr

    def findings(self, program: Path, *arguments: str) -> list[Any]:
        self("check", "--json", "report.json", program, *arguments, status=1)
        return list(json.loads((self.heddle.folder / "report.json").read_text())["findings"])


def planted(file: Path) -> set[tuple[str, int]]:
    """The kind and the line of each comment that says BUG."""
    lines = enumerate(file.read_text().splitlines(), 1)
    return {(found[1], number) for number, line in lines if (found := re.search(r"(?:#|//) BUG (\S+)", line))}


def found(findings: list[Any]) -> set[tuple[str, int]]:
    return {(finding["kind"], finding["locations"][0]["line"]) for finding in findings}
