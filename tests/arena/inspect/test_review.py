"""Planted blunders are found, and whatever is called proved holds by the plain rules."""

import json
import random
import shlex
from dataclasses import replace

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.arena.cli.main import main
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.core.outcomes import Outcome
from jiumoku.envs.records import GameRecord, write_records
from tests.arena.report.samples import forfeited, mid_turn_length, played, results_of
from tests.envs.jiu.test_traditional import BROKEN, GATE, JUMP, position
from tests.reference.jiu import PlainJiu
from tests.reference.proofs import holds_in_gomoku, wins_jiu_within
from tests.support import padded, play_out

NODES = 400
# Black has four in a row, with e9 left to fill. White's stones threaten nothing.
FOUR = padded(
    "XXXX...../........./........./........./........./........./......O../O/..O.....O", 9
)


def after(game, turns):
    game = game.copy()
    for turn in turns:
        game.push_turn(turn)
    return game


def unblocked_four():
    return after(Gomoku.from_diagram(FOUR, 1), ["i5", "e9"])


def only_game(source):
    (game,) = arena.review(source, nodes=NODES).games
    return game


def winning_move(game):
    proof = agents.solve(game, 100_000)
    return proof.line[:1] if proof else []


@pytest.mark.sweep("1")
@pytest.mark.parametrize("seed", range(2))
def test_a_blunder_planted_in_a_sound_game_is_where_it_was_thrown_away(seed):
    """The players block until one ignores a threat that it could have met."""
    engine, game = agents.make("alphabeta:nodes=2000,weights=fitted", seed=seed), Gomoku()
    game.push_turn(["h8", "f6"][seed])
    while True:
        seat, sound, blunder = game.to_play, game.copy(), game.copy()
        sound.push(engine.act(game))
        blunder.push(game.legal_actions()[0])
        is_open = not agents.solve(game, 20_000) and not agents.solve(sound, 20_000)
        is_open = is_open and np.nanmax(agents.score_actions(game, threads=1)) > -0.3
        if is_open and (proof := agents.solve(blunder, 200)) and proof.winner != seat:
            break
        game = sound
        assert not game.outcome()
    turn = blunder.turn_count
    for action in proof.line:
        blunder.push(action)
    (found,) = arena.review(blunder).games
    mistake = found.thrown_away
    assert (mistake.turn, mistake.colour) == (turn, game.colours[seat])
    assert (mistake.played_result, mistake.played) == ("loss", blunder.turns()[turn - 1])
    assert agents.solve(after(game, [mistake.better]), 200) is None


def worst_turn(game):
    """The game after the turn that the teacher likes least, and the best and worst scores."""
    board, best = game.copy(), np.nanmax(agents.score_actions(game))
    while board.turn_count == game.turn_count:
        scores = agents.score_actions(board)[0]
        board.push(np.nanargmin(scores))
    return board, best, np.nanmin(scores)


def test_a_blunder_planted_in_a_sound_game_of_jiu_is_found():
    game, engine = Jiu(8), agents.make("alphabeta:nodes=2000,weights=fitted", seed=0)
    while True:
        if game.phase == "select":
            blunder, best, worst = worst_turn(game)
            if best > -0.3 and worst < min(best - 0.7, -0.6):
                break
        game.push(engine.act(game))
    turn = blunder.turn_count
    while blunder.turn_count < turn + 4 and not blunder.outcome():
        blunder.push(engine.act(blunder))
    resigned = GameRecord.from_game(blunder, result=Outcome(1 - game.to_play, "resignation"))
    mistake = arena.review(resigned, nodes=2000).games[0].thrown_away
    assert (mistake.turn, mistake.colour) == (turn, game.colours[game.to_play])
    assert after(game, [mistake.better]).key() != after(game, [mistake.played]).key()


def check_against_graph(game, movers):
    """`movers` has the colour that played each turn."""
    values = {"black": np.array(game.values), "white": -np.array(game.values)}
    assert all(abs(value) <= 0.98 or abs(value) == 1 for value in game.values)
    for turn, colour in enumerate(movers, start=1):
        assert values[colour][turn] <= values[colour][turn - 1]
    for mistake in game.mistakes:
        before, now = values[mistake.colour][mistake.turn - 1 : mistake.turn + 1]
        # A rival that is proved to lose does not prove that every other does.
        rival = -0.98 if mistake.better_value == -1 < before else mistake.better_value
        assert (rival, mistake.played_value) == (before, now)
        assert (mistake.played_result in ("win", "loss")) == (abs(now) == 1)
        assert mistake.played != mistake.better
    mistake = game.thrown_away
    if game.winner is None:
        assert not mistake or abs(values["black"][mistake.turn :]).max() < 1 == mistake.better_value
        return
    losers, start = -values[game.winner], game.losing_from
    assert losers[start:].max() <= -0.5
    assert start == 0 or losers[start - 1] > -0.5
    if mistake:
        assert (mistake.turn, mistake.colour != game.winner) == (start, True)
        assert mistake.cost >= 0.1
    else:
        assert start <= game.given_turns or losers[start - 1] - losers[start] < 0.1


