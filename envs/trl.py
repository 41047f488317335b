"""The text environments as TRL's `GRPOTrainer` takes them. This imports nothing of TRL's."""

from typing import Any, cast

import gymnasium

from jiumoku.envs.adapters.opponents import DEFAULT_OPPONENT, refuse_self_play
from jiumoku.envs.adapters.text import BoardTextEnv
from jiumoku.envs.text.briefing import briefing_on
from jiumoku.envs.text.dialogue import ASK

__all__ = ["ToolEnv"]

_ASK = "Call the tool `play` with your move."


class ToolEnv:
    """A game in which the model moves by calling the tool `play`, for `environment_factory`.

    Attributes:
        env: the text environment.

    Args:
        env_id: "jiumoku/GomokuText-v0" or "jiumoku/JiuText-v0".
        **options: that environment's.
    """

    def __init__(self, env_id: str = "jiumoku/GomokuText-v0", **options: Any) -> None:
        refuse_self_play(options.get("opponent", DEFAULT_OPPONENT), "TRL")
        self.env = cast(BoardTextEnv, gymnasium.make(env_id, **options))
        if not isinstance(self.env.unwrapped, BoardTextEnv):
            raise ValueError(f"{env_id} is no text environment, such as jiumoku/GomokuText-v0")
        self._unwrapped = self.env.unwrapped
        self._episodes, self._reward, self._is_over = 0, 0.0, True

    def reset(self, seed: int | None = None, **row: Any) -> str:
        """Begin a game, and return its first prompt.

        Args:
            seed: from the data set's column of that name. Without one it is the number of such
                games so far, so that the rollouts which GRPO compares still begin alike.
            **row: the data set's other columns.
        """
        prompt, _ = self.env.reset(seed=self._episodes if seed is None else seed)
        self._episodes += seed is None  # an evaluation may use only some of a group's environments
        self._reward, self._is_over = 0.0, False
        # TRL adds this straight to the end of the row's last message.
        follows_text = any(message["content"] for message in row.get("prompt", [])[-1:])
        return "\n\n" * follows_text + str(prompt).replace(ASK, _ASK)

    def play(self, move: str) -> str:
        """Play your move, and see the board after the opponent's answer.

        Args:
            move: Your whole turn, in the game's notation.
        """
        if self._is_over:
            return "The game is over."
        prompt, reward, terminated, truncated, _ = self.env.step(str(move))
        self._reward, self._is_over = self._reward + reward, terminated or truncated
        # The conversation has the rules already, and every token counts against its length.
        rules = briefing_on(self._unwrapped.game).rules()
        return str(prompt).replace(f"{rules}\n\n", "").replace(ASK, _ASK)

    def get_reward(self) -> float:
        """The sum of the game's rewards. One left unfinished is lost, or giving up would pay."""
        return self._reward + self._unwrapped._reward_for_resigning()
