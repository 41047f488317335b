import pickle
from collections import Counter

import gymnasium
import numpy as np
import pettingzoo
import pytest

from jiumoku.envs import IllegalActionError, Jiu, Positions
from jiumoku.envs.records import read_records, to_arrays, write_records
from tests.envs.jiu.test_optional_rules import BANS, plain_twin, plant, random_game
from tests.reference.jiu import FORMATIONS, follow
from tests.support import padded, slow, snapshot

SMALL_SIZES = [(6, 6), (6, 6), (6, 8), (8, 6), (8, 8)]
SIZES = [*SMALL_SIZES * 8, (10, 10), (14, 14), (6, 18), (18, 6), (18, 18)]
ODDS = [0.5, 0.2, 0.3]
CASES = {
    "formation",
    "cut, formation",
    "formation, but a gate",
    "formation, but no more stones",
    "formation, but cut before",
    "survived",
    "cut, no gate",
    "cut, formation and gate",
}


def near_the_end(rng, sizes=SIZES, **options):
    """One side may have a formation and the other is near the threshold. Also returns its box."""
    size = sizes[rng.integers(len(sizes))]
    board, threshold = np.full(size, "?"), max(size)
    patterns = [pattern for patterns in FORMATIONS.values() for pattern in patterns]
    stones = len(plant(board, str(rng.choice(patterns)), rng)) if rng.random() < 0.8 else 0
    box = {(int(row), int(column)) for row, column in np.argwhere(board != "?")}
    black = rng.integers(1, 5) if stones else threshold + rng.integers(-1, 9)
    white = rng.choice([threshold + 1, threshold + rng.integers(4), stones + black + 1], p=ODDS)
    gate = np.full(size, "?")
    plant(gate, "OO?/O.O", rng)
    if ((board == "?") | (gate == "?")).all():
        board, white = np.where(gate == "?", board, gate), white - 4
    free = rng.permutation(np.argwhere(board == "?"))
    for point, stone in zip(free, "X" * black + "O" * white, strict=False):
        board[tuple(point)] = stone
    seat = int(rng.random() < 0.8)
    colours = "XO" if rng.random() < 0.5 else "OX"
    board = np.select([board == "X", board == "O"], [*colours], ".")
    options = {
        "single_jump_ban": rng.choice(BANS),
        "quiet_limit": int(rng.integers(3, 12)),
        "quiet_result": rng.choice(["draw", "count"]),
        "line_captures": bool(rng.random() < 0.2),
        "formations": None if rng.random() < 0.7 else ["goldfish", rng.choice([*FORMATIONS])],
    } | options
    return random_game(board, seat ^ (colours == "OX"), victory="traditional", **options), box


def case_of(facts):
    stands, has_more, was_above, is_above, has_gate = facts
    if was_above and not is_above:
        if stands:
            return "cut, formation and gate" if has_gate else "cut, formation" * has_more
        return "survived" if has_gate else "cut, no gate"
    if not stands:
        return ""
    if has_gate:
        return "formation, but a gate" * (was_above and has_more)
    if not was_above:
        return "formation, but cut before" * has_more
    return "formation" if has_more else "formation, but no more stones"


def play_and_compare(game, box, rng, seen):
    """Random turns, which favour jumps and tend to leave the box alone."""
    plain = plain_twin(game)
    while not plain.outcome:
        moves = [*plain.moves]
        if rng.random() < 0.8:
            moves = [m for m in moves if box.isdisjoint((m[0], plain.moves[m][0]))] or moves
        if rng.random() < 0.6:
            moves = [move for move in moves if plain.moves[move][1]] or moves
        turn, points = game.turn_count, iter(moves[rng.integers(len(moves))])
        while game.turn_count == turn:
            actions = plain.legal_actions()
            assert (game.legal_actions(), game.to_play) == (actions, plain.to_play), game
            point = next(points, None)
            action = plain.action_of(point) if point else actions[rng.integers(len(actions))]
            game.push(action)
            plain.push(action)
        assert game.outcome() == plain.outcome, game
        seen.update(["turn", case_of(plain.facts)])
    follow(game, plain, rng)
    if game.history:
        seen[f"ends by {game.outcome().reason}"] += 1


@pytest.mark.parametrize(
    ("turns", "least"), [(2_000, 1), slow(100_000, 50)], ids=["quick", "100,000 turns"]
)
def test_the_kernels_agree_with_the_plain_rules(turns, least):
    rng, seen = np.random.default_rng(0), Counter()
    while seen["turn"] < turns:
        play_and_compare(*near_the_end(rng), rng, seen)
    endings = {f"ends by {r}" for r in ("formation", "survived", "too_few_stones", "quiet_limit")}
    assert {case for case in CASES | endings if seen[case] < least} == set(), seen


# On 8 x 8, where the threshold is 8.
GOLDFISH, BROKEN = ".XXXX/.XX.X/X.XX./XXXX.", ".XXXX/.XX.X/X.XX./XXX.."
GATE, NO_GATE = "OO/O.O", ".....O.O/.O.O"
NINE, TEN = "/XO..OOOO", "O/XO..OOOO"
JUMP, STEP = "H1,H3 TC-H2", "H1,G1"


def position(black, white, last_rows=NINE, to_play=1, **options):
    picture = padded(f"{black}/{white}/{last_rows}", 8)
    return Jiu.from_diagram(picture, to_play, victory="traditional", **options)


def played(game, turn):
    game.push_turn(turn)
    return game