def check_run(results, nodes):
    found = arena.review(results, nodes=nodes).games
    for game, record in zip(found, results.games, strict=True):
        board, movers = results.game.copy(), []
        for turn in record.board(results.game).turns():
            movers.append(board.colours[board.to_play])
            board.push_turn(turn)
        check_against_graph(game, movers)
    return found


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "players", "games"),
    [
        ("gomoku:size=9", ("level-8", "level-12"), 8),
        ("gomoku:size=9,rule=renju", ("level-13", "tactical"), 6),
        ("gomoku:size=6", ("random", "level-2"), 8),
        ("jiu:size=6,quiet_limit=20", ("level-14", "level-17"), 4),
    ],
)
def test_turning_points_and_mistakes_agree_with_the_graph(spec, players, games):
    found = check_run(arena.match(spec, *players, games=games, seed=1), NODES)
    assert any(game.thrown_away for game in found)


@pytest.mark.slow
def test_a_blunder_in_a_game_that_was_long_lost_is_not_its_turning_point():
    spec = "learned:network=distilled"  # whose first game is such a one
    first, *_ = check_run(arena.match("gomoku", spec, "level-14", games=6), 4000)
    blunder = next(mistake for mistake in first.mistakes if mistake.played_result == "loss")
    assert first.losing_from < blunder.turn
    assert first.thrown_away is not blunder


def test_the_engines_own_sight_of_a_win_is_no_proof(monkeypatch):
    def sure(game, *_, **__):
        return np.where(game.action_mask(), 1.0, np.nan)[None]

    monkeypatch.setattr(agents, "score_actions", sure)
    game = only_game(after(Gomoku(9), ["e5", "a1"]))
    assert set(map(abs, game.values)) == {0.98}


def test_a_lead_is_named_by_its_colour():
    mistake = replace(only_game(unblocked_four()).thrown_away, played_result=None)
    told = replace(mistake, played_value=-0.27, better_value=0.37).explanation
    assert told == "i5 is estimated at 0.27 for Black. e9 instead is estimated at 0.37 for White."


@pytest.mark.filterwarnings("ignore:skipped")
def test_the_advice_runs_when_pasted(tmp_path, capsys):
    (file := tmp_path / "my games.txt").write_text("a1 a1\ne5 a1 f5 a3 g5 a5 h5 a7 i5\n")
    main(["review", str(file), "--game", "gomoku:size=9", "--skip-bad", "--nodes", "100"])
    program, *arguments = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert (program, main(arguments)) == ("jiumoku", 0)
    assert capsys.readouterr().out.startswith("Game 2,")


def test_a_block_that_is_not_proved_to_hold_does_not_make_a_proved_mistake():
    game = only_game(unblocked_four())
    mistake = game.thrown_away
    assert (mistake.turn, mistake.kind, mistake.better) == (1, "missed_block", "e9")
    assert (mistake.played_result, mistake.better_result) == ("loss", None)
    assert mistake.evidence == "partly_proved"
    assert "not proved to be better" in mistake.explanation
    assert (game.mistakes, game.values[1:]) == ((mistake,), (1, 1))


def test_a_lost_position_has_no_mistakes_and_a_slower_win_is_not_a_proved_one():
    open_four = Gomoku.from_diagram(FOUR.replace("XXXX.", ".XXXX"), 1)
    game = only_game(after(open_four, ["i5", "i3", "a9", "f9"]))
    assert [(it.turn, it.kind, it.evidence) for it in game.mistakes] == [
        (2, "delayed_win", "opinion")
    ]
    assert game.thrown_away is None


def test_a_capture_that_loses_by_tradition_is_the_mistake():
    game = only_game(after(position(BROKEN, GATE), [JUMP]))
    assert (game.winner, game.reason) == ("white", "survived")
    assert [(one.turn, one.kind, one.played) for one in game.mistakes] == [(1, "losing_turn", JUMP)]


def test_a_four_left_unblocked_in_a_lost_game_is_listed_but_did_not_throw_it_away():
    with_a_three = padded("XXXX...../........./........./...XXX.../........./........./O.O.O..O", 9)
    game = only_game(after(Gomoku.from_diagram(with_a_three, 1), ["i1", "e9"]))
    assert [(it.turn, it.kind, it.better, it.evidence) for it in game.mistakes] == [
        (1, "hastened_loss", "e9", "opinion")
    ]
    assert game.thrown_away is None


