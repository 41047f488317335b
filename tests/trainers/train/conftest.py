import shutil

import pytest

from jiumoku import arena
from tests.trainers.train.tiny import GAME, TINY, count_calls_as_time


@pytest.fixture
def _counted(monkeypatch):
    count_calls_as_time(monkeypatch)


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        count_calls_as_time(patch)
        return folder, arena.train(GAME, folder, 0.9, **TINY | {"rating_games": 10})


@pytest.fixture
def run(finished, tmp_path, _counted):
    return shutil.copytree(finished[0], tmp_path / "run")
