"""The ratings of a run that is one of the benchmark's."""

import tempfile
from pathlib import Path

from jiumoku.agents import ladder
from jiumoku.agents.learned.agent import LearnedAgent
from jiumoku.arena.benchmark.run import Benchmark
from jiumoku.arena.training.self_play.examples import unpack
from jiumoku.arena.training.self_play.playing import Played
from jiumoku.arena.training.self_play.schedule import Ratings
from jiumoku.arena.training.self_play.store import Point, network_file
from jiumoku.arena.training.self_play.trainer import Trainer


class Records(Ratings):
    """Of the network alone, with no search."""

    def __init__(self, trainer: Trainer, run: Benchmark) -> None:
        super().__init__(trainer, games=0, jobs=1)
        self._run, plan = run, trainer.plan
        run.resume_at(trainer.progress.positions)
        run._note(opponent="self-play", simulations=plan.simulations)

    def unrated(self, played: Played) -> Played:
        observations = unpack(self._run.game, played.rows).observations
        return played._replace(rows=played.rows[~self._run.is_held_out(observations)])

    def rate_if_due(self) -> None:
        trainer, run, progress = self._trainer, self._run, self._trainer.progress
        run.count(progress.positions - run.steps, (progress.simulations or 0) - run.simulations)
        if not run.is_due:
            return
        trainer.save_unless_in_use()  # so that no record is ahead of the checkpoint
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, network_file(trainer.plan))).write_bytes(trainer.exported())
            player = LearnedAgent(path=str(file))
        found = run.record(player)
        level = min(ladder(run.game), key=lambda level: abs(level.elo - found.elo)).name
        figures = found.elo, found.elo_low, found.elo_high, level, found.games, None
        point = Point(progress.seconds, run.steps, progress.steps, *figures, found.consistent)
        trainer.add_point(point)
        trainer.restart_clock()

    def rate_now(self) -> None:
        self.rate_if_due()
