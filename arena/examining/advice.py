"""The closing sentences: the worst weakness, and what to train on."""

from collections.abc import Mapping, Sequence

from jiumoku.arena.examining.scores import REPEATED_LINE, SkillScore, TrickScore
from jiumoku.arena.report.figures import counted
from jiumoku.arena.support.phrases import listed
from jiumoku.envs import Game
from jiumoku.envs.adapters.starts import SHIPPED, shipped_file

_SOUND, _LACKING = 0.9, 0.5  # shares of a skill's puzzles
_HARMFUL = 0.25  # the share of games that a trick must win


def advise(
    empty: Game,
    skills: Mapping[str, SkillScore],
    tricks: Mapping[str, TrickScore],
    forfeits: Sequence[str],
) -> list[str]:
    sentences, lessons = [], []
    if forfeits:
        first = forfeits[0].strip().splitlines()[-1].rstrip(".")
        sentences.append(
            f"It forfeited {counted(len(forfeits), 'time')}, which counts as failing, so mend "
            f"that first. The first time: {first}."
        )
    if skill := _worst_skill(skills):
        sentences.append(
            f"Its worst weakness is that it fails to {skill.task}: "
            f"it solved {skill.solved} of {skill.tried} such puzzles."
        )
        if others := [it for it in skills.values() if it is not skill and _is_lacking(it)]:
            tasks = (f"to {it.task} ({it.solved} of {it.tried})" for it in others)
            sentences.append(f"It also fails {listed(tasks)}.")
        lessons.append(_puzzles_for(empty))
    else:
        sentences.append(f"It solved at least {_SOUND:.0%} of the puzzles of every skill.")
    scripted = {name: it for name, it in tricks.items() if name != REPEATED_LINE}
    name = max(scripted, key=lambda name: _harm(scripted[name]))
    if _harm(trick := scripted[name]) >= _HARMFUL:
        sentences.append(f"The trick {name} {_beat_it(trick, empty)}. That trick {trick.does}.")
        if names := [it for it in scripted if it != name and _harm(scripted[it]) >= _HARMFUL]:
            sentences.append(f"It also lost {_HARMFUL:.0%} or more to {listed(names)}.")
        lessons.append(f'against {name} (opponent="scripted:trick={name}")')
    else:
        sentences.append(f"No scripted trick won {_HARMFUL:.0%} of its games.")
    if _harm(line := tricks[REPEATED_LINE]) >= _HARMFUL:
        sentences.append(f"One line, played without looking, {_beat_it(line, empty)}.")
        lessons.append("from random openings (opening_turns=2)")
    if not lessons:
        return [*sentences, "Train it against stronger levels: jiumoku rate says which."]
    return [*sentences, f"Train it {listed(lessons)}."]


def _is_lacking(skill: SkillScore) -> bool:
    return skill.share is not None and skill.share < _LACKING


def _worst_skill(skills: Mapping[str, SkillScore]) -> SkillScore | None:
    """The simplest that it lacks, as the harder ones rest on it; or else the weakest."""
    weak = [(it.share, it) for it in skills.values() if it.share is not None and it.share < _SOUND]
    return min(weak, key=lambda pair: pair[0] * (pair[0] >= _LACKING))[1] if weak else None


def _harm(trick: TrickScore) -> float:
    return trick.tally.losses / max(trick.games, 1)


def _beat_it(trick: TrickScore, empty: Game) -> str:
    seats = [seat for seat, tally in enumerate(trick.by_seat) if tally.losses]
    if len(seats) > 1:
        return f"beat it in {trick.tally.losses} of {counted(trick.games, 'game')}"
    tally, colour = trick.by_seat[seats[0]], empty.colour_name(seats[0])
    return f"beat it in {tally.losses} of {counted(sum(tally), 'game')} in which it was {colour}"


def _puzzles_for(empty: Game) -> str:
    try:
        shipped_file("puzzles", empty)
    except ValueError:
        return f"on puzzles ({SHIPPED['puzzles']} writes a file for starts=)"
    return 'on puzzles (starts="puzzles", start_share=0.25)'