def test_the_report_does_not_replace_the_games(tmp_path):
    write_records(file := tmp_path / "game.sgf", [unblocked_four()])
    with pytest.raises(ValueError, match="would replace the input"):
        arena.review(file, report=file)


def test_every_result_claimed_in_gomoku_holds_against_every_defence():
    evidence = set()
    for seed, rule in enumerate(["freestyle", "standard", "renju"]):
        empty, rng = Gomoku(6, rule), random.Random(seed)
        game = empty.copy()
        while not game.outcome():
            game.push(rng.choice(game.legal_actions()))
        for it in only_game(game).mistakes[-4:]:
            before = after(empty, game.turns()[: it.turn - 1])
            for move, result in ((it.played, it.played_result), (it.better, it.better_result)):
                board, winner = after(before, [move]), before.to_play ^ (result == "loss")
                if outcome := board.outcome():
                    assert outcome.winner == (None if result == "draw" else winner)
                elif result:
                    assert result != "draw"
                    assert holds_in_gomoku(board, winner, winning_move)
            if it.evidence == "proved":
                assert it.better_value - it.played_value in (1, 2)
            evidence.add(it.evidence)
    assert "proved" in evidence


def test_a_win_missed_in_jiu_is_borne_out_by_brute_force():
    diagram = "OO..../O.O.../....../X....X/...O../X.O..X"
    start = Jiu.from_diagram(diagram, 0, quiet_limit=1)
    game = start.copy()
    game.push(1)  # a step that makes no square, and so draws
    game.push(2)
    assert game.outcome().winner is None
    mistake = only_game(game).thrown_away
    assert (mistake.turn, mistake.evidence, mistake.played_result) == (1, "proved", "draw")
    plain = PlainJiu(**start.options)
    plain.load(start.diagram(), 0)
    for action in after(start, [mistake.better]).history:
        plain.push(action)
    assert wins_jiu_within(plain, 0, 2)


def test_unfinished_games_and_results_that_the_board_does_not_explain():
    early, lost = after(Gomoku(9), ["e5"]), unblocked_four()
    lost.pop()
    records = [Gomoku(9), GameRecord.from_game(early, result=Outcome(0, "timeout")), lost]
    found = arena.review(records, nodes=NODES).summary()["games"]
    assert [(it["winner"], it["reason"], it["thrown_away"]) for it in found] == [
        (None, "unfinished", None),
        ("black", "timeout", None),
        (None, "unfinished", 1),
    ]


def test_given_turns_are_nobodys_mistakes():
    given = played(after(Gomoku.from_diagram(FOUR, 1), ["i5"]), start=(FOUR, 1))
    assert only_game(results_of(Gomoku(9), [given])).mistakes == ()
    chosen = replace(given, opening_length=0)
    assert only_game(results_of(Gomoku(9), [chosen])).thrown_away.player == "b"


def test_a_turn_that_a_forfeit_cut_short_is_left_out():
    whole = played(Jiu(6))
    cut = forfeited(whole, mid_turn_length(Jiu(6), whole))
    game = only_game(results_of(Jiu(6), [cut]))
    assert (len(game.values), game.reason) == (cut.board(Jiu(6)).turn_count + 1, "crash")


def test_the_command_on_a_run_and_on_a_file(tmp_path, capsys):
    arena.match("gomoku:size=7", "random", "tactical", games=2, out=tmp_path)
    page = tmp_path / "report.html"
    assert main(["review", str(tmp_path), "--nodes", "400", "--json", "--report", str(page)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {"game", "turn", "player", "kind", "played", "better"} <= found["mistakes"][0].keys()
    counted = sum(it["proved"] + it["partly_proved"] + it["opinion"] for it in found["counts"])
    assert counted == len(found["mistakes"])
    assert all(f'id="{name}"' in page.read_text() for name in ("review", "match"))

    file, game = tmp_path / "two.sgf", play_out(Gomoku(7), [agents.make("random", seed=0)] * 2)
    write_records(file, [game, GameRecord.from_game(unblocked_four(), ("a", "b"))])
    assert main(["review", str(file), "--nodes", "400", "--number", "2"]) == 0
    assert "b threw away 1 game, when it let the opponent win" in capsys.readouterr().out
    for flags, message in [
        (["--number", "3"], "--number"),
        (["--nodes", "0"], "nodes"),
        (["--game", "jiu"], "not Jiu"),
        (["--report", str(file)], "two.sgf"),
        (["--report", str(tmp_path / "mixed.html")], "one size and rule"),
    ]:
        assert main(["review", str(file), *flags]) == 2
        assert message in capsys.readouterr().err
