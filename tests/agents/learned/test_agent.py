"""The `learned` player, with the shipped networks and with a user's."""

import copy
import pickle
import tracemalloc
import zlib

import gymnasium
import numpy as np
import pytest
import threadpoolctl

from jiumoku import agents, arena
from jiumoku.agents.learned import evaluator
from jiumoku.agents.learned.network import Network
from jiumoku.envs import Gomoku, Jiu, Positions, sample_actions
from tests.agents.learned.samples import positions, random_parameters, saved_agent
from tests.support import ROOT, both_games, env_id, every_rule_set, run_python, untimed


@pytest.mark.sweep("renju", "both")
@every_rule_set
def test_a_batch_plays_as_single_games_do(kind, options, tmp_path):
    agent = saved_agent(tmp_path, kind(**options))
    games, observations, masks = positions(kind(**options))
    actions = agent.act_on_arrays(observations, masks)
    assert actions.tolist() == [agent.act(game) for game in games]
    assert masks[np.arange(len(masks)), actions].all()


def test_a_huge_batch_takes_little_memory(tmp_path):
    game = Gomoku(size=9)
    agent = saved_agent(tmp_path, game)
    observations = np.broadcast_to(game.observation(), (10_000, 4, 9, 9))
    masks = np.ones((10_000, 81), np.int8)
    tracemalloc.start()
    agent.act_on_arrays(observations, masks, game)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 << 20  # in one piece, a layer's windows alone would take 117 MB


def test_it_computes_on_one_thread_and_leaves_the_setting_as_it_was(monkeypatch):
    blas = threadpoolctl.ThreadpoolController().select(user_api="blas")
    seen, logits = [], Network._forward

    def watched(*arguments):
        seen.append(min(pool["num_threads"] for pool in blas.info()))
        return logits(*arguments)

    monkeypatch.setattr(Network, "_forward", watched)
    with blas.limit(limits=2):
        agents.make("learned:network=imitation").act(Gomoku())
        assert {pool["num_threads"] for pool in blas.info()} == {2}
    assert seen == [1]


def test_only_sampling_follows_the_seed(tmp_path):
    _, observations, masks = positions(Gomoku(size=9))

    def play(options, seed):
        agent = saved_agent(tmp_path, Gomoku(size=9), options, seed)
        return agent.act_on_arrays(observations, masks).tolist()

    assert play("", 1) == play("", 2)
    assert play(",sample=true", 1) == play(",sample=true", 1) != play(",sample=true", 2)


def test_a_network_that_overflows_still_moves_legally(tmp_path):
    game = Gomoku(size=6)
    huge = {name: 1e30 * values for name, values in random_parameters(game).items()}
    agents.save_network(tmp_path / "huge.npz", game, huge)
    agent = agents.make(f"learned:path={tmp_path / 'huge.npz'}")
    while not game.outcome():
        action = agent.act(game)
        assert game.action_mask()[action]
        game.push(action)


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (Gomoku(size=7), r"size=\(15, 15\), not size=\(7, 7\)"),
        (Gomoku(size=9, rule="standard"), "rule='freestyle', not rule='standard'"),
        (Gomoku(size=11, rule="renju"), "rule='freestyle', not rule='renju'"),
        (Gomoku(rule="standard"), "rule='freestyle', not rule='standard'"),
        (Jiu(size=(14, 12)), r"not size=\(14, 12\)"),
        (Jiu(victory="formation"), "victory='capture', not victory='formation'"),
        (Jiu(single_jump_ban="none"), "not single_jump_ban='none'"),
        (Jiu(line_captures=True), "not line_captures=True"),
    ],
)
def test_another_board_or_rule_is_refused_wherever_it_is_played(game, cause):
    message = f"the shipped network was trained for .*{cause}: train one"
    with pytest.raises(ValueError, match=message):
        agents.make("learned").act(game)
    with pytest.raises(ValueError, match=message):
        arena.match(game, "learned", "random", games=2)
    for make in (gymnasium.make, gymnasium.make_vec):
        with pytest.raises(ValueError, match=message):
            make(env_id(type(game)), opponent="learned", **game.options)


