"""The Gymnasium vector environment, for any game."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Unpack

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv

from jiumoku.envs.adapters.batch import stepping
from jiumoku.envs.adapters.batch.opposition import Opposition, check_actions
from jiumoku.envs.adapters.batch.results import FixedResults, Results, batch_space, folded, unfolded
from jiumoku.envs.adapters.batch.stepping import (
    ENDED,
    Episode,
    Output,
    Settings,
    Start,
    State,
)
from jiumoku.envs.adapters.batch.threads import Threads
from jiumoku.envs.adapters.batch.time_limit import TimeLimit
from jiumoku.envs.adapters.episodes import (
    MAX_STARTS,
    EpisodeRules,
    no_start_error,
    reset_needed,
    step_limit,
)
from jiumoku.envs.adapters.opponents import DEFAULT_OPPONENT, Pool, seat_code
from jiumoku.envs.adapters.rendering import RENDER_METADATA, Renderer
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.streams import new_streams
from jiumoku.envs.compiled.structs import Array, copy_structs
from jiumoku.envs.core.game import Game, game_at
from jiumoku.envs.core.keywords import EpisodeKeywords
from jiumoku.envs.core.outcomes import IllegalActionError
from jiumoku.envs.core.positions import Positions, as_actions, positions_over
from jiumoku.envs.support.checks import as_integer, flag, one_of, whole_number

MAX_ENVS = 1 << 20
MAX_THREADS = 256
# Waking a thread takes as long as stepping this many games.
_GAMES_WORTH_A_THREAD = 1024
_THIS_THREAD = Threads(1)


class BoardVectorEnv(VectorEnv[Any, Array, Array]):
    """Game `i` of a batch seeded with `s` plays as a single environment seeded with `s + i`.

    It takes the keywords of the single environment, whose arrays it gives with a first axis.

    Each key of `info` is an array, and a `_key` array says where it is present. With
    `fixed_info=True` and `SAME_STEP`, every info has `final_info`, which holds the winners and
    masks of the games that have just ended, and `final_obs`, as one array of planes. `_final_obs`
    and `_final_info` mark those games. Gymnasium's vector wrappers write into `final_obs`, so
    change observations only without `fixed_info`.

    Args:
        num_envs: the number of games, up to 1,048,576.
        autoreset_mode: Gymnasium's `NEXT_STEP`, `SAME_STEP` or `DISABLED`.
        num_threads: up to 256. It changes no result.
        max_episode_steps: a game is truncated after this many of the learner's actions.
    """

    _kind: ClassVar[type[Game]]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        opponent: Any = DEFAULT_OPPONENT,
        seat: int | str = "random",
        mask_in_observation: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        num_threads: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **options: Unpack[EpisodeKeywords],
    ) -> None:
        self.closed = True  # older Gymnasium closes what it collects, even if half made
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.autoreset_mode = _as_autoreset_mode(autoreset_mode)
        self.metadata = {**RENDER_METADATA, "autoreset_mode": self.autoreset_mode}
        self.render_mode = render_mode
        self._renderer = Renderer(render_mode)
        self._threads = Threads(whole_number("num_threads", num_threads, 1, MAX_THREADS))
        self._rules = rules = EpisodeRules(self._kind, **options)
        limit = step_limit("max_episode_steps", max_episode_steps)
        with_mask = flag("mask_in_observation", mask_in_observation)
        pool = Pool(opponent, rules.new_game)
        self._is_self_play = not pool

        settings = Settings.zeros()
        settings["seat"] = seat_code(seat)
        settings["per_stone"], settings["gamma"] = rules.shaping
        positions = self._kind.struct.zeros(self.num_envs)
        streams = new_streams(None, self.num_envs)
        self._state = State(positions, streams, Episode.zeros(self.num_envs), settings)
        self._time_limit = TimeLimit(limit, self._state.episodes) if limit else None
        firsts = rules.starts.structs() if rules.starts else rules.new_game._structs
        self._start = Start(firsts, rules.random_turns, rules.start_share, rules.has_puzzles)
        self._all_games = np.arange(self.num_envs)
        self._opposition = Opposition(pool, rules, self._state, self._threads)
        shown = rules.new_game, self._state, with_mask
        has_finals = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._results = FixedResults(*shown, has_finals) if rules.fixed_info else Results(*shown)
        self._was_reset = False

        self.single_observation_space = rules.observation_space(with_mask)
        self.single_action_space = rules.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        compile_side_by_side(*pool.warm_ups(), *self._warm_ups())
        self.closed = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """`options` may hold a `game` to start from, and a `reset_mask` of the games to reset."""
        given = self._rules.given_start(options, "reset_mask")
        games = self._games_to_reset((options or {}).get("reset_mask"))
        streams = _seeded_streams(seed, self._state.streams)
        if (number := as_integer(seed)) is not None:
            super().reset(seed=number)
        self._opposition.follow_coach()
        out, saved = self._results.blank(), self._save()
        try:
            self._state.streams[games] = streams[games]
            if seed is not None and len(games) == self.num_envs:
                self._opposition.seed_policies(int(streams["state"][0]) >> 33)
            self._restart(games, Start(given._structs, 0) if given else self._start, out)
        except BaseException:
            self._restore(saved)
            raise
        if len(games) < self.num_envs:
            others = np.setdiff1d(self._all_games, games, assume_unique=True)
            self._run(stepping.show, others, self._state, out)
            out.endings.fill(0)
            self._truncate()  # showing a game brings it back to life
        self._was_reset = True
        if self.render_mode == "human":
            self.render()
        return self._results.observation(out), self._results.info(out, self._names())

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        actions, out, saved = self._checked(actions), self._results.blank(), self._save()
        try:
            rewards, terminated, truncated, final = self._advance(actions, out)
        except BaseException:
            self._restore(saved)
            raise
        if self.render_mode == "human":
            self.render()
        info = self._results.info(out, self._names())
        info.update(final)
        last = info.get("final_info", info)
        if "illegal_action" in last and last["illegal_action"].any():
            self._warn_of_forfeit(last, actions)
        return self._results.observation(out), rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """The legal actions of every game, (num_envs, actions)."""
        if not self._was_reset:
            raise ResetNeeded("call reset() before action_masks()")
        spare_planes, mask = self._rules.new_game._view(0)
        masks = np.empty((self.num_envs, len(mask)), np.int8)
        stepping.write_masks(self._state.positions, spare_planes.ravel(), masks)
        return masks

    def get_opponent(self) -> Any:
        """The opponent or pool, as `set_opponent` takes it."""
        return self._opposition.latest.given

    def set_opponent(self, opponent: Any) -> None:
        """Replace the opponent or pool. Each game keeps its opponent until its episode ends."""
        self._opposition.replace(opponent)

    def copy_game(self, index: int) -> Game:
        """A copy of one game's position, without its history."""
        if not self._was_reset:
            raise ResetNeeded("call reset() before looking at a game")
        index = whole_number("index", index, 0, self.num_envs - 1)
        return game_at(self._rules.new_game, self._state.positions[index].tobytes())

    def positions(self) -> Positions:
        """A copy of every game's position."""
        if not self._was_reset:
            raise ResetNeeded("call reset() before looking at the positions")
        return positions_over(self._rules.new_game, copy_structs(self._state.positions))

    def render(self) -> Any:
        """A frame for each game. The window shows only the first."""
        if self.render_mode in (None, "human"):
            return self._renderer.render(self.copy_game(0))
        return tuple(self._renderer.render(self.copy_game(game)) for game in range(self.num_envs))

    def close_extras(self, **kwargs: Any) -> None:
        self._threads.close()
        self._renderer.close()
        self._opposition.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "observation_space": folded(self.observation_space)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, observation_space=unfolded(state["observation_space"]))

    def _warm_ups(self) -> list[Callable[[], object]]:
        """A step's kernels, each on no games."""
        none, state, out = self._all_games[:0], self._state, self._results.blank()
        return [
            partial(stepping.step, none, none, state[:], self._start[:], out[:]),
            partial(stepping.begin, none, state, self._start),
            partial(stepping.show, none, state, out),
        ]

    def _run(self, work: Callable[..., bool], games: Array, *args: Any) -> bool:
        if self._threads.count == 1:
            return work(games, *args)
        return all(self._threads.run(work, games, *args, least=_GAMES_WORTH_A_THREAD))

    def _advance(self, actions: Array, out: Output) -> tuple[Array, Array, Array, dict[str, Any]]:
        """Step every game. Returns rewards, both kinds of ending, and same-step's final info."""
        everyone, opposition = self._all_games, self._opposition
        if self._time_limit:
            self._time_limit.count_step()
        plain = self._state[:], self._start[:], out[:]
        if self._is_self_play:
            all_live = self._run(stepping.step, everyone, actions, *plain)
        elif self._threads.count == 1 or opposition.runs_user_code:
            self._run(stepping.step, everyone, actions, *plain)
            opposition.answer(everyone)
            all_live = self._run(stepping.show, everyone, self._state, out)
        else:
            least = min(_GAMES_WORTH_A_THREAD, opposition.games_worth_a_thread())
            parts = self._threads.run(self._step_part, everyone, actions, plain, out, least=least)
            all_live = all(parts)
        if not self._is_self_play:
            opposition.tell_coach(out.endings)
        if not all_live:
            self._restart(self._failed_starts(everyone, out), self._start, out)
        terminated, truncated = out.endings.astype(bool), self._cut_short(out)
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return out.rewards, terminated, truncated, {}
        ended = terminated | truncated
        if not ended.any():
            return out.rewards, terminated, truncated, {}
        rewards, final = out.rewards.copy(), self._results.final(out, ended, self._names())
        self._restart(ended.nonzero()[0], self._start, out)
        return rewards, terminated, truncated, final

    def _step_part(self, games: Array, actions: Array, plain: tuple[Any, ...], out: Output) -> bool:
        """A whole step on one thread, which so is woken once and keeps its games in its cache."""
        stepping.step(games, actions, *plain)
        self._opposition.answer(games, _THIS_THREAD)
        return stepping.show(games, self._state, out)

    def _cut_short(self, out: Output) -> Array:
        """The episodes that this step truncates. A subclass may change what `out` shows of them."""
        return self._truncate()

    def _truncate(self) -> Array:
        return self._time_limit.truncate() if self._time_limit else np.zeros(self.num_envs, bool)

    def _names(self) -> Array | None:
        return None if self._is_self_play else self._opposition.names()

    def _restart(self, games: Array, start: Start, out: Output) -> None:
        """Begin new episodes, again for any that the opponent ends before the learner can act."""
        if self._time_limit:
            self._time_limit.steps[games] = 0
        for _ in range(MAX_STARTS):
            if not self._run(stepping.begin, games, self._state, start):
                break
            if not self._is_self_play:
                self._opposition.answer(games, keeps_starts=start is not self._start)
            if self._run(stepping.show, games, self._state, out):
                return
            games = self._failed_starts(games, out)
        raise no_start_error(start.random_turns)

    def _failed_starts(self, games: Array, out: Output) -> Array:
        failed: Array = games[
            (self._state.episodes["stage"][games] == ENDED) & (out.endings[games] == 0)
        ]
        return failed

    @property
    def _by_game(self) -> tuple[Array, ...]:
        """Not the settings: they name the latest pool, which a failed step does not take back."""
        steps = [self._time_limit.steps] if self._time_limit else []
        return self._state.positions, self._state.streams, self._state.episodes, *steps

    def _save(self) -> list[Array] | None:
        """A user's opponent may well raise, and is slow enough to pay for a copy."""
        return list(map(copy_structs, self._by_game)) if self._opposition.runs_user_code else None

    def _restore(self, saved: list[Array] | None) -> None:
        if saved is None:
            self._was_reset = False
            return
        for structs, old in zip(self._by_game, saved, strict=True):
            structs.view(np.uint8)[:] = old.view(np.uint8)

    def _checked(self, actions: Any) -> Array:
        if not self._was_reset:
            raise reset_needed(was_reset=False)
        integers, stages = as_actions(actions, self.num_envs), self._state.episodes["stage"]
        if self.autoreset_mode is AutoresetMode.DISABLED:
            ended = np.flatnonzero(stages == ENDED)
            if len(ended):
                raise ResetNeeded(f"game {ended[0]} has ended: reset it with options['reset_mask']")
        if self._rules.raises:
            live = np.flatnonzero(stages != ENDED)  # a truncated game ignores its action too
            check_actions(self._rules, self._state.positions, live, integers[live])
        return integers

    def _warn_of_forfeit(self, info: dict[str, Any], actions: Array) -> None:
        """An opponent's forfeit has given the one warning already, so this is the learner's."""
        game = info["illegal_action"].argmax()
        refusal = f"in game {game}, action {actions[game]} is illegal"
        self._rules.forfeit(int(info["to_play"][game]), IllegalActionError(refusal))

    def _games_to_reset(self, reset_mask: Any) -> Array:
        if reset_mask is None:
            return self._all_games
        mask = np.asarray(reset_mask)
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise ValueError(f"options['reset_mask'] must be {self.num_envs} booleans")
        if not (self._was_reset or mask.all()):
            raise ResetNeeded("reset every game before using options['reset_mask']")
        return np.flatnonzero(mask)


def _as_autoreset_mode(mode: Any) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    return AutoresetMode(one_of("autoreset_mode", mode, [known.value for known in AutoresetMode]))


def _seeded_streams(seed: Any, streams: Array) -> Array:
    """What `streams` become under one seed, none, or a list with either for each game."""
    if seed is None:
        return streams
    if np.ndim(seed) == 0:
        return new_streams(seed, len(streams))
    if len(seed) != len(streams):
        raise ValueError(f"a list of seeds must have {len(streams)} entries, not {len(seed)}")
    streams = copy_structs(streams)
    for game, own_seed in enumerate(seed):
        if own_seed is not None:
            streams[game] = new_streams(own_seed)[0]
    return streams
