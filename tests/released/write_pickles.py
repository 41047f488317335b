"""Writes `pickles.zip` and `names.json`. Run it with the release that they are to stand for.

`sequel` gives what an object does next. It is stored beside each pickle, and the test compares it.
"""

import ast
import hashlib
import json
import pickle
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

from jiumoku import agents, arena, envs
from jiumoku.envs import records

HERE = Path(__file__).parent
SPECS = ["random", "tactical", "greedy", "alphabeta:nodes=200", "mcts:simulations=8"]
SPECS += ["level-3", "level-13", "learned"]


def first_legal(masks):
    return np.argmax(masks, axis=-1)


def play(agent, game, actions):
    while len(game.history) < actions and not game.outcome():
        game.push(agent.act(game))
    return game


def step(env, steps):
    seen = []
    for _ in range(steps):
        if isinstance(env, pettingzoo.AECEnv):
            observation, reward, ended, *_ = env.last()
            env.step(None if ended else first_legal(observation["action_mask"]))
            seen += [observation["observation"], reward]
        elif isinstance(env, pettingzoo.ParallelEnv):
            action = first_legal(env.unwrapped.game.action_mask())
            seen.append(env.step(dict.fromkeys(env.agents, action))[0]["player_0"]["observation"])
        else:
            seen += env.step(first_legal(env.unwrapped.action_masks()))[:3]
    return hashlib.sha256(b"".join(np.asarray(it).tobytes() for it in seen)).hexdigest()


def sequel(thing):
    if isinstance(thing, list):
        agent, game = thing
        return play(agent, game, len(game.history) + 6).history
    if hasattr(thing, "step"):
        return step(thing, 3)
    if isinstance(thing, envs.Game):
        return [thing.turns(), str(thing), thing.legal_actions()]
    if isinstance(thing, records.GameRecord):
        return thing.game().turns()
    if isinstance(thing, arena.Results):
        return [[game.winner, len(game.actions)] for game in thing.games]
    if isinstance(thing, agents.Weights):
        return dict(thing)
    if isinstance(thing, envs.Outcome):
        return [thing.winner, thing.reason]
    return str(thing)


def samples():
    for kind, actions in ((envs.Gomoku, 4), (envs.Jiu, 201)):
        name, env_id = kind.__name__.lower(), f"jiumoku/{kind.__name__}-v0"
        game = play(agents.make("random", seed=0), kind(), actions)
        yield f"{name}-board", game
        for spec in SPECS:
            agent = agents.make(spec, seed=0)
            yield f"{name}-{spec.partition(':')[0]}", [agent, play(agent, game.copy(), actions + 1)]
        made = {api: pettingzoo.make(api, env_id, size=8) for api in ("aec", "parallel")}
        opponents = {"pool": ["greedy", "level-2"], "curriculum": agents.Curriculum()}
        for label, opponent in opponents.items():
            made[f"single-{label}"] = gymnasium.make(env_id, size=8, opponent=opponent)
            made[f"batch-{label}"] = gymnasium.make_vec(env_id, 3, size=8, opponent=opponent)
        for label, env in made.items():
            env.reset(seed=0)
            step(env, 1)
            yield f"{name}-{label}", env
        finished = play(agents.make("tactical", seed=0), kind(6), 10**4)
        yield f"{name}-outcome", finished.outcome()
        yield f"{name}-record", records.GameRecord.from_game(finished)
        yield f"{name}-weights", agents.Weights(name)
        yield f"{name}-level", agents.ladder(name)[5]
        yield f"{name}-results", arena.match(f"{name}:size=8", "random", "tactical", games=2)
    yield "error", envs.IllegalActionError("no")


def names():
    """Each module's classes and exports."""
    for package in (envs, agents, arena):
        folder = Path(package.__file__).parent
        for file in sorted(folder.rglob("*.py")):
            path = ".".join([package.__name__, *file.relative_to(folder).with_suffix("").parts])
            found = []
            for node in ast.parse(file.read_text("utf-8")).body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    found.append(node.name)
                elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
                    found += ast.literal_eval(node.value)
            yield path.removesuffix(".__init__"), " ".join(found)


if __name__ == "__main__":
    (HERE / "names.json").write_text(json.dumps(dict(names()), indent=0) + "\n", "utf-8")
    with zipfile.ZipFile(HERE / "pickles.zip", "w", zipfile.ZIP_LZMA) as archive:
        for name, thing in samples():
            archive.writestr(f"{name}.pickle", pickle.dumps(thing))
            archive.writestr(f"{name}.json", json.dumps(sequel(thing)))
