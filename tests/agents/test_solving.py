"""`solve` as it is called, and as `alphabeta` and `analyse` use it."""

import json
import pickle

import pytest

from jiumoku import agents
from jiumoku.arena.cli.main import main
from jiumoku.envs import Gomoku
from tests.agents.gomoku.test_solver import RENJU_MISSED_WIN, played

RENJU_WIN_SCORED_AS_LOSS = "e11 h8 j7 k5 i9 g6 g7 j8 i8 k10 e9"
TWO_OPEN_TWOS = "h8 a1 i8 a15 j9 o1 j10 o15"


@pytest.mark.parametrize(
    "limits", [{"nodes": 0}, {"nodes": 1.5}, {"nodes": 10**13}, {"seconds": 0}], ids=str
)
def test_bad_limits_are_refused(limits):
    with pytest.raises((TypeError, ValueError), match=next(iter(limits))):
        agents.solve(Gomoku(), **limits)


def test_a_finished_game_is_refused():
    with pytest.raises(ValueError, match="over"):
        agents.solve(played("a1 a2 b1 b2 c1 c2 d1 d2 e1"))


def test_too_few_nodes_give_no_answer_and_the_game_is_left_alone():
    game = played(TWO_OPEN_TWOS)
    state = game._structs.tobytes()
    assert agents.solve(game, nodes=2) is None
    assert agents.solve(game).winner == 0
    assert game._structs.tobytes() == state


@pytest.mark.parametrize(
    ("options", "proves"),
    [
        ("nodes=20000,generation=1", True),
        ("nodes=19000,generation=1", False),
        ("nodes=20000", False),
        ("nodes=19000,solver=true", True),
        ("solver=false", False),
        ("weights=fitted", False),
    ],
)
def test_only_the_modern_engine_plays_proofs(options, proves):
    agent = pickle.loads(pickle.dumps(agents.make(f"alphabeta:{options}", seed=0)))
    game = played("h8 a1 i8 a15 j8 o1")
    game.push(agent.act(game))
    assert (agent.last_search.depth == 0 and agent.last_search.nodes > 0) == proves
    assert agents.solve(game).winner == 0


def test_the_solver_and_the_search_share_one_limit():
    agent = agents.make("alphabeta:nodes=20000,solver=true", seed=0)
    agent.act(played("h8 h9 i9 g7 i7 i8"))
    assert 10_000 < agent.last_search.nodes <= 20_000


def test_a_classical_engine_refuses_the_solver():
    with pytest.raises(ValueError, match="classical"):
        agents.make("alphabeta:weights=fitted,solver=true")


def analysed(moves, tmp_path, capsys, *flags):
    file = tmp_path / "game.txt"
    file.write_text(f"# jiumoku-record 1 gomoku rule=renju\n{moves}\n")
    assert main(["analyse", str(file), "--nodes", "2000", *flags]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("moves", [RENJU_MISSED_WIN, RENJU_WIN_SCORED_AS_LOSS])
def test_analyse_proves_a_win_that_rests_on_a_foul(moves, tmp_path, capsys):
    found = json.loads(analysed(moves, tmp_path, capsys, "--json"))
    assert (found["best"], found["ends_in"], found["proved"]) == ("j6", 5, True)
    assert played(" ".join([moves, *found["line"]]), "renju").outcome().winner == 1
    text = analysed(moves, tmp_path, capsys)
    assert "White wins by force in 5 turns, counting both sides (proved)" in text


def test_analyse_proves_a_loss(tmp_path, capsys):
    found = json.loads(analysed(f"{RENJU_MISSED_WIN} j6", tmp_path, capsys, "--json"))
    assert (found["ends_in"], found["proved"]) == (-4, True)


def test_analyse_claims_no_proof_in_an_open_game(tmp_path, capsys):
    assert json.loads(analysed("h8 h9 i9", tmp_path, capsys, "--json"))["proved"] is False
