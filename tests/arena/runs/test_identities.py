"""A run plays one snapshot of each player, and resumes only with the same players."""

import hashlib
import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.agents.kits import kit_for
from jiumoku.agents.weights import SHIPPED
from jiumoku.arena.runs import identities, running
from jiumoku.arena.runs.players import enter_one
from jiumoku.envs import Gomoku, Jiu
from tests.agents.learned.samples import random_parameters
from tests.support import run_python, run_without_network, untimed

pytestmark = pytest.mark.usefixtures("no_child_is_left_behind")

GAME = "gomoku:size=7"
POLICY = "def play(observation, mask):\n    return mask.nonzero()[0][{}]\n"
# It dies in every game, and so is loaded again.
MORTAL = "import os\ndef play(observation, mask):\n    if mask.sum() < 42: os._exit(1)\n"
MORTAL += "    return mask.nonzero()[0][{}]\n"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def network(number):
    agents.save_network("net.npz", Gomoku(7), random_parameters(Gomoku(7), seed=number))
    return "learned:path=net.npz", "path"


def weights(number):
    agents.Weights("gomoku", {"attack.open_two": 110 - 5000 * number}).save("mine.json")
    return "alphabeta:nodes=5,weights=mine.json", "weights"


def source(number):
    Path("mine.py").write_text(MORTAL.format(number))
    return "python:target=mine.py:play", "target"


def module(number):
    source(number)
    return "python:target=mine:play", "target"


def imported(number):
    Path("helper.py").write_text(f"PLACE = {number}\n")
    Path("mine.py").write_text(MORTAL.format("__import__('helper').PLACE"))
    return "python:target=mine.py:play", "helper.py"


def program(number):
    text = Path(__file__).parents[1].joinpath("engine.py").read_text()
    order = f"for y in range(rows)[::{1 - 2 * number}]"
    Path("behaves.py").write_text(text.replace("for y in range(rows)", order))
    return "pbrain:path=behaves.py,seconds=5", "path"


def data(number):
    np.save("place.npy", number)
    Path("mine.py").write_text("import numpy\n" + MORTAL.format("numpy.load('place.npy')"))
    return "python:target=mine.py:play", "place.npy"


def match(player, games=2, **options):
    return arena.match(GAME, player, "greedy", games=games, **options)


def before_the_workers_start(monkeypatch, action):
    start_workers = running.start_workers
    monkeypatch.setattr(running, "start_workers", lambda *args: action() and start_workers(*args))


@pytest.mark.process
@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "write",
    [
        *(network, weights, source, program),
        *(pytest.param(write, marks=pytest.mark.slow) for write in (module, imported)),
    ],
)
def test_a_replaced_file_does_not_change_who_plays_and_ends_the_run(write, jobs, monkeypatch):
    other = untimed(match(write(1)[0]))
    spec, file = write(0)
    expected = untimed(match(spec))
    before_the_workers_start(monkeypatch, lambda: write(1))
    assert untimed(match(spec, jobs=jobs, out="run")) == expected != other
    with pytest.raises(ValueError, match=f"'{spec}' is another player: its file '{file}' has"):
        match(spec, games=4, out="run")


@pytest.mark.process
@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_file_that_code_opens_itself_stops_the_run_if_it_changes(jobs, monkeypatch):
    spec, _ = data(0)
    match(spec, out="run")
    before_the_workers_start(monkeypatch, lambda: data(1))
    with pytest.raises(ValueError, match=r"place\.npy, which a player reads, has changed"):
        match(spec, games=4, jobs=jobs, out="run")
    assert len(arena.load("run").games) == 2
    with pytest.raises(ValueError, match=r"its file 'place\.npy' has changed"):
        match(spec, games=4, out="run")


@pytest.mark.process
def test_an_engine_passed_as_an_object_is_known_by_its_program():
    match(agents.make(program(0)[0]), out="run")
    with pytest.raises(ValueError, match=r"its file 'behaves\.py' has changed"):
        match(agents.make(program(1)[0]), games=4, out="run")


