"""What the benchmark's page opens with: where the user's best method stands."""

from jiumoku.arena.benchmark.standings import Standings
from jiumoku.arena.benchmark.tables import two_places
from jiumoku.arena.benchmark.tasks import SEEDS, TASKS
from jiumoku.arena.report.conclusion import Conclusion, command
from jiumoku.arena.support.text import listed


def conclude(standings: Standings) -> Conclusion:
    """It ranks only standard runs, and claims only what the intervals show."""
    overall, tasks = standings.overall, listed(standings.tasks)
    own = [method for method in standings.entries if method not in standings.references]
    advice = [command("See the other tasks", "benchmark", "--list")]
    advice *= len(standings.tasks) < len(TASKS)
    if not (finished := [method for method in own or overall if method in overall]):
        return Conclusion(f"No method of yours has finished every task: {tasks}", [], advice)
    standard = {
        method
        for method in overall
        if all(standings.scored[method][task].is_standard for task in standings.tasks)
    }
    best = max(finished, key=lambda method: (method in standard, overall[method].value))
    sentences = [f"Its interquartile mean is {two_places(overall[best].value)}, on {tasks}."]
    if best not in standard:
        sentences.append(f"Ranking takes {SEEDS} seeds of a task's own budget and version.")
        return Conclusion(f"{best} cannot be ranked yet", sentences, advice)
    return Conclusion(f"{best} {_place(standings, best, standard)}", sentences, advice)


def _place(standings: Standings, method: str, rivals: set[str]) -> str:
    found: dict[str, list[str]] = {"beats": [], "trails": [], "is not shown to differ from": []}
    beaten, ahead, close = found.values()
    for first, second, _, (_, low, high) in standings.improvements:
        if method in (first, second) and {first, second} <= rivals:
            rival = second if method == first else first
            if low is None or high is None or low <= 0.5 <= high:
                close.append(rival)
            else:
                (beaten if (low > 0.5) == (method == first) else ahead).append(rival)
    return ", and ".join(f"{verb} {listed(names)}" for verb, names in found.items() if names)
