"""The shipped fields, and what is concluded from results against one."""

import hashlib
import json

import numpy as np
import pytest
from msgspec.structs import replace

from jiumoku import agents, arena
from jiumoku.agents.levels.ratings import caveat, rated_boards
from jiumoku.agents.specs import parse_spec
from jiumoku.arena.rating import beliefs
from jiumoku.arena.rating.beliefs import surprises
from jiumoku.arena.rating.field import NETWORKS, Field
from jiumoku.arena.runs.identities import identify
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.envs import Gomoku, Jiu, __version__
from tests.support import both_games, slow

BOARDS = rated_boards(Gomoku) | rated_boards(Jiu)
# If these change, follow "Changing an engine" in docs/development/shipped.md.
SIGNATURES = {
    "gomoku": "1f3854",
    "gomoku:rule=renju": "b79cb8",
    "jiu:size=8": "e1c678",
    "jiu": "8fdf6c",
}
NETWORK_FILES = {Gomoku: "4fd750", Jiu: "50327a"}
ACTIONS = {Gomoku: 24, Jiu: 240}
PINS = {"alphabeta": {"weights", "generation"}, "greedy": {"weights"}, "learned": {"network"}}


@pytest.fixture(scope="module")
def field():
    return Field.for_game(Gomoku())


def results(field, elos, rng=None, games_each=4):
    """Against the 25 meetings nearest to even. `elos` is the player's strength by start."""
    chances = np.stack([field.scores_at(elo)[:, start] for start, elo in enumerate(elos)], axis=1)
    doubt = np.where(field.weights > 0, abs(chances - 0.5), 1)
    games = games_each * (doubt <= np.sort(doubt, axis=None)[24])
    draws = np.rint(games * field.weights).astype(int)  # a drawish opponent's results vary less
    return games, games * (rng.binomial(draws, chances) / np.maximum(draws, 1) if rng else chances)


@pytest.mark.slow
def test_sound_players_are_covered_and_seldom_flagged(field):
    rng, covered, flagged, widths = np.random.default_rng(0), [], [], []
    for truth in rng.uniform(0, 4200, 80):
        placed = beliefs.place(field, *results(field, (truth, truth), rng))
        covered.append(placed.low <= truth <= placed.high)
        flagged.append(not placed.is_consistent)
        widths.append(placed.high - placed.low)
    assert np.mean(covered) >= 0.95
    assert np.mean(flagged) <= 0.1
    assert np.median(widths) < 280


def test_the_expected_scores_give_the_rating_back_and_more_games_narrow_it(field):
    few, many = (beliefs.place(field, *results(field, (1500, 1500), None, n)) for n in (4, 400))
    assert (few.elo, many.elo) == pytest.approx((1500, 1500), abs=20)
    assert few.low < many.low < many.high < few.high
    assert many.is_consistent


def test_a_player_with_two_strengths_is_flagged_with_an_interval_that_holds_both(field):
    games, points = results(field, (800, 2000))
    placed = beliefs.place(field, games, points)
    assert not placed.is_consistent
    assert placed.low < 800 < 2000 < placed.high
    for sentence in (said := surprises(field, games, points, 1400)):
        assert ("better" in sentence) == ("from the empty board" in sentence)
    assert {"better" in sentence for sentence in said} == {True, False}


def test_a_surprise_gives_the_opponents_the_score_and_the_prediction(field):
    games, points = np.zeros((2, len(field.opponents), 2))
    games[[5, 6], 1], points[5, 1] = 4, 2
    due = field.scores_at(1800)[[5, 6], 1].mean()
    assert surprises(field, games, points, 1800) == [
        "It does worse than expected against levels from the empty board: it scored 25% in 8 "
        f"games against level-5 and level-6, where its rating predicts {due:.0%}."
    ]


def test_a_clean_sweep_has_one_limit(field):
    games = results(field, (2000, 2000))[0]
    lost, won = beliefs.place(field, games, 0 * games), beliefs.place(field, games, games)
    assert (lost.low, won.high) == (None, None)
    assert lost.elo < lost.high < 1500 < 2500 < won.low < won.elo


