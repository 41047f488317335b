"""Writes tutorial.ipynb from tutorial.md, in which a block inside a `#region` is not to be run."""

import json
from pathlib import Path

import jupytext

PAGE = Path(__file__).with_name("tutorial.md")
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def tutorial():
    notebook = jupytext.read(PAGE, fmt="md")
    notebook.metadata = {"kernelspec": KERNEL}
    for number, cell in enumerate(notebook.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
        magic, *commands = cell.source.split("\n")
        if magic == "%%sh":  # which Windows lacks
            cell.source = "\n".join(f"!{command}" for command in commands)
    return json.loads(jupytext.writes(notebook, fmt="ipynb"))


if __name__ == "__main__":
    PAGE.with_suffix(".ipynb").write_text(json.dumps(tutorial(), indent=1) + "\n", "utf-8")
