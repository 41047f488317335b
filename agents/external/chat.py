"""A language model as a player."""

from collections.abc import Callable

from jiumoku.envs.core.game import Game, check_live
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.text.dialogue import DEFAULT_RETRIES, Exchange, Prompter
from jiumoku.envs.text.replies import MAX_REPLY_LENGTH, read_reply

Messages = list[dict[str, str]]
Reply = Callable[[Messages], str | None]


class ChatAgent:
    """Asks once for a whole turn, and then gives its actions one by one."""

    def __init__(self, reply: Reply, prompter: Prompter, name: str | None) -> None:
        self.reply, self.prompter, self.given_name = reply, prompter, name
        self.name = name or getattr(reply, "__name__", type(reply).__name__)
        self.reset()

    def reset(self, seed: int | None = None) -> None:
        self.transcript: list[Exchange] = []
        self._plans: dict[int, int] = {}  # the next action, by the position's key

    def act(self, game: Game) -> int:
        check_live(game)
        if not game.is_mid_turn() or game.key() not in self._plans:
            board = game.copy()
            for action in self._choose_turn(game).history[len(game.history) :]:
                self._plans[board.key()] = action
                board.push(action)
        return self._plans.pop(game.key())

    def _choose_turn(self, game: Game) -> Game:
        prompt, messages = self.prompter.prompt(game), Messages()
        for tries in range(1, self.prompter.retries + 2):
            messages.append({"role": "user", "content": prompt})
            reply = self._ask([dict(message) for message in messages])  # which it may add to
            asked = game.to_play, game.turn_count + 1, prompt, reply[:MAX_REPLY_LENGTH]
            try:
                played = read_reply(game, reply)
            except IllegalActionError as error:
                reason = str(error)
            else:
                move = game._write_turn(next(played._turns_backwards()))
                self.transcript.append(Exchange(*asked, move, ""))
                return played
            self.transcript.append(Exchange(*asked, "", reason))
            messages.append({"role": "assistant", "content": reply[:MAX_REPLY_LENGTH]})
            prompt = self.prompter.send_back(reason, tries)
        raise IllegalActionError(self.prompter.forfeit(reason))

    def _ask(self, messages: Messages) -> str:
        reply = self.reply(messages)
        if not isinstance(reply, str | None):
            raise ValueError(f"reply(messages) must return a string, not {type(reply).__name__}")
        return reply or ""


def from_chat(
    reply: Reply,
    *,
    retries: int = DEFAULT_RETRIES,
    legal_moves: bool = True,
    name: str | None = None,
) -> ChatAgent:
    """An agent that asks a language model for each turn, as the text environments do.

    Each turn is a new conversation, which grows only when a reply is sent back. When the tries run
    out, `act` raises `IllegalActionError`, which the arena counts as a forfeit. The agent's
    `transcript` has each `Exchange` since its `reset`.

    The arena calls `reply` in your own process, so a model or a client is not copied, and with no
    time limit unless you give a `timeout`. Only with `jobs` above 1, or on Ray, does each worker
    get a pickled copy. The global generators of `random`, NumPy and PyTorch are seeded for each
    game, and put back afterwards. If `reply` raises, that game is lost as a crash, and the message
    is kept without what looks like a key. A folder resumes if `reply` has the same code and data,
    of which it keeps only a checksum. It cannot know what a file or a server holds.

    Args:
        reply: takes `[{"role": "user", "content": prompt}, ...]` and returns the model's text.
            None counts as an empty reply.
        retries: further tries in each turn, up to 100.
        legal_moves: whether prompts list them.
        name: what results call the agent; by default, the function's name.
    """
    if not callable(reply):
        raise TypeError(f"reply must be a function of a list of messages, not {reply!r}")
    if not isinstance(name, str | None):
        raise TypeError(f"name must be a string, not {name!r}")
    return ChatAgent(reply, Prompter(retries, legal_moves), name)
