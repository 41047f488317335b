import json
import shutil

import pytest

from jiumoku import arena
from tests.released.write_comparison_0_2 import GAME, OPTIONS
from tests.released.write_stored import HERE


def test_a_comparison_keeps_its_figures_and_its_clock_beside_a_new_player(tmp_path):
    shutil.unpack_archive(HERE / "comparison-0.2.zip", tmp_path)
    with pytest.warns(UserWarning, match="The results are those that are stored"):
        found = arena.compare(GAME, players=["greedy"], out=tmp_path, **OPTIONS)
    expected = json.loads((tmp_path / "expected.json").read_text())
    for old, new in zip(expected, found.summary()["players"][:4], strict=True):
        assert new["remarks"] == old.pop("remarks")
        assert {key: new[key] for key in old} == pytest.approx(old)
    assert [each.clock for each in found.players] == ["wall"] * 4 + ["cpu"]
    assert found.meetings == ()
    assert "earlier version of the ladder" in str(found)
    assert "CPU time was not measured for 4 players" in str(found)


@pytest.mark.filterwarnings("ignore:.*The results are those that are stored")
def test_a_new_budget_joins_the_line_in_the_generation_that_it_has(tmp_path):
    shutil.unpack_archive(HERE / "comparison-0.2.zip", tmp_path)
    found = arena.compare(GAME, out=tmp_path, **OPTIONS | {"nodes": [10, 20]})
    line = [each for each in found.players if each.kind == "patterns"]
    assert [each.spec for each in line] == [f"alphabeta:nodes={n},generation=1" for n in (10, 20)]
    assert "generation=1" in arena.load(tmp_path / "patterns-20").specs[0]
