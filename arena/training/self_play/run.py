"""`train`: its arguments, checked before PyTorch is loaded, its result, and how it stops.

A run's data set and first network are known by their content, wherever they move.
"""

import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import asdict, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from jiumoku.agents.external.loading import blamed_on, importing
from jiumoku.agents.external.processes import PlayerError
from jiumoku.agents.kits import kit_for
from jiumoku.agents.learned.evaluator import read_network
from jiumoku.agents.learned.network import Network
from jiumoku.arena.benchmark.run import Benchmark
from jiumoku.arena.runs.folders import DATASET
from jiumoku.arena.runs.runs import check_rating_games
from jiumoku.arena.runs.workers import MAX_JOBS, Placement, start_workers
from jiumoku.arena.support.games import game_spec, make_game
from jiumoku.arena.training.dataset.shards import Dataset
from jiumoku.arena.training.self_play import store
from jiumoku.arena.training.self_play.budget import Budget
from jiumoku.arena.training.self_play.curve import Trained, curve_page, smaller_boards
from jiumoku.arena.training.self_play.examples import Teacher
from jiumoku.arena.training.self_play.plan import (
    Maker,
    Plan,
    check_same_kind,
    new_plan,
    smaller_sides,
)
from jiumoku.arena.training.self_play.playing import Actor, Crew
from jiumoku.envs import Game
from jiumoku.envs.compiled.linking import cores
from jiumoku.envs.core.kinds import name_of
from jiumoku.envs.support.checks import flag, whole_number
from jiumoku.envs.support.paths import FilePath, as_path, existing_file, kind_of

_DEVICE = re.compile(r"cpu|mps|cuda(:(0|[1-9][0-9]?))?")
RATING_GAMES = 60
_OF_A_RATING = "elo", "elo_low", "elo_high", "consistent", "level", "caveat"
_JOBS_ON_A_GPU = 4  # each takes some hundreds of megabytes of its memory
_MOST_THREADS = 16  # a batch gains nothing from more

_DEFAULTS = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: signal.SIG_DFL}


