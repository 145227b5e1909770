"""The generated page is current, and the pages lead to each other."""

import re
import sys
from pathlib import Path

import pytest
from harness import HOME, ROOT, Heddle

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def links(page: Path) -> set[Path]:
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    return {(page.parent / target).resolve() for target in re.findall(r"\]\((?!\w+:)([^)#]+)", prose)}


def test_compatibility_page_is_current(heddle: Heddle) -> None:
    generated = heddle.execute(sys.executable, ROOT / "scripts/compatibility.py", HOME).stdout
    assert generated.splitlines() == (ROOT / "docs/compatibility.md").read_text().splitlines(), "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page: Path) -> None:
    assert [target for target in links(page) if not target.exists()] == []


def test_readme_lists_every_page() -> None:
    assert set(PAGES[1:]) - links(PAGES[0]) == set()
