import itertools
import json

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.arena.runs.openings import generate_openings
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs import Gomoku, Jiu, symmetries
from tests.support import outside_file, run_without_network, untimed

pytestmark = pytest.mark.usefixtures("no_child_is_left_behind")


@pytest.mark.parametrize("game", ["gomoku:size=9x11,rule=renju", "jiu:size=6"])
def test_pairs_share_an_opening_and_the_figures_add_up(game):
    results = arena.match(game, "greedy:epsilon=0.1", "greedy:epsilon=0.2", games=40)
    for first, second in zip(results.games[::2], results.games[1::2], strict=True):
        assert (first.players, second.players) == ((0, 1), (1, 0))
        assert first.actions[: first.opening_length] == second.actions[: second.opening_length]
    for played in results.games:
        assert results.record(played).outcome == (played.winner, played.reason)
    score, reverse = results.score(), results.score("greedy:epsilon=0.2", 0)
    assert score.by_seat[1].wins == sum(game.winner == 1 for game in results.games[1::2]) > 0
    assert np.sum(score.by_seat, axis=0).tolist() == [score.wins, score.draws, score.losses]
    assert (score.score, score.distinct_games) == ((score.wins + score.draws / 2) / 40, 40)
    assert score.elo_low < score.elo < score.elo_high
    assert (reverse.wins, reverse.elo_low) == (score.losses, pytest.approx(-score.elo_high))
    assert score.seconds_per_turn > 0


@pytest.mark.process
@pytest.mark.parametrize("game", ["gomoku:size=9", "jiu:size=6"])
def test_the_seed_and_not_the_jobs_decides_the_games(game):
    def play(**options):
        return untimed(arena.match(game, "alphabeta:nodes=100", "mcts:simulations=20", **options))

    games = play(games=8)
    assert play(games=8, jobs=2) == games
    assert play(games=4) == games[:4]
    assert play(games=4, seed=1) != games[:4]


@pytest.mark.slow
def test_a_real_local_ray_plays_the_same_games():
    pytest.importorskip("ray", reason="needs the ray extra")
    code = """if True:
        import json
        from jiumoku import arena
        players = ("alphabeta:nodes=100", lambda observation, mask: mask.argmax())
        runs = [arena.match("gomoku", *players, games=8, backend=b) for b in ("local", "ray")]
        try:
            arena.match("gomoku", "random", "python:target=missing:f", backend="ray", jobs=1)
        except ValueError as error:
            print(json.dumps([str(error), *([game.actions for game in run.games] for run in runs)]))
    """
    error, local, on_ray = json.loads(run_without_network("-c", code).stdout)
    assert (on_ray, len(local)) == (local, 8)
    assert "cannot start" in error


def test_a_sweep_gives_a_bound_and_no_elo():
    summary = arena.match("gomoku", "greedy", agents.make("random"), games=20).summary()
    assert (summary["wins"], summary["elo"], summary["elo_high"]) == (20, None, None)
    assert summary["elo_low"] == pytest.approx(182.7, abs=0.1)
    assert "the prior alone" in summary["prior"]
    assert [rating["elo_high"] is None for rating in summary["ratings"]] == [True, False]


def test_a_tournament_orders_the_players():
    players = ["tactical", "alphabeta:nodes=2000", "random", "greedy", "greedy"]
    results = arena.tournament(Gomoku(), players, games=20)
    ratings = results.ratings()
    assert [rating.name for rating in ratings[:1] + ratings[3:]] == [
        players[1],
        "tactical",
        "random",
    ]
    assert {rating.name for rating in ratings[1:3]} == {"greedy", "greedy (5)"}
    assert sum(rating.elo for rating in ratings) == pytest.approx(0, abs=0.1)
    assert [score.games for score in results.scores()] == [20] * 10


@pytest.mark.sweep("gomoku")
@pytest.mark.parametrize("spec", ["gomoku:size=7", "jiu:size=6,quiet_result=count"])
def test_mcts_finds_a_win_and_beats_random(spec):
    game = Gomoku.from_diagram("XXXX./OO.../O..../...O./.....")
    assert agents.make("mcts:simulations=500", seed=0).act(game) == 4
    assert arena.match(spec, "mcts:simulations=200", "random", games=10).score().wins >= 9


