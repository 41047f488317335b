"""Plays one game after another, and turns whatever a player does wrong into a forfeit."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from jiumoku.agents import Agent
from jiumoku.agents.external.pbrain import GomocupEngine
from jiumoku.agents.external.processes import FAULTS
from jiumoku.agents.simple import CompiledAgent
from jiumoku.arena.rating.games import PlayedGame
from jiumoku.arena.rating.results import Clock
from jiumoku.arena.runs.contained import (
    ContainedAgent,
    check_start,
    dismiss,
    is_forfeit,
    prepare,
    transcript_of,
)
from jiumoku.arena.runs.players import Entrant
from jiumoku.envs import Game, IllegalActionError
from jiumoku.envs.records import GameRecord

MAX_DETAIL_LENGTH = 500


class Task(NamedTuple):
    number: int
    players: tuple[int, int]
    opening: GameRecord


class Referee:
    """Keeps one agent for each entrant. A game depends only on its task and the run's seed."""

    def __init__(
        self,
        game: Game,
        entrants: Sequence[Entrant],
        seed: int,
        timeout: float | None,
        needed: int | None = None,
        clock: Clock = "wall",
    ) -> None:
        """Only the first `needed` entrants, by default all, are sure to play."""
        self._game, self._entrants, self._seed, self._needed = game, entrants, seed, needed
        self._agents = [entrant.summon(timeout) for entrant in entrants]
        self._started: set[int] = set()
        self._clock = clock

    def start(self) -> None:
        self._start(range(len(self._agents))[: self._needed])

    def _start(self, players: Sequence[int]) -> None:
        """Start each player once. This also keeps compiling out of the times."""
        for player in players:
            if player not in self._started:
                agent = self._agents[player]
                agent.reset(seed=0)
                check_start(self._entrants[player].name, agent, self._game)
                if isinstance(agent, CompiledAgent):
                    agent.compile_for(self._game)
                self._started.add(player)

    def play(self, task: Task) -> PlayedGame:
        self._start(task.players)
        game = task.opening.game()
        opening_length = len(game.history)
        agents = [self._agents[player] for player in task.players]
        seeds = np.random.SeedSequence([self._seed, task.number]).generate_state(2).tolist()
        turns, watches = [0, 0], [_Stopwatch(agent, self._clock) for agent in agents]
        seat, detail, begun = 0, "", []
        try:
            for seat in (0, 1):
                begun.append(agents[seat])
                agents[seat].reset(seed=seeds[seat])
                prepare(agents[seat], game)
                watches[seat].begin()
            while not (outcome := game.outcome()):
                seat = game.to_play
                watches[seat].play_turn(game)
                turns[seat] += 1
            winner, reason = outcome
        except FAULTS as error:
            if not is_forfeit(agents[seat], error):
                raise
            winner, reason, detail = 1 - seat, _reason(error), str(error)[:MAX_DETAIL_LENGTH]
        said = [exchange for agent in begun for exchange in transcript_of(agent)]
        return PlayedGame(
            number=task.number,
            players=task.players,
            start=task.opening.start,
            opening_length=opening_length,
            actions=tuple(game.history),
            winner=winner,
            reason=reason,
            detail=detail,
            turns=(turns[0], turns[1]),
            seconds=(watches[0].end(), watches[1].end()),
            transcript=tuple(sorted(said, key=lambda exchange: exchange.turn)),
        )

    def close(self) -> None:
        for agent in self._agents:
            dismiss(agent)


class _Stopwatch:
    """One player's time in one game.

    Another process's CPU time is slow to read, so it is read only before and after. The clock
    stands in if the process has died.
    """

    def __init__(self, agent: Agent, clock: Clock) -> None:
        self._agent, self._is_cpu, self._seconds = agent, clock == "cpu", 0.0
        is_apart = isinstance(agent, ContainedAgent | GomocupEngine)
        self._now = time.process_time if self._is_cpu and not is_apart else time.perf_counter
        self._at_start: float | None = None

    def begin(self) -> None:
        self._at_start = self._elsewhere()

    def play_turn(self, game: Game) -> None:
        seconds = 0.0
        while True:
            start = self._now()
            action = self._agent.act(game)
            seconds += self._now() - start
            game.push(action)
            if not game.is_mid_turn():
                self._seconds += seconds
                return

    def end(self) -> float:
        if self._at_start is None or (at_end := self._elsewhere()) is None:
            return round(self._seconds, 6)
        return round(max(0, at_end - self._at_start), 6)

    def _elsewhere(self) -> float | None:
        if self._is_cpu and isinstance(self._agent, ContainedAgent | GomocupEngine):
            with suppress(*FAULTS):  # it has died
                return self._agent.cpu_seconds()
        return None


def _reason(error: Exception) -> str:
    if isinstance(error, IllegalActionError):
        return "illegal_action"
    return "timeout" if isinstance(error, TimeoutError) else "crash"
