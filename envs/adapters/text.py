"""The Gymnasium environment on strings, for language models."""

import string
from typing import Any, Unpack

from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory

from jiumoku.envs.adapters.opponents import DEFAULT_OPPONENT
from jiumoku.envs.adapters.rewards import potential
from jiumoku.envs.adapters.single import BoardEnv
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.keywords import EpisodeKeywords
from jiumoku.envs.core.outcomes import IllegalActionError, Outcome
from jiumoku.envs.text.briefing import briefing_on
from jiumoku.envs.text.dialogue import DEFAULT_RETRIES, MAX_PROMPT_LENGTH, Prompter, ending
from jiumoku.envs.text.replies import MAX_REPLY_LENGTH, read_reply

_SAMPLE_LENGTH = 20


class Strings(spaces.Text):
    """Any Unicode that is short enough. Only its samples keep to the character set."""

    def __init__(self, max_length: int) -> None:
        super().__init__(max_length, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and len(x) <= self.max_length

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        is_free = mask is None and probability is None
        return super().sample((_SAMPLE_LENGTH, None) if is_free else mask, probability)


@create_shared_memory.register(Strings)
def _refuse_shared_memory(space: Strings, n: int = 1, ctx: Any = None) -> None:
    """`AsyncVectorEnv` then asks for `shared_memory=False`. It would read each prompt only once."""
    raise CustomSpaceError("prompts cannot be kept in shared memory")


class BoardTextEnv(BoardEnv):
    """An observation is a prompt, and an action is a reply of up to 1,000,000 characters.

    A step is the learner's whole turn, and then the opponent's. Each prompt stands alone: it has
    the rules, the board and the last turn. An illegal reply, or one with no clear move, leaves the
    position as it was, and the next prompt begins with the reason.

    `info` has the episode's `illegal_replies` so far. Unless it is fixed, it also has the
    `legal_moves` as a prompt lists them, and after an illegal reply the `refusal`.

    Attributes:
        game: the live board.

    Args:
        retries: further tries in each turn, up to 100. The next illegal reply is an illegal action.
        legal_moves: whether prompts list them. Jiu's battle lists at most 200: each stone's largest
            captures, with one choice of removals.
        opponent: a spec, an agent, a policy function, a curriculum or a league; a list of them,
            or a dict of their weights; or None for self-play.
        seat: the learner's: 0, 1 or "random".
        render_mode: "ansi", "rgb_array", "human" or None.
    """

    def __init__(
        self,
        *,
        retries: int = DEFAULT_RETRIES,
        legal_moves: bool = True,
        opponent: Any = DEFAULT_OPPONENT,
        seat: int | str = "random",
        render_mode: str | None = None,
        **options: Unpack[EpisodeKeywords],
    ) -> None:
        self._prompter = Prompter(retries, legal_moves)
        super().__init__(
            opponent=opponent,
            seat=seat,
            mask_in_observation=False,
            render_mode=render_mode,
            **options,
        )
        self.observation_space = Strings(MAX_PROMPT_LENGTH)
        self.action_space = Strings(MAX_REPLY_LENGTH)

    def _begin(self, given: Game | None) -> None:
        self._refusals: list[str] = []  # in this turn
        self._illegal_replies = 0
        super()._begin(given)

    def _play(self, action: Any) -> None:
        if not isinstance(action, str):
            raise IllegalActionError(f"a reply must be a string, not {type(action).__name__}")
        try:
            played = read_reply(self.game, action)
        except IllegalActionError as error:
            if len(self._refusals) == self._prompter.retries:
                if self._rules.raises:
                    raise
                self._outcome = Outcome(1 - self.game.to_play, "illegal_action")
            self._refusals.append(str(error))
            self._illegal_replies += 1
            return
        for each in played.history[len(self.game.history) :]:
            self._take(each)
        self._answer()
        self._refusals = []

    def _reward_for_resigning(self) -> float:
        """What a loss would pay now, with the shaping taken back; nothing if the game is over."""
        if self._outcome:
            return 0.0
        return -1.0 - potential(self.game, self._seat, self._rules.shaping)

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        info = super()._observe()[1] | {"illegal_replies": self._illegal_replies}
        refusals, prompter = self._refusals, self._prompter
        turns = ([], "") if self._outcome else briefing_on(self.game).legal_turns()
        if not self._rules.fixed_info:
            info |= {"legal_moves": turns[0]} | ({"refusal": refusals[-1]} if refusals else {})
        if self._outcome:
            parts = [f"{prompter.forfeit(last)}." for last in refusals[-1:]]
            return "\n\n".join([*parts, ending(self.game, self._outcome)]), info
        parts = [prompter.send_back(last, len(refusals)) for last in refusals[-1:]]
        return "\n\n".join([*parts, prompter.prompt(self.game, turns, len(refusals))]), info
