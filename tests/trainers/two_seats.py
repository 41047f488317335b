"""Two short Jiu games with a chain, for the self-play examples' tests.

Run as a script, this prints the value targets that the RLlib example's learner makes of them.
"""

import json
import runpy

from jiumoku.envs import Jiu
from tests.support import ROOT

# White moves a stone. Black then selects, jumps twice, closes a square and removes a stone.
ACTIONS = [25, 19, 0, 1, 3, 18]
# Black has 10 stones. White has 6 and loses, or has 8 and is stopped by the limit.
WON = "XO.O.X/....XX/X....O/O...../OO.XXX/.XX..."
CUT_SHORT = "XO.O.X/....XX/X....O/O.OO../OO.XXX/.XX..."
GAMMA = 0.5


def options_for(diagram):
    return {"starts": [Jiu.from_diagram(diagram, to_play=0)], "max_cycles": 1, "shaping": 0.01}


def rllib_targets(diagram, fragments):
    """By seat. A position's value is a tenth of the observer's stones, and lambda is 0."""
    import torch
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec
    from ray.rllib.env.multi_agent_env_runner import MultiAgentEnvRunner

    from jiumoku.envs.rllib import ConvModule

    script = iter(ACTIONS)

    class Scripted(ConvModule):
        def _forward(self, batch, **kwargs):
            return {"action_dist_inputs": 1e9 * torch.eye(37)[[next(script)]]}

        def compute_values(self, batch, embeddings=None):
            return batch["obs"]["observation"][:, 0].sum((1, 2)) / 10

    configure = runpy.run_path(str(ROOT / "examples" / "self_play_rllib.py"))["configure"]
    config = configure(Jiu(6), GAMMA, options_for(diagram), seed=0).training(lambda_=0)
    config.env_runners(num_envs_per_env_runner=1).rl_module(rl_module_spec=RLModuleSpec(Scripted))
    runner = MultiAgentEnvRunner(config)
    learner = config.build_learner(env=runner.env, spaces=runner.get_spaces())
    targets = {"player_0": [], "player_1": []}
    for steps in fragments:
        episodes = runner.sample(num_timesteps=steps)
        batch = learner._learner_connector(
            rl_module=learner.module, batch={}, episodes=episodes, shared_data={}
        )
        for seat, columns in batch.items():
            targets[seat] += columns["value_targets"][columns["loss_mask"]].tolist()
    return targets


if __name__ == "__main__":
    cases = [(diagram, cuts) for diagram in (WON, CUT_SHORT) for cuts in ([6], [4, 2])]
    print(json.dumps([rllib_targets(*case) for case in cases]))