def test_the_end_of_the_scale_is_not_given_as_a_limit(field):
    games, points = np.zeros((2, len(field.opponents), 2))
    games[0], points[0, 0] = 50, 0.5
    placed = beliefs.place(field, games, points)
    assert placed.low is None
    assert placed.high < -400


def test_a_trick_that_works_on_every_level_alike_is_flagged(field):
    games, points = results(field, (500, 500))
    games[[7, 8, 9], 1], points[[7, 8, 9], 1] = 2, (1, 0, 1)
    placed = beliefs.place(field, games, points)
    assert not placed.is_consistent
    assert placed.low < 500 < 1200 < placed.high


@pytest.mark.parametrize("board", BOARDS.values(), ids=list(BOARDS))
def test_each_rated_board_has_levels_and_other_kinds_on_one_scale(board):
    field, levels = Field.for_game(board), agents.ladder(board)
    assert field.rated_on == game_spec(board)
    assert [(it.spec, it.elo) for it in field.levels] == [(it.name, it.elo) for it in levels]
    assert [it.elo for it in levels] == sorted(it.elo for it in levels)
    assert len(set(field.kinds)) >= 5
    assert (np.diff(field.scores) >= 0).all()
    for number, level in enumerate(levels):
        assert field.scores_at(level.elo)[number, 0] == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("game", "nearest"),
    [
        ("gomoku:size=19", "gomoku"),
        ("gomoku:size=7", "gomoku-9x9"),
        ("gomoku:size=9,rule=renju", "gomoku-9x9"),
        ("gomoku:size=13,rule=renju", "gomoku-renju"),
        ("jiu:quiet_limit=30", "jiu"),
        ("jiu:size=10", "jiu-8x8"),
    ],
)
def test_another_game_takes_the_nearest_boards_field_without_its_networks(game, nearest):
    field = Field.for_game(make_game(game))
    assert field.rated_on == game_spec(BOARDS[nearest])
    assert NETWORKS not in {it.kind for it in field.opponents}


def test_a_caveat_names_a_rule_that_the_default_game_lacks():
    assert "victory=formation" in caveat(Jiu(), rated_on=Jiu(victory="formation"))


def opponents_of(kind):
    """Beside the levels, which have their own test."""
    fields = map(Field.for_game, rated_boards(kind).values())
    return {each.spec: each for field in fields for each in field.others}.values()


@both_games
def test_no_opponent_is_left_to_a_default_or_a_release(kind):
    for opponent in opponents_of(kind):
        name, options = parse_spec(opponent.spec)
        assert identify(opponent.spec, kind(), __version__).release is None
        assert options.keys() & PINS.get(name, set()) or name not in PINS


@pytest.mark.parametrize("game", ["gomoku", *map(slow, list(SIGNATURES)[1:])])
def test_no_opponents_moves_have_changed(game):
    digest = hashlib.sha256()
    for opponent in Field.for_game(make_game(game)).others:
        if opponent.kind != NETWORKS:
            board, agent = make_game(game), agents.make(opponent.spec, seed=0)
            while not board.outcome() and len(board.history) < ACTIONS[type(board)]:
                board.push(agent.act(board))
            digest.update(repr(list(board.history)).encode())
    assert digest.hexdigest()[:6] == SIGNATURES[game]


@both_games
def test_no_opposing_network_has_changed(kind):
    """By its file, as its sums vary by machine."""
    specs = [each.spec for each in opponents_of(kind) if each.kind == NETWORKS]
    files = [identify(spec, kind(), __version__).shipped for spec in specs]
    assert [digest[:6] for each in files for digest in each.values()] == [NETWORK_FILES[kind]]


