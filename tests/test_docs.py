"""The code in the README and the docs runs, and their links lead somewhere."""

import re

import pytest

from jiumoku.envs import Gomoku, Jiu
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def python_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [p for p in PAGES if python_blocks(p)], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in python_blocks(page):
        if "sb3" in block:
            pytest.importorskip("sb3_contrib", reason="needs the sb3 extra")
        exec(compile(block, page.name, "exec"), names)
    assert len(names) > 2


@every_page
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\(([^)#:]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


@pytest.mark.parametrize("kind", [Gomoku, Jiu])
def test_a_games_page_lists_its_planes_in_order(kind):
    text = (ROOT / "docs" / f"{kind.__name__.lower()}.md").read_text("utf-8")
    listed = re.findall(r"^\| (\d+) \| `(\w+)` \|", text, re.MULTILINE)
    assert listed == [(str(index), name) for index, name in enumerate(kind.planes)]