def test_a_users_network_knows_its_game(tmp_path):
    agent = saved_agent(tmp_path, Jiu(size=6, victory="formation", formations="goldfish"))
    with pytest.raises(ValueError, match=r"network\.npz was trained for Jiu, not Gomoku"):
        agent.act(Gomoku(size=6))
    with pytest.raises(ValueError, match=r"not formations=\('lhasa',\)"):
        agent.act(Jiu(size=6, victory="formation", formations="lhasa"))
    with pytest.raises(ValueError, match=r"size=\(6, 6\), not size=\(8, 8\)"):
        agent.act_on_arrays(*positions(Jiu(size=8))[1:], Jiu(size=8))
    with pytest.raises(ValueError, match=r"shaped \(15, 6, 6\), not \(15, 8, 8\)"):
        agent.act_on_arrays(*positions(Jiu(size=8))[1:])


@pytest.mark.parametrize(("kind", "checksum"), [(Gomoku, 228199449), (Jiu, 1491926479)])
def test_imitation_always_names_the_same_weights(kind, checksum):
    file, game = ROOT / "agents" / "data" / f"{kind.__name__.lower()}-network.npz", kind()
    with np.load(file) as arrays:
        weights = b"".join(arrays[name].tobytes() for name in sorted(arrays) if name != "header")
    assert zlib.crc32(weights) == checksum
    by_name, by_path = (
        agents.make(f"learned:{it}") for it in ("network=imitation", f"path={file}")
    )
    for _ in range(6):
        action = by_name.act(game)
        assert action == by_path.act(game)
        game.push(action)
    view = game.observation()[None], game.action_mask()[None]
    named = agents.load_network(game, network="imitation")
    np.testing.assert_equal(named(*view), agents.load_network(game, file)(*view))


@pytest.mark.parametrize(
    ("game", "checksum", "value"),
    [
        (Gomoku(9), 2533077156, 12.3256),
        (Gomoku(), 2631876353, 23.0258),
        (Jiu(8), 2251795293, 8.4735),
        (Jiu(), 4189498983, 5.4001),
    ],
    ids=["gomoku-9x9", "gomoku-15x15", "jiu-8x8", "jiu-14x14"],
)
def test_distilled_always_computes_the_same(game, checksum, value, request):
    file = ROOT / "agents" / "data" / f"{request.node.callspec.id}-distilled.npz"
    assert zlib.crc32(file.read_bytes()) == checksum
    assert file.stat().st_size < 5_000_000
    _, observations, masks = positions(game)
    view = observations[:: len(masks) // 20], masks[:: len(masks) // 20]
    found = agents.load_network(game, network="distilled")(*view)
    np.testing.assert_equal(agents.load_network(game, file)(*view), found)
    assert abs(found[1]).sum() == pytest.approx(value, abs=1e-3)  # so the hints are as they were


ZERO = {
    "gomoku-9x9": (Gomoku(9), 2758654934),
    "gomoku-11x11": (Gomoku(11), 2127172443),
    "gomoku-15x15": (Gomoku(), 3151282927),
    "gomoku-15x15-renju": (Gomoku(rule="renju"), 1810878810),
    "jiu-6x6": (Jiu(6), 801645397),
    "jiu-8x8": (Jiu(8), 3250639794),
    "jiu-10x10": (Jiu(10), 3792373994),
    "jiu-14x14": (Jiu(), 3863794555),
}


@pytest.mark.parametrize("name", ZERO)
def test_zero_always_names_the_same_weights(name):
    (game, checksum), file = ZERO[name], ROOT / "agents" / "data" / f"{name}-zero.npz"
    assert zlib.crc32(file.read_bytes()) == checksum
    assert file.stat().st_size < 3_000_000
    expected = evaluator.read_network(file).checksum()
    assert agents.load_network(game, network="zero").network_for(game).checksum() == expected


@pytest.mark.parametrize(("game", "name"), [(Gomoku(), "zero"), (Jiu(), "distilled")])
def test_each_game_has_its_own_default_which_a_pickle_keeps(game, name, monkeypatch):
    stored, (_, *view) = pickle.dumps(agents.make("learned")), positions(game)
    expected = agents.make(f"learned:network={name}").act_on_arrays(*view)
    monkeypatch.setattr(evaluator, "DEFAULT_NETWORKS", {})
    np.testing.assert_equal(pickle.loads(stored).act_on_arrays(*view), expected)


@pytest.mark.parametrize("option", ["sample=false", "simulations=4,solver_nodes=0"])
def test_one_player_has_each_rules_own_network_on_a_board_that_has_two(option):
    agent = agents.make(f"learned:{option}")
    for name in ("gomoku-15x15-renju", "gomoku-15x15"):
        file = ROOT / "agents" / "data" / f"{name}-zero.npz"
        own, games = (
            agents.make(f"learned:path={file},{option}", seed=0),
            positions(ZERO[name][0])[0],
        )
        agent.reset(0)
        batch = Positions(games[:20])
        np.testing.assert_equal(agent.act_on_positions(batch), own.act_on_positions(batch))


def test_a_player_reads_only_the_shipped_file_that_it_needs():
    evaluator._read_shipped.cache_clear()
    agents.make("learned").act(Gomoku())
    assert evaluator._read_shipped.cache_info().currsize == 1


def test_the_quiet_limit_does_not_make_another_game():
    agent = agents.make("learned")
    assert agent.act(Jiu(quiet_limit=30, quiet_result="count")) == agent.act(Jiu())


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("learned:path=none.npz", "there is none at"),
        ("learned:sample=2", "sample must be"),
        (
            "learned:network=best",
            "network must be one of 'zero', 'distilled', .*not 'best'",
        ),
        ("learned:network=imitation,path=none.npz", "not both"),
    ],
)
def test_bad_options_are_named(spec, cause):
    with pytest.raises(ValueError, match=cause):
        agents.make(spec)


