from dataclasses import replace

import pytest

from jiumoku.arena.benchmark import store
from jiumoku.arena.benchmark.tasks import TASKS

SHORT = {
    name: replace(task, early_games=10, final_games=12, puzzles=2) for name, task in TASKS.items()
}


@pytest.fixture
def short_evaluations(monkeypatch):
    for name, task in SHORT.items():
        monkeypatch.setitem(TASKS, name, task)


@pytest.fixture
def references(tmp_path, monkeypatch):
    """A folder in place of the shipped one, which is not there until a test fills it."""
    monkeypatch.setattr(store, "REFERENCES", tmp_path / "references")
    return store.REFERENCES