@pytest.mark.parametrize(
    ("black", "white", "last_rows", "turn", "outcome"),
    [
        (GOLDFISH, NO_GATE, NINE, STEP, (1, "formation")),  # the moved stone is no part of it
        (GOLDFISH, NO_GATE, NINE, JUMP, (1, "formation")),
        (GOLDFISH, GATE, NINE, STEP, None),
        (GOLDFISH, GATE, NINE, JUMP, None),
        (BROKEN, GATE, NINE, JUMP, (0, "survived")),
        (BROKEN, GATE, TEN, JUMP, None),
        (BROKEN, NO_GATE, NINE, JUMP, None),
        (BROKEN, "OO/O..O", NINE, JUMP, None),  # only a flight would close the square
        (GOLDFISH, NO_GATE, "/X...OOOO", STEP, None),  # White was cut before
        (BROKEN, GATE, "/XO...OOO", JUMP, None),
    ],
)
def test_each_case_of_the_rule(black, white, last_rows, turn, outcome):
    game = position(black, white, last_rows, single_jump_ban="none")
    before = snapshot(game), game.key()
    assert played(game, turn).outcome() == outcome
    assert snapshot(pickle.loads(pickle.dumps(game))) == snapshot(game)
    while game.history:
        game.pop()
    assert (snapshot(game), game.key()) == before


def test_a_formation_waits_for_the_removal_which_may_clear_its_gap():
    game = position("OXXXX/.XX.X/X.XX./XXXX.", NO_GATE, "XX..OOOO/X.X")
    with pytest.raises(IllegalActionError, match="earns 1 removal"):
        game.push_turn("H3,H2")
    with pytest.raises(IllegalActionError, match="earns 1 removal, but FC lists 2"):
        game.push_turn("H3,H2 FC-A1,G5")
    assert played(game.copy(), "H3,H2 FC-G5").outcome() is None
    assert played(game, "H3,H2 FC-A1").status() == "Black wins: formation, the goldfish"
    assert len(game.scene().winning_stones) == 14


def test_only_the_chosen_formations_count():
    assert {*Jiu(victory="traditional").options["formations"]} == {*FORMATIONS}
    assert played(position(GOLDFISH, NO_GATE, formations="lhasa"), STEP).outcome() is None
    game = played(position(GOLDFISH, GATE, formations="lhasa"), JUMP)
    assert game.status() == "White wins: survived with a gate, cut to 8 stones"
    with pytest.raises(ValueError, match="no chosen formation can be built on 6 x 6"):
        Jiu(6, victory="traditional", formations="knot")


def test_it_comes_before_the_quiet_limit():
    assert played(position(GOLDFISH, NO_GATE, quiet_limit=1), STEP).outcome() == (1, "formation")
    assert played(position(GOLDFISH, GATE, quiet_limit=1), STEP).outcome() == (None, "quiet_limit")


def test_a_diagram_is_judged_as_after_a_turn_that_cut_nobody():
    assert position(GOLDFISH, NO_GATE, to_play=0).outcome() == (1, "formation")
    assert position(GOLDFISH, NO_GATE, "/X...OOOO", to_play=0).outcome() is None
    assert position(BROKEN, GATE, "/X...OOOO", to_play=0).outcome() is None


@pytest.mark.filterwarnings("ignore:seat 1 forfeits")
@pytest.mark.parametrize("fixed_info", [False, True])
def test_the_mover_loses_in_every_environment(fixed_info):
    game = position(BROKEN, GATE)
    options, actions = game.options | {"fixed_info": fixed_info}, played(game.copy(), JUMP).history
    aec, parallel = (
        pettingzoo.make(api, "jiumoku/Jiu-v0", **options) for api in ("aec", "parallel")
    )
    single = gymnasium.make("jiumoku/Jiu-v0", opponent="random", seat=1, **options)
    batch = gymnasium.make_vec("jiumoku/Jiu-v0", 2, opponent=None, **options)
    positions = Positions([game])
    for env in (aec, parallel, single, batch):
        env.reset(seed=0, options={"game": game})
    for action in actions:
        aec.step(action)
        joint = parallel.step({"player_0": 0, "player_1": action})[1]
        _, reward, terminated, _, info = single.step(action)
        # The second game is forfeited, so that the two endings meet in one step.
        _, rewards, _, _, infos = batch.step(np.array([action, action * (action == actions[0])]))
        positions.push([action])
    assert aec.rewards == joint == {"player_0": 1, "player_1": -1}
    assert (reward, terminated, rewards.tolist()) == (-1, True, [-1, -1])
    assert infos["illegal_action"].tolist() == [False, True]
    assert positions.winners.tolist() == [0]
    if fixed_info:
        assert (info["winner"], infos["winner"][0], info["illegal_action"]) == (0, 0, False)
    else:
        assert info["outcome"] == infos["outcome"][0] == (0, "survived")


@pytest.mark.parametrize("name", ["games.txt", "games.jiu"])
def test_records_keep_the_rule_and_its_endings(tmp_path, name):
    games = [
        played(position(BROKEN, GATE), JUMP),
        played(position(GOLDFISH, NO_GATE, formations="goldfish"), JUMP),
    ]
    write_records(tmp_path / name, games)
    records = read_records(tmp_path / name, victory="traditional")
    assert [(r.options, r.outcome) for r in records] == [(g.options, g.outcome()) for g in games]
    assert to_arrays(records).results.tolist() == [-1, -1, 1, 1]