@both_games
def test_it_is_an_opponent_that_can_be_copied_in_mid_game(kind):
    envs = gymnasium.make_vec(env_id(kind), 3, opponent="learned:sample=true", on_illegal="raise")
    actions = sample_actions(envs.reset(seed=0)[1]["action_mask"], np.random.default_rng(0))
    assert (copy.deepcopy(envs).step(actions)[0] == envs.step(actions)[0]).all()


@pytest.mark.parametrize(
    ("game", "opponent", "games", "least"),
    [("gomoku", "level-13", 100, 0.5), ("jiu", "level-18", 8, 0.75)],
)
@pytest.mark.slow
def test_the_shipped_networks_are_strong(game, opponent, games, least):
    assert arena.match(game, "learned", opponent, games=games, seed=2026).score().score >= least


def test_a_seeded_batch_seeds_an_opponent_that_comes_later(tmp_path):
    saved_agent(tmp_path, Gomoku(size=6))

    def play():
        envs, rng = gymnasium.make_vec(env_id(Gomoku), 4, size=6), np.random.default_rng(0)
        envs.reset(seed=0)
        envs.set_opponent(f"learned:path={tmp_path / 'network.npz'},sample=true")
        return [envs.step(sample_actions(envs.action_masks(), rng))[0] for _ in range(40)]

    np.testing.assert_array_equal(play(), play())


@pytest.mark.process
@pytest.mark.parametrize("spec", ["learned:path={}", "greedy:weights={}"])
def test_an_agent_enters_the_arena_under_its_spec_and_with_what_it_read(spec, tmp_path):
    game, file = Gomoku(size=6), tmp_path / "file"
    if "path" in spec:
        agents.save_network(file, game, random_parameters(game))
    else:
        agents.Weights("gomoku").save(file)
    spec = spec.format(file)
    agent, expected = agents.make(spec), arena.match(game, spec, "random", games=4)
    file.write_text("something else")
    found = arena.match(game, agent, "random", games=4)
    assert untimed(found) == untimed(expected)
    assert spec in [rating.name for rating in found.ratings()]


def test_it_plays_a_subclass_of_its_game():
    class Mine(Gomoku): ...

    assert agents.make("learned").act(Mine()) == agents.make("learned").act(Gomoku())


@pytest.mark.process
def test_neither_the_imports_nor_its_play_load_an_extras_library():
    script = (
        "import sys; from jiumoku import agents, arena, envs; "
        "agents.make('learned').act(envs.Gomoku()); print(*sys.modules)"
    )
    loaded = set(run_python("-c", script).stdout.split())
    heavy = "pyspiel tianshou ray supersuit transformers trl anywidget IPython torch"
    assert loaded & {"jiumoku.arena", *heavy.split()} == {"jiumoku.arena"}