def train(
    game: str | Game,
    out: FilePath,
    minutes: float | None = None,
    *,
    positions: int | None = None,
    model: Maker | str | None = None,
    network: FilePath | None = None,
    data: FilePath | None = None,
    data_share: float | None = None,
    channels: int | None = None,
    blocks: int | None = None,
    simulations: int | None = None,
    grow: bool = True,
    seed: int | None = None,
    rating_games: int = RATING_GAMES,
    benchmark: Benchmark | None = None,
    device: str | None = None,
    jobs: int | None = None,
    backend: str = "local",
    address: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Train `out/network.npz` by self-play, until the folder has had its budget.

    Call it again to resume, or with a larger budget to go on. The options from `network` to `seed`
    are kept in the folder, and need not be given again. Ctrl-C and SIGTERM save the run. It needs
    the `train` extra.

    Args:
        game: a spec such as "gomoku:size=9", or a board with that size and those rules.
        out: the run's folder.
        minutes: of training, over all the calls on this folder.
        positions: of self-play, in place of `minutes`. On one kind of CPU, the same call with the
            same `jobs` then gives the same network. With a `data_share` of 1 there is no
            self-play, and it counts the positions that are drawn from `data`.
        model: `make(shape, actions)`, or its MODULE:NAME, which returns a PyTorch module to train
            in place of ours, as `out/network.onnx`. The module takes float32 planes `(n, *shape)`,
            with hints, and returns logits (n, actions) and values (n,) or (n, 1), from -1 to 1
            for the seat that acts. In Jiu it learns what a lead in stones does not explain: the
            run and its file add that lead to the value. It may have 490 tensors and 127 MiB, needs
            the `onnx` extra, and must be given again to resume.
        network: an earlier network's file to start from, of any size and rule of this game.
        data: a data set's folder to learn from first.
        data_share: the most of the budget that goes to `data` alone. By default it is 0.5.
        channels: the network's width: by default 32, or that of `network`.
        blocks: its residual blocks: by default 3 on up to 100 points, and otherwise 4.
        simulations: of a full search in self-play. By default there are 48.
        grow: begin on smaller boards, unless there is a `model`, a `network` or `data`.
        seed: for the first weights, the games and the ratings. By default it is 0.
        rating_games: in each rating, or 0 for none.
        benchmark: a run of this game's task, which gives the budget, the seed and the ratings.
            Each position is one of its steps. It trains from nothing, on the task's board alone.
        device: "cpu", "cuda", "cuda:N" or "mps". By default it is the first CUDA card that
            PyTorch can run, or else the CPU.
        jobs: the processes that play. By default there is one a core, or up to 4 with a GPU.
        backend: "local" or "ray".
        address: of a Ray cluster to join.
        progress: show a progress bar.

    Returns:
        What `--json` prints: the paths of the `network` and the `report`, the last rating's `elo`,
        the `curve`, the `device`, and the `positions`, `games`, `steps`, `simulations` and
        `cpu_seconds` of all the calls. The simulations are those that self-play's searches were
        allowed, and the CPU time includes the workers' and the ratings'. Both are None for a run
        that release 0.2.0 began. `smaller_boards` has the positions that were played on each.
    """
    empty, folder = make_game(game), as_path(out)
    if benchmark:
        others = {"minutes": minutes, "network": network, "data": data}
        _check_suits(benchmark, empty, others | {"positions": positions, "seed": seed})
        positions, seed, grow = benchmark.budget, benchmark.seed, False
    budget = Budget.of(minutes, positions)
    has_bar = flag("progress", progress)
    if whole_number("rating_games", rating_games, 0):
        check_rating_games(rating_games)
        kit_for(name_of(type(empty)))  # which refuses a game that has no ladder
    if device is not None and not _DEVICE.fullmatch(device := str(device)):
        raise ValueError(f"device must be 'cpu', 'cuda', 'cuda:N' or 'mps', not {device!r:.100}")
    placement = Placement(jobs, backend, address)
    paths = {"network": network, "data": data}
    places = {name: None if path is None else absolute(path) for name, path in paths.items()}
    given: dict[str, Any] = {"benchmark": benchmark.folder.name} if benchmark else {}
    numbers = {"channels": channels, "blocks": blocks, "simulations": simulations, "seed": seed}
    for name, number in (numbers | {"data_share": data_share}).items():
        if number is not None:
            given[name] = number.item() if isinstance(number, np.generic) else number
    if not flag("grow", grow) or model is not None:
        given["smaller_sides"] = ()
    if model is not None and (network or channels or blocks is not None):
        raise ValueError("network, channels and blocks are for our own network, not for a model")
    if is_begun := store.FORMAT.is_in(folder):
        # Claiming the folder refuses whatever this changes.
        given |= {"package_version": version("jiumoku"), "game": game_spec(empty)}
        asked = replace(store.read_plan(folder), **given)
        network, earlier = find_network(folder, asked, places["network"])
        data, lessons = find_data(folder, asked, places["data"])
        plan = replace(asked, network=network, data=data)
    else:
        earlier = _read_earlier(places["network"]) if places["network"] else None
        sides = () if network or data else smaller_sides(empty)
        asked = plan = new_plan(empty, earlier, {"smaller_sides": sides} | given | places)
        lessons = Dataset(plan.data) if plan.data else None
    plan = noting(replace(plan, folder=absolute(folder)), earlier, lessons)
    if lessons:
        check_same_kind("the data set", lessons.game, empty)
        if model is not None and lessons.game.size != empty.size:
            raise ValueError(f"a model needs a data set of its size, not {game_spec(lessons.game)}")
    teacher = Teacher(lessons) if lessons else None

    # These need the extra, and take seconds to import.
    from jiumoku.arena.training.self_play.benchmarked import Records
    from jiumoku.arena.training.self_play.devices import choose_device, threads_limited
    from jiumoku.arena.training.self_play.schedule import Ratings, Schedule
    from jiumoku.arena.training.self_play.trainer import Trainer

    device = choose_device(device)
    make, layout = _try_model(model, plan)
    if is_begun and layout != plan.model:
        kept = f"a model of {plan.model}: give that" if plan.model else "no model: leave it out"
        raise ValueError(f"{folder} holds a different run, with {kept}, or choose another folder")
    asked, plan = replace(asked, model=layout), replace(plan, model=layout)
    plan = replace(plan, benchmark=given.get("benchmark"))  # a run may leave it, but not return
    crew = Crew(plan, device if backend == "local" and device.startswith("cuda") else "cpu", make)
    if backend == "local" and jobs is None:
        placement = Placement(min(cores(), MAX_JOBS if crew.device == "cpu" else _JOBS_ON_A_GPU))
    if not placement.is_this_process:
        with blamed_on("sending the model to the workers"):
            cloudpickle.dumps(make)
    with store.claim(folder, asked), threads_limited(1):
        trainer = Trainer(
            folder,
            plan,
            budget,
            earlier=earlier,
            teacher=teacher,
            device=device,
            has_bar=has_bar,
            make=make,
        )
        if trainer.spent == 1:  # at most the last rating is left to do
            placement = Placement()
        with (
            closing(trainer),
            start_workers(placement, MAX_JOBS, partial(Actor, crew)) as workers,
            Records(trainer, benchmark)
            if benchmark
            else Ratings(trainer, rating_games, len(workers)) as ratings,
            saving_when_stopped(trainer.save),
        ):
            schedule = Schedule(trainer, ratings, crew, workers, placement.is_this_process)
            # Threads change how sums are rounded, so they follow the jobs. The number of cores
            # counts only beside a cluster, whose jobs say nothing of this machine.
            threads = min(cores() if address else len(workers), _MOST_THREADS)
            with threads_limited(threads):
                schedule.imitate()
            with threads_limited(max(1, threads // 2)):
                schedule.play()
            trainer.save()
    made = Trained(
        _summary(folder, plan, trainer.progress), device=trainer.progress.device or device
    )
    made._page = curve_page(folder, plan, trainer.progress)
    return made


def _check_suits(benchmark: Benchmark, empty: Game, options: dict[str, object]) -> None:
    if game_spec(empty) != (own := game_spec(benchmark.game)):
        raise ValueError(f"the task {benchmark.task} is {own}, not {game_spec(empty)}")
    for name in (name for name, value in options.items() if value is not None):
        raise ValueError(f"a run of the benchmark has its own budget, seed and start: drop {name}")


def _try_model(model: Maker | str | None, plan: Plan) -> tuple[Maker | None, str | None]:
    """Its maker, and its layout."""
    if model is None:
        return None, None
    from jiumoku.arena.training.self_play.devices import seeded
    from jiumoku.arena.training.self_play.own_model import OwnModel

    with importing(model) if isinstance(model, str) else nullcontext(model) as make, seeded(0):
        return make, OwnModel(make_game(plan.game), make).layout()


def _summary(folder: Path, plan: Plan, progress: store.Progress) -> dict[str, Any]:
    curve = [asdict(point) for point in progress.curve]
    last = curve[-1] if progress.is_rated else {}
    return {
        "game": plan.game,
        "network": os.fspath(folder / store.network_file(plan)),
        "report": os.fspath(folder / store.REPORT_FILE),
        "minutes": progress.seconds / 60,
        "cpu_seconds": progress.cpu_seconds,
        "budget": progress.unit,
        "positions": progress.positions,
        "smaller_boards": smaller_boards(plan, progress),
        "simulations": progress.simulations,
        "games": progress.games,
        "steps": progress.steps,
        "teacher_steps": progress.teacher_steps,
        "teacher_positions": progress.teacher_positions,
        **{name: last.get(name) for name in _OF_A_RATING},
        "curve": curve,
    }


def absolute(path: FilePath) -> str:
    return os.path.abspath(as_path(path))  # noqa: PTH100  `resolve` fails on a loop of links


def _read_earlier(path: str) -> Network:
    return read_network(existing_file("network", path))


def noting(plan: Plan, network: Network | None, data: Dataset | None) -> Plan:
    """With the checksums of what is given."""
    if network:
        plan = replace(plan, network_checksum=network.checksum())
    if data:
        plan = replace(plan, data_checksum=data.checksum(len(data)), data_positions=len(data))
    return plan


def find_network(folder: Path, plan: Plan, given: str | None) -> tuple[str | None, Network | None]:
    """Its path, and itself if it was read: a run that has a checkpoint can do without it."""
    if plan.network is None:
        return _refuse_any(folder, "network", given)
    places = _places(folder, plan, plan.network)
    if store.has_checkpoint(folder) and given in (None, *places):
        return _first_there(places) or places[0], None
    network = _read_earlier(path := given or _first_there(places) or places[0])
    kept = plan.network_checksum
    if not kept and (old := _first_there(places)):
        kept = _read_earlier(old).checksum()
    _check_same(folder, "network", path, kept, network.checksum())
    return path, network


def find_data(folder: Path, plan: Plan, given: str | None) -> tuple[str | None, Dataset | None]:
    if plan.data is None:
        return _refuse_any(folder, "data set", given)
    old = _first_there(_places(folder, plan, plan.data), DATASET.header_file)
    if not (path := given or old):
        raise ValueError(f"the run's data set has left {plan.data}: say where it is with --data")
    data = Dataset(path)
    if not plan.data_checksum and old:
        plan = noting(plan, None, data if old == path else Dataset(old))
    _check_same(folder, "data set", path, plan.data_checksum, data.checksum(plan.data_positions))
    return path, data


def _places(folder: Path, plan: Plan, path: str) -> list[str]:
    """Where a path leads if it has moved along with the run's folder, and if it has not."""
    with suppress(ValueError):  # on Windows, they may be on two drives
        return [absolute(folder / os.path.relpath(path, plan.folder or folder)), path]
    return [path]


def _first_there(places: list[str], *inside: str) -> str | None:
    return next((place for place in places if kind_of(Path(place, *inside))), None)


def _refuse_any(folder: Path, noun: str, given: str | None) -> tuple[None, None]:
    if given:
        raise ValueError(f"{folder} holds a different run, with no {noun}: choose another folder")
    return None, None


def _check_same(folder: Path, noun: str, path: str, kept: str | None, found: str) -> None:
    if kept is None:
        warnings.warn(f"{folder} has no checksum of its {noun}, and takes {path}", stacklevel=2)
    elif kept != found:
        raise ValueError(
            f"{folder} holds a different run, with another {noun} than {path}: give the run's "
            f"own, or start from its {store.NETWORK_FILE} in another folder"
        )


class Terminated(SystemExit):
    """SIGTERM, with the status that a shell gives it."""


_STOPS = KeyboardInterrupt, SystemExit, PlayerError


@contextmanager
def saving_when_stopped(save: Callable[[], None]) -> Iterator[None]:
    """On Ctrl-C, a cluster's SIGTERM or a worker's failure.

    A program's own handlers are left in place. Only the main thread can have any.
    """
    is_saving = False

    def stop(number: int, frame: object) -> None:
        # A signal often comes twice: to the process, and to its group.
        if not (is_saving or isinstance(sys.exception(), _STOPS)):
            raise Terminated(128 + number) if number == signal.SIGTERM else KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number, default in _DEFAULTS.items():
                if signal.getsignal(number) == default:
                    stack.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except _STOPS as error:
            is_saving = True
            save()
            error.add_note("The run is saved, and the same command resumes it")
            raise