def test_an_examination_is_of_one_snapshot(monkeypatch):
    def examine():
        found = arena.examine(GAME, network(0)[0], puzzles=2, games=2)
        return found.summary()

    expected = examine()
    monkeypatch.setattr(
        "jiumoku.arena.inspect.examine.run.kit_for", lambda game: network(1) and kit_for(game)
    )
    assert examine() == expected


ON_RAY = """
import os
from jiumoku import arena
from jiumoku.arena.runs import running

def replace_and_start(*args, start=running.start_workers):
    os.replace("next.npz", "net.npz"), os.replace("next.py", "mine.py")
    return start(*args)

running.start_workers = replace_and_start
arena.match(
    "gomoku:size=7", "learned:path=net.npz", "python:target=mine.py:play", games=2, jobs=1,
    backend="ray", out="run",
)
"""


@pytest.mark.slow
def test_ray_plays_the_snapshots(tmp_path):
    pytest.importorskip("ray", reason="needs the ray extra")
    network(1), source(1)
    Path("net.npz").rename("next.npz"), Path("mine.py").rename("next.py")
    expected = arena.match(GAME, network(0)[0], source(0)[0], games=2)
    run_without_network("-c", ON_RAY, cwd=tmp_path)
    assert untimed(arena.load("run")) == untimed(expected)


@pytest.mark.process
@pytest.mark.parametrize("condition", ["not mask.all()", "mask.sum() % 2 == 0"])
def test_a_file_that_is_not_read_for_the_first_move_is_part_of_the_player(condition):
    place = f"numpy.load('place.npy') if {condition} else 0"
    Path("mine.py").write_text("import numpy\n" + POLICY.format(place))
    np.save("place.npy", 0)
    match("python:target=mine.py:play", out="run")
    np.save("place.npy", 1)
    with pytest.raises(ValueError, match=r"its file 'place\.npy' has changed"):
        match("python:target=mine.py:play", games=4, out="run")


@pytest.mark.process
@pytest.mark.parametrize(
    "writing",
    [
        "open('log.txt', 'a').write('move')",
        "open('next', 'w').write(str(mask)); __import__('os').replace('next', 'log.txt')",
    ],
    ids=["in place", "in one step"],
)
def test_a_file_that_a_player_writes_itself_is_no_part_of_it(writing):
    log = f"    {writing}; open('log.txt').read()\n    return"
    Path("mine.py").write_text(POLICY.format(0).replace("    return", log))
    for games in (2, 4):
        assert match("python:target=mine.py:play", games, out="run").score().forfeits == 0


def test_the_folder_keeps_resolved_specs_and_checksums():
    def checksum(file):
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()

    arena.tournament("gomoku:size=9", ["alphabeta", "learned", weights(0)[0]], games=2, out="run")
    header = json.loads(Path("run/run.json").read_text())
    search, learned, weighted = header["resolved"]
    assert search == {
        "spec": "alphabeta:candidates=lines,generation=2,keep_table=false,method=full,"
        "nodes=20000,solver=false",
        "release": None,
        "files": {},
        "shipped": {
            name: checksum(SHIPPED / name)
            for name in ("gomoku-fitted.json", "gomoku-patterns-2.npz")
        },
    }
    assert learned["spec"] == "learned:network=zero,sample=false,simulations=0"
    assert "gomoku-9x9-zero.npz" in learned["shipped"]
    assert weighted["files"] == {"weights": checksum("mine.json")}
    assert header["checksums"] == [None, None, checksum("mine.json")]


def test_another_spelling_is_the_same_player_but_another_name_or_option_is_not():
    match(network(0)[0], out="run")
    Path("net.npz").rename("moved.npz")
    spec = f"learned: sample=false, path={Path('moved.npz').absolute()}"
    assert len(match(spec, games=4, out="run").games) == 4
    with pytest.raises(ValueError, match=r"it was learned:sample=false.*is learned:sample=true"):
        match(spec.replace("false", "true"), out="run")
    with pytest.raises(ValueError, match="in place of 'mine' among its names"):
        match(spec, names=["mine", "greedy"], out="run")


