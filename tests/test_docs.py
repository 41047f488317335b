"""Every code block in the README and the docs is run or checked, and every link leads somewhere."""

import importlib.util
import json
import os
import re
import runpy
import sysconfig
import textwrap
import warnings

import pytest

from jiumoku import arena
from jiumoku.agents import Weights
from jiumoku.envs import Gomoku, Jiu
from tests.arena.lab import FOLDERS
from tests.shell import PROJECT, check_shell
from tests.support import PAGES, ROOT, SOURCES

FENCE = re.compile(
    r"^[ \t]*(?P<fence>`{3,}|~{3,})(?P<language>[^\n]*)\n(?P<code>.*?)^[ \t]*(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)
LANGUAGES = {"python", "sh", "json", "text"}
# Sphinx checks these as it builds the site.
DIRECTIVES = {"{eval-rst}", "{include} ../CHANGELOG.md", "{toctree}"}
# By a JSON block's "format": what its file is called, and what reads it.
LOADERS = {
    "jiumoku-weights": ("weights.json", Weights.load),
    "jiumoku-run": ("run.json", lambda file: arena.load(file.parent)),
}
# A page that imports one of these is skipped on a core install.
TRAINERS = (
    "minari",
    "pyspiel",
    "ray",
    "sb3_contrib",
    "stable_baselines3",
    "tianshou",
    "torch",
    "torchrl",
)

DOCS, README = ROOT / "docs", ROOT / "README.md"
TUTORIAL, NOTEBOOK = DOCS / "tutorial.md", DOCS / "tutorial.ipynb"
SHORTENING = """
from functools import partial
from sb3_contrib import MaskablePPO
from jiumoku import arena

MaskablePPO.learn = lambda model, steps, *rest, learn=MaskablePPO.learn: learn(model, 1, *rest)
arena.rate = partial(arena.rate, games=10, jobs=1)
arena.examine = partial(arena.examine, puzzles=1, games=2)
"""
FIGURE = re.compile(r"\d+(?:[.,]\d+)*%?")


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=[str(p.relative_to(ROOT)) for p in pages])


every_page = for_each(PAGES)


def fenced(text):
    fences = FENCE.finditer(text)
    return [(fence["language"].strip(), textwrap.dedent(fence["code"])) for fence in fences]


def blocks(page, language):
    return [code for found, code in fenced(page.read_text("utf-8")) if found == language]


def pages_with(language):
    return for_each([page for page in PAGES if blocks(page, language)])


def anchor(title):
    return re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")


def test_every_kind_of_fence_is_found():
    text = "```sh\na\n```\n- item\n  ```\n  b\n  ```\n~~~ toml\nc\n~~~\n"
    assert fenced(text) == [("sh", "a\n"), ("", "b\n"), ("toml", "c\n")]


@every_page
def test_a_block_is_in_a_language_that_is_checked_or_is_marked_as_text(page):
    text = page.read_text("utf-8")
    assert {language for language, _ in fenced(text)} <= LANGUAGES | DIRECTIVES
    prose = FENCE.sub("fenced", text)
    assert not re.search(r"```|~~~", prose), "a fence is not closed"
    assert not re.findall(r"^[^ \n].*\n\n {4,}[^-\s].*", prose, re.MULTILINE), "fence this block"


def shorten_training(monkeypatch):
    from sb3_contrib import MaskablePPO

    learn = MaskablePPO.learn
    monkeypatch.setattr(
        MaskablePPO, "learn", lambda model, steps, *rest, **more: learn(model, 1, *rest, **more)
    )


@pytest.mark.process
@for_each([page for page in PAGES if blocks(page, "python") and page != TUTORIAL])
@pytest.mark.filterwarnings("ignore:.*is set to None")  # Minari wants an author, and so on
def test_the_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    if "MaskablePPO(" in page.read_text("utf-8") and importlib.util.find_spec("sb3_contrib"):
        shorten_training(monkeypatch)
    try:
        for block in blocks(page, "python"):
            if "torchrl" in block:  # its own, and the forfeit in its trial of a batch
                warnings.filterwarnings("ignore", ".*(TorchRL|not writable|forfeits: in game)")
            exec(compile(block, page.name, "exec"), names)
    except ImportError as error:
        lacks_trainer = isinstance(error, ModuleNotFoundError) and error.name in TRAINERS
        if lacks_trainer or "This needs jiumoku's" in str(error):
            pytest.skip(f"needs an extra: {error}")
        raise
    assert len(names) > 2


@pages_with("sh")
def test_the_commands_are_valid(page):
    for block in blocks(page, "sh"):
        assert check_shell(block)


def test_the_scripts_and_extras_named_in_prose_exist():
    prose = "\n".join(FENCE.sub("", page.read_text("utf-8")) for page in PAGES)
    assert check_shell("\n".join(re.findall(r"`((?:python|pip install) [^`]*)`", prose)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("jiumoku mach gomoku random random", "invalid choice"),
        ("echo h8 | jiumoku play gomoku --sede 0 > log", "unrecognized arguments: --sede"),
        ("jiumoku match gomoku \\\n random", "are required: B"),
        ("jiumoku replay a.psq --game gomoku:rule=caro", "rule must be one of"),
        ("jiumoku tournament jiu random alphabeta:node=5", "no option 'node'"),
        ("jiumoku match jiu random sb3:file=model.zip", "no option 'file'"),
        ("jiumoku analyse a.psq --agent alphabeta:weights=tidy,depht=2", "no option 'depht'"),
        ("pbrain-jiumoku --compiled", "unrecognized arguments"),
        ("cd . && python examples/quick.py", "no script examples/quick.py"),
        ("A=1 python examples/train_sb3.py --second=5", "has no flag --second"),
        ('pip install -e ".[dev,windows]"', "no extra windows"),
        ('pip install "jiumoku[sb] @ git+https://example.invalid/jiumoku"', "no extra sb"),
        ("jiumoko play gomoku", "unknown program jiumoko"),
    ],
)
def test_a_faulty_command_is_noticed(line, cause):
    with pytest.raises((AssertionError, ValueError), match=cause):
        check_shell(line)