@pytest.mark.parametrize(("epsilon", "verdict"), [(0.3, "H1"), (0, "H0")])
@pytest.mark.slow
def test_the_sequential_test_stops_at_the_same_pair_whatever_the_jobs(epsilon, verdict, tmp_path):
    players = ("gomoku", "greedy", f"greedy:epsilon={epsilon}")
    one = arena.match(*players, games=100_000, sprt=(0, 100))
    two = arena.match(*players, games=100_000, sprt=(0, 100), jobs=2, out=tmp_path)
    assert one.summary()["sprt"]["verdict"] == verdict
    assert untimed(one) == untimed(two) == untimed(arena.load(tmp_path))
    assert len(one.games) < 400


@pytest.mark.slow
@pytest.mark.parametrize("empty", [Gomoku(), Gomoku(5), Gomoku((6, 9), "renju"), Jiu(), Jiu(6)])
def test_openings_are_live_and_distinct_under_symmetry(empty):
    images = [
        frozenset(
            symmetry.observation(game.observation()).tobytes() for symmetry in symmetries(empty)
        )
        for opening in itertools.islice(generate_openings(empty, seed=0), 150)
        if not (game := opening.game()).outcome()
    ]
    assert len(set(images)) == 150


@pytest.mark.slow
def test_gomoku_openings_favour_neither_colour_by_much():
    games = arena.match("gomoku", "alphabeta:nodes=1000", "alphabeta:nodes=2000", games=200).games
    black, white = (sum(game.winner == seat for game in games) for seat in (0, 1))
    assert 0.38 < black / (black + white) < 0.62


@pytest.mark.process
def test_a_users_openings_are_played_in_order_and_repeats_are_counted(tmp_path):
    (tmp_path / "openings.txt").write_text("h8i9\n0,0, 1,0, 2,0\n")

    def first(observation, mask):
        return mask.argmax()

    with pytest.warns(UserWarning, match="will repeat the 2 openings"):
        results = arena.match("gomoku", first, first, games=40, openings=tmp_path / "openings.txt")
    openings = [game.actions[: game.opening_length] for game in results.games[::2]]
    assert openings == [(112, 98), (112, 113, 114)] * 10
    score = results.score()
    assert (score.distinct_games, score.pairs, score.sample) == (
        2,
        (0, 0, 20, 0, 0),
        (0, 0, 2, 0, 0),
    )
    assert (score.elo_low, score.elo_high) == (None, None)


@pytest.mark.parametrize("rule", ["freestyle", "renju"])
def test_tournament_openings(rule):
    file = outside_file(f"gomoku/openings-{rule}.txt")
    results = arena.match(f"gomoku:rule={rule}", "greedy", "greedy", games=10, openings=file)
    first = "".join(results.record(results.games[0]).game().turns())
    assert first.startswith(file.read_text().split()[0])


def test_a_game_spec_round_trips():
    spec = "jiu:size=8x10,single_jump_ban=both,quiet_limit=7,quiet_result=count"
    assert (game_spec(make_game(spec)), make_game(spec).size) == (spec, (8, 10))
    spec += ",victory=formation,formations=banner+knot,line_captures=true"
    assert game_spec(make_game(spec)) == spec
    assert make_game("jiu:line_captures=False").options == make_game("jiu").options


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"games": 3}, "games must be even"),
        ({"games": 10**9}, "games must be a whole number from 2 to 1,000,000"),
        ({"jobs": 0}, "jobs must be"),
        ({"seed": -1}, "seed must be"),
        ({"backend": "dask"}, "backend must be"),
        ({"address": "auto"}, "needs the backend"),
        ({"names": ["one"]}, "a name for each"),
        ({"sprt": (10, 0)}, "elo0 below elo1"),
        ({"timeout": 0}, "timeout must be"),
    ],
)
def test_bad_options_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        arena.match("gomoku", "random", "random", **options)