def test_the_games_are_spread_over_kinds_opponents_and_starts(field, tmp_path):
    arena.rate("gomoku", "greedy:epsilon=0.4", out=tmp_path)
    played = arena.load(tmp_path)
    met = [max(game.players) - 1 for game in played.games]
    assert len(set(field.kinds[met])) >= 4
    assert np.bincount(met).max() <= 20
    assert 20 <= sum(game.opening_length == 0 for game in played.games) <= 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "trick", "games"), [("gomoku", "racer", 100), ("jiu", "wall", 60)]
)
def test_a_trick_is_flagged_and_seeds_agree_on_it(game, trick, games):
    found = [arena.rate(game, f"scripted:trick={trick}", games=games, seed=seed) for seed in (1, 2)]
    assert [it.consistent for it in found] == [False, False]
    assert max(it.elo_low for it in found) < min(it.elo_high for it in found)
    assert all("than expected against" in it.remarks[0] for it in found)


DAMAGE = {
    "length 2.*curves": lambda field: field["opponents"][0]["curves"].pop(),
    ">= 1 .*curves": lambda field: field["opponents"][0]["curves"][0].__setitem__(2, 0),
    "players after the first": lambda field: field["opponents"].pop(),
    "of another game": lambda field: field.update(rated_on="jiu"),
    "drawn_from": lambda field: field.update(drawn_from=99),
    "missing required field `kind`": lambda field: field["opponents"][3].pop("kind"),
    "length 5.*curves": lambda field: field["opponents"][0]["curves"][0].pop(),
    "`object`, got `null`.*opponents": lambda field: field.update(opponents=[None]),
    "unknown field `more`": lambda field: field["opponents"][0].update(more=1),
    "length <= 99.*opponents": lambda field: field.update(opponents=3 * field["opponents"]),
    "weakest first": lambda field: field["opponents"][3].update(elo=0),
    "begin with its levels": lambda field: field["opponents"][-1].update(kind="levels"),
    "within 15,000 Elo": lambda field: field["opponents"][0].update(elo=-50_000),
}


def test_a_stored_field_is_checked_and_kept(tmp_path):
    run, header = ("gomoku", "level-3"), tmp_path / "run.json"
    first = arena.rate(*run, games=10, out=tmp_path)
    text = header.read_text()
    for cause, damage in DAMAGE.items():
        damage((stored := json.loads(text))["field"])
        header.write_text(json.dumps(stored))
        with pytest.raises(ValueError, match=f"run.json cannot be read.*{cause}"):
            arena.load(tmp_path)

    header.write_text(text)
    with pytest.raises(
        ValueError, match="'level-3' is another player: it was level-3, and is level-4"
    ):
        arena.rate("gomoku", "level-4", out=tmp_path)

    lines = (journal := tmp_path / "games.jsonl").read_text()
    journal.write_text(json.dumps(json.loads(lines.splitlines()[0]) | {"players": [1, 2]}) + "\n")
    with pytest.raises(ValueError, match="line 1 cannot be read: player 0"):
        arena.load(tmp_path)
    journal.write_text(lines)

    header.write_text(text.replace('"tactical"', '"python:target=theirs.py:play"'))
    with pytest.raises(ValueError, match="holds a different run"):
        arena.rate(*run, games=12, out=tmp_path)

    for opponent in (stored := json.loads(text))["field"]["opponents"]:
        opponent["elo"] += 100
        for curve in filter(None, opponent["curves"]):
            curve[1], curve[3] = curve[1] + 100, curve[3] + 100
    header.write_text(json.dumps(stored))
    assert arena.load(tmp_path).ladder_rating().elo == pytest.approx(first.elo + 100)


def test_a_rating_on_another_field_is_shown_but_not_extended(tmp_path, monkeypatch):
    today = Field.for_game(Gomoku())
    earlier = replace(today, opponents=today.opponents[:-1])
    with monkeypatch.context() as patch:
        patch.setattr(Field, "for_game", lambda game: earlier)
        rating = arena.rate("gomoku", "level-3", games=10, out=tmp_path)
    with pytest.raises(ValueError, match="holds a different run"):
        arena.rate("gomoku", "level-3", games=12, out=tmp_path)
    assert arena.load(tmp_path).ladder_rating() == rating
