"""The opponents of a batch, each called once a round for all the games that await it."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from jiumoku.envs.adapters.batch import stepping
from jiumoku.envs.adapters.batch.stepping import STARTING, State
from jiumoku.envs.adapters.batch.threads import Threads
from jiumoku.envs.adapters.episodes import EpisodeRules
from jiumoku.envs.adapters.opponents import RANDOM_SEAT, Pool
from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.game import game_at
from jiumoku.envs.core.outcomes import NOBODY, IllegalActionError
from jiumoku.envs.core.players import Agent, BatchPlayer, CompiledPlayer
from jiumoku.envs.core.positions import positions_over
from jiumoku.envs.core.verbs import TurnLog

_NO_ACTION = np.array([-1])


class Opposition:
    """The current pool, and the earlier ones that unfinished episodes were drawn from."""

    def __init__(self, pool: Pool, rules: EpisodeRules, state: State, threads: Threads):
        self._rules, self._state, self._threads = rules, state, threads
        self._pools = {0: pool}
        self._policy_seed: int | None = None
        state.settings["pool_size"] = len(pool)
        self.runs_user_code = _runs_user_code(pool)

    def replace(self, opponent: object) -> None:
        self._add(self.latest.replaced(opponent))

    @property
    def latest(self) -> Pool:
        return self._pools[max(self._pools)]

    def _add(self, pool: Pool) -> None:
        latest = max(self._pools)
        if self._policy_seed is not None:
            self._policy_seed += 1
            _seed_policies(pool, self._policy_seed)
        in_use = set(np.unique(self._state.episodes["pool"]).tolist())
        self._pools = {key: old for key, old in self._pools.items() if key in in_use}
        self._pools[latest + 1] = pool
        vars(self).pop("_names", None)
        self._state.settings["pool"], self._state.settings["pool_size"] = latest + 1, len(pool)
        self.runs_user_code |= _runs_user_code(pool)

    def tell_coach(self, endings: Array) -> None:
        """Report the games that have just ended, and take up any new opponent that is chosen."""
        pool = self.latest
        if not pool.coaches:
            return
        games = np.flatnonzero(endings)
        for agent, its_games in self._by_agent(games):
            winners = self._state.positions["winner"][its_games]
            seats = self._state.episodes["seat"][its_games]
            points = np.where(winners == NOBODY, 0.5, winners == seats).tolist()
            for place, coach in pool.coaches.items():
                share = 1 if pool.member_shares is None else pool.member_shares[place]
                coach.record(agent, points, math.ceil(share * len(endings)))
        self.follow_coach()

    def follow_coach(self) -> None:
        """A coach may also have moved on through another environment that shares it."""
        if self.latest.is_outdated:
            self._add(self.latest.updated())

    def seed_policies(self, seed: int) -> None:
        """A policy acts for many games at once, so it cannot follow their own streams."""
        self._policy_seed = seed
        for pool in self._pools.values():
            _seed_policies(pool, seed)

    def names(self) -> Array:
        """Of each game's opponent."""
        return self._names.take(self._places(slice(None)))

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def games_worth_a_thread(self) -> int:
        """Against the slowest of the compiled opponents."""
        compiled = (agent for agent in self._everyone() if isinstance(agent, CompiledPlayer))
        return min(agent.games_worth_a_thread for agent in compiled)

    def answer(
        self, games: Array, threads: Threads | None = None, *, keeps_starts: bool = False
    ) -> None:
        """Play until the learner is to act in each of the games, or it is over.

        `keeps_starts` is for positions that the user gave, which no lesson may replace.
        """
        self._weigh_new_episodes(games, keeps_starts)
        while len(games := self._waiting(games)):
            for agent, its_games in self._by_agent(games):
                if isinstance(agent, CompiledPlayer):
                    least = agent.games_worth_a_thread
                    (threads or self._threads).run(
                        self._play_compiled, its_games, agent, least=least
                    )
                elif isinstance(agent, BatchPlayer):
                    self._play_policy(its_games, agent)
                else:
                    for game in its_games:
                        self._play_object(game, agent)

    def _weigh_new_episodes(self, games: Array, keeps_starts: bool) -> None:
        """The kernels draw from a pool evenly, so that a plain list pays nothing for this."""
        pool, episodes = self.latest, self._state.episodes
        if pool.shares is None:
            return
        new = games[episodes["stage"][games] == STARTING]
        episodes["opponent"][new] = places = pool.places_by_weight(episodes["opponent_seed"][new])
        if pool.lessons_with_starts and not keeps_starts:
            for place in pool.lessons_with_starts.keys() & places.tolist():
                self._start_lesson(place, new[places == place])

    def _start_lesson(self, place: int, games: Array) -> None:
        positions, _, episodes, settings = self._state
        starts = self.latest.starts(place, episodes["opponent_seed"][games])
        positions_over(self._rules.new_game, positions)[games] = starts
        if settings["seat"][0] == RANDOM_SEAT:
            episodes["seat"][games] = starts.to_play

    @cached_property
    def _names(self) -> Array:
        return np.array([name for pool in self._pools.values() for name in pool.names], object)

    def _places(self, games: Array | slice) -> Array:
        """Of the games' opponents, among the agents of all the pools."""
        episodes = self._state.episodes
        places: Array = episodes["opponent"][games]
        if len(self._pools) > 1:
            starts = np.cumsum([0, *map(len, self._pools.values())])
            places = places + starts[np.searchsorted(list(self._pools), episodes["pool"][games])]
        return places

    def _waiting(self, games: Array) -> Array:
        waiting = np.empty_like(games)
        return waiting[: stepping.list_waiting(games, self._state, waiting)]

    def _everyone(self) -> list[Agent]:
        return [agent for pool in self._pools.values() for agent in pool]

    def _by_agent(self, games: Array) -> Iterator[tuple[Agent, Array]]:
        everyone = self._everyone()
        if len(everyone) == 1:
            yield everyone[0], games
            return
        # An agent that is listed twice, or is in two pools, is still called once.
        first_places: dict[int, int] = {}
        firsts = [first_places.setdefault(id(agent), n) for n, agent in enumerate(everyone)]
        places = np.take(firsts, self._places(games))
        for place in np.flatnonzero(np.bincount(places)):
            yield everyone[place], games[places == place]

    def _play_compiled(self, games: Array, agent: CompiledPlayer) -> None:
        agent._play_turns(self._state.positions, self._state.streams, games, TurnLog.zeros())

    def _play_policy(self, games: Array, agent: BatchPlayer) -> None:
        blank, positions = self._rules.new_game, self._state.positions
        actions = agent.act_on_positions(positions_over(blank, positions)[games])
        actions = actions.astype(np.int64)
        check_actions(self._rules, positions, games, actions)
        stepping.play_actions(games, positions, actions)

    def _play_object(self, index: int, agent: Agent) -> None:
        """One object serves all the games, so it is reset before each of its turns."""
        position = self._state.positions[index : index + 1]
        game = game_at(self._rules.new_game, position.tobytes())
        turns = game.turn_count
        agent.reset(seed=int(self._state.episodes["opponent_seed"][index]) ^ turns)
        while game.turn_count == turns:
            if self._rules.take(game, agent.act(game.copy())) != game.outcome():  # a forfeit
                stepping.play_actions(np.zeros(1, np.int64), game._structs, _NO_ACTION)
                break
        position.view(np.uint8)[:] = game._structs.view(np.uint8)


def _runs_user_code(pool: Pool) -> bool:
    return any(not isinstance(agent, CompiledPlayer) or agent.runs_user_code for agent in pool)


def _seed_policies(pool: Pool, seed: int) -> None:
    for agent in pool:
        if isinstance(agent, BatchPlayer):
            agent.reset(seed=seed)


def check_actions(rules: EpisodeRules, positions: Array, games: Array, actions: Array) -> None:
    """Raise, or warn of a forfeit, if one of the actions that follow `games` is illegal."""
    index = stepping.first_illegal(games, positions, actions)
    if index >= 0:
        game = game_at(rules.new_game, positions[games[index]].tobytes())
        refusal = f"in game {games[index]}, {game._refusal(int(actions[index]))}"
        rules.forfeit(game.to_play, IllegalActionError(refusal))