def test_a_changed_shipped_file_is_another_player(monkeypatch):
    monkeypatch.setattr(identities, "SHIPPED", Path(shutil.copytree(SHIPPED, "data")))
    match("alphabeta:nodes=5", out="run")
    before_the_workers_start(
        monkeypatch, lambda: Path("data/gomoku-patterns-2.npz").write_text("0")
    )
    with pytest.raises(ValueError, match="a worker's jiumoku has another 'alphabeta:nodes=5'"):
        match("alphabeta:nodes=5", games=4, out="run")
    with pytest.raises(ValueError, match=r"the shipped gomoku-patterns-2\.npz has changed"):
        match("alphabeta:nodes=5", games=4, out="run")


@pytest.mark.parametrize(
    "spec", ["level-12", "mcts:simulations=3", "alphabeta:nodes=9", "learned:simulations=2"]
)
def test_a_built_in_agent_is_the_player_that_its_spec_names(spec):
    agent = agents.make(spec, seed=3)
    agent.act(Jiu(size=8))
    assert enter_one(agent, Jiu(size=8)) == enter_one(spec, Jiu(size=8))


@pytest.mark.process
def test_an_agent_keeps_the_network_that_it_read():
    agent = agents.make(network(0)[0])
    match(agent, out="run")
    with pytest.raises(ValueError, match="the object's code or data has changed"):
        match(agents.make(network(1)[0]), games=4, out="run")
    assert untimed(match(agent, games=4, out="run")) == untimed(match(network(0)[0], games=4))


SCRIPT = """
import dataclasses, enum, sys, numba, numpy as np
from jiumoku import arena

class Mood(enum.Enum):
    CALM = 1

@numba.njit
def best(scores, mask):
    return (scores * mask).argmax()

@dataclasses.dataclass
class Mine:
    scores: np.ndarray
    words: set
    mood: Mood = Mood.CALM
    def reset(self, seed=None): self.rng = np.random.default_rng()
    def act(self, game): return int(best(self.scores, game.action_mask()))

player = Mine(np.arange(1, 50), set("abcdefgh"))
try:
    results = arena.match("gomoku:size=7", player, "greedy", games=int(sys.argv[1]), out="run")
    print(len(results.games))
except ValueError as error:
    print(error)
"""


@pytest.mark.slow
def test_an_object_is_known_again_in_another_process_by_its_code_and_data(tmp_path):
    def run(script, games):
        Path("script.py").write_text(script)
        return run_python("script.py", games, cwd=tmp_path).stdout.strip()

    assert (run(SCRIPT, 2), run(f"# A comment moves every line.\n{SCRIPT}", 4)) == ("2", "4")
    for old, new in (("(1, 50)", "(2, 51)"), ("scores * mask", "mask * 1")):
        assert "code or data has changed" in run(SCRIPT.replace(old, new), 6)


@pytest.mark.slow
def test_a_torch_policy_is_known_by_its_parameters():
    torch = pytest.importorskip("torch")

    def policy(seed):
        torch.manual_seed(seed)
        layer = torch.nn.Linear(1, 49)
        return lambda _, mask: (layer(torch.ones(1)).exp().detach().numpy() * mask).argmax()

    match(policy(0), out="run")
    assert len(match(policy(0), games=4, out="run").games) == 4
    with pytest.raises(ValueError, match="code or data has changed"):
        match(policy(1), games=6, out="run")


def test_a_tuning_goes_on_in_another_version_as_its_engine_is_classical():
    pytest.importorskip("cma", reason="needs the tune extra")
    options = {"method": "evolution", "nodes": 2, "candidates": 20, "games": 4, "check_games": 2}
    options |= {"game": "jiu:size=6,quiet_limit=10", "scale": ["stones", "placer.*"], "out": "."}
    finished, header, trials = arena.tune(**options), Path("tuning.json"), Path("trials.jsonl")
    header.write_text(header.read_text().replace(version("jiumoku"), "0.2.0"))
    assert arena.tune(**options) == finished
    trials.write_text(trials.read_text().partition("\n")[0] + "\n")
    assert arena.tune(**options).weights == finished.weights