@pages_with("json")
def test_the_json_parses_and_our_formats_load(page, tmp_path):
    for block in blocks(page, "json"):
        value = json.loads(block)
        if isinstance(value, dict) and "format" in value:
            name, load = LOADERS[value["format"]]
            (tmp_path / name).write_text(block, "utf-8")
            assert load(tmp_path / name)


def test_every_format_of_ours_is_listed():
    files = [*SOURCES, *(ROOT / "agents" / "data").glob("*.json")]
    code = "\n".join(file.read_text("utf-8") for file in files)
    ours = set(re.findall(r'"(jiumoku-[a-z-]+)"', code))
    listed = re.findall(r"`(jiumoku-[a-z-]+)`", (DOCS / "formats.md").read_text("utf-8"))
    assert ours == set(listed)


@every_page
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\(([^)#:]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert heading in map(anchor, titles)


@pytest.mark.parametrize("kind", [Gomoku, Jiu])
def test_a_games_page_lists_its_planes_in_order(kind):
    text = (DOCS / f"{kind.__name__.lower()}.md").read_text("utf-8")
    listed = re.findall(r"^\| (\d+) \| `(\w+)` \|", text, re.MULTILINE)
    assert listed == [(str(index), name) for index, name in enumerate(kind.planes)]


def unsupported_figures(readme):
    """Those on a line that links to a section of the results, and that the section lacks."""
    parts = re.split(r"^## (.*)", (DOCS / "results.md").read_text("utf-8"), flags=re.MULTILINE)
    sections = dict(zip(map(anchor, parts[1::2]), parts[2::2], strict=True))
    headlines = readme.partition("\n## Figures\n")[2].partition("\n## ")[0].splitlines()
    missing = []
    for line in readme.splitlines():
        cited = re.findall(r"docs/results\.md#([\w-]+)", line)
        if cited or line in headlines or "%" in line:
            measured = FIGURE.findall(" ".join(sections[heading] for heading in cited))
            missing += [figure for figure in FIGURE.findall(line) if figure not in measured]
    return missing


def test_the_readmes_figures_are_in_the_results_that_they_link_to():
    readme = README.read_text("utf-8")
    assert re.search(r"^## Figures\n\n- .*\d", readme, re.MULTILINE)
    assert unsupported_figures(readme) == []


@pytest.mark.parametrize(
    ("readme", "figure"),
    [
        ("It [scores](docs/results.md#the-solver) 12.34%.", "12.34%"),
        ("It scores 95.5%, and cites nothing.", "95.5%"),
        ("\n## Figures\n\n- It takes 23 seconds, and cites nothing.", "23"),
    ],
)
def test_an_unsupported_figure_is_noticed(readme, figure):
    assert unsupported_figures(readme) == [figure]


def test_the_tutorial_trains_the_readmes_model():
    (training,) = blocks(README, "python")
    assert training in blocks(TUTORIAL, "python")


@pytest.mark.slow
def test_the_tutorials_notebook_is_made_from_its_page():
    pytest.importorskip("jupytext")
    made = runpy.run_path(str(DOCS / "make_notebook.py"))["tutorial"]()
    assert json.loads(NOTEBOOK.read_text("utf-8")) == made, "run docs/make_notebook.py"


@pytest.mark.process
def test_the_tutorials_notebook_runs_and_draws_its_results(tmp_path, monkeypatch):
    if not all(map(importlib.util.find_spec, ["anywidget", "nbclient", "sb3_contrib"])):
        pytest.skip("needs the sb3 and notebook extras, and JupyterLab")
    import nbclient
    import nbformat

    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    for name in FOLDERS:
        monkeypatch.setenv(name, str(tmp_path / name))
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(SHORTENING))
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())
    ]
    pages = [data["text/html"] for data in shown if "text/html" in data]
    titles = [re.search(r'title="(.*?)"', page)[1] for page in pages]
    model = "sb3:path=model.zip"
    assert titles == ["greedy vs level-8", f"{model} on the ladder", f"What {model} can do"]
    assert not any("forfeited" in page for page in pages)
    assert "application/vnd.jupyter.widget-view+json" in shown[-1]


def test_the_primer_quotes_the_game_that_it_pictures():
    game = runpy.run_path(str(DOCS / "make_images.py"))["primer_game"]()
    quoted = re.findall(r"`([A-H]\d,[^`]*)`", (DOCS / "primer.md").read_text("utf-8"))
    assert quoted == [game.turns()[turn - 1] for turn in (65, 68, 70, 100, 101, 108, 110)]
    assert (game.outcome().winner, game.stone_counts()[1]) == (0, 3)


def test_only_the_changelog_and_the_formats_mention_releases():
    release = re.compile(r"\b(?:[Rr]elease|[Vv]ersion|jiumoku) 0\.\d|\b0\.[12]\.0\b")
    mentioning = {page.name for page in PAGES if release.search(page.read_text("utf-8"))}
    assert mentioning == {"CHANGELOG.md", "formats.md"}


def test_the_written_pages_stay_short():
    pages = [README, *DOCS.rglob("*.md")]
    assert sum(len(page.read_text("utf-8").split()) for page in pages) <= 20_000


def test_the_citation_is_of_this_version():
    assert f"\nversion: {PROJECT['version']}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
