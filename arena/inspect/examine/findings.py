"""The results of an examination, and the advice that follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jiumoku.agents import Exchange
from jiumoku.agents.kits import Miss
from jiumoku.arena.rating.games import Tally
from jiumoku.arena.report.conclusion import Advice, Conclusion
from jiumoku.arena.report.figures import counted, percent
from jiumoku.arena.report.transcripts import about_replies
from jiumoku.arena.support.games import game_spec
from jiumoku.arena.support.text import lined_up, listed, printable
from jiumoku.envs import Game
from jiumoku.envs.core.kinds import without_unused

REPEATED_LINE = "repeated_line"

_SOUND, _LACKING = 0.9, 0.5  # shares of a skill's puzzles
_HARMFUL = 0.25  # the share of games that a trick must win


class Failure(NamedTuple):
    miss: Miss
    forfeit: str = ""
    """What the player did in place of a legal turn, if it did."""


@dataclass(frozen=True)
class SkillScore:
    task: str
    tried: int
    failures: tuple[Failure, ...]
    meaning: str = ""

    @property
    def solved(self) -> int:
        return self.tried - len(self.failures)

    @property
    def share(self) -> float | None:
        """None if the board has no such puzzle."""
        return self.solved / self.tried if self.tried else None


@dataclass(frozen=True)
class TrickScore:
    does: str
    by_seat: tuple[Tally, Tally]
    """The player's results, by its own seat."""

    @property
    def tally(self) -> Tally:
        return Tally(*map(sum, zip(*self.by_seat, strict=True)))

    @property
    def games(self) -> int:
        return sum(self.tally)

    @property
    def score(self) -> float:
        """The player's. It is 1 with no games, when there was no line to repeat."""
        return 1 - (self.tally.losses + self.tally.draws / 2) / max(self.games, 1)


class Line(NamedTuple):
    """One seat's actions from the empty board, and a game in which they won."""

    seat: int
    actions: tuple[int, ...]
    game: Game


@dataclass(frozen=True, repr=False)
class Examination:
    """What `examine` found. Printing it gives the command's tables and sentences.

    Attributes:
        game: the empty board.
        player: its name.
        seed: of the puzzles and the players.
        skills: by name, each with how many puzzles were `tried` and `solved`, and their `share`.
        tricks: by name, each with the player's `tally` of wins, draws and losses, and its `score`.
        line: the one that was repeated, if any won twice: the attacker's `seat` and `actions`.
        forfeits: what the player did each time that it gave no legal turn.
        transcripts: of a language model, by skill or trick: each puzzle's or game's exchanges.
    """

    game: Game
    player: str
    seed: int
    skills: dict[str, SkillScore]
    tricks: dict[str, TrickScore]
    line: Line | None
    forfeits: tuple[str, ...]
    transcripts: dict[str, list[list[Exchange]]] = field(default_factory=dict)

    @property
    def replies(self) -> int:
        """How many a language model gave."""
        return len(self._exchanges())

    @property
    def illegal_replies(self) -> int:
        """How many of those were sent back, or ended their puzzle or game."""
        return sum(bool(exchange.refusal) for exchange in self._exchanges())

    def _exchanges(self) -> list[Exchange]:
        return [each for part in self.transcripts.values() for said in part for each in said]

    def _about_replies(self) -> list[str]:
        counts = self.replies, self.illegal_replies
        return [about_replies(self.player, *counts)] if self.replies else []

    @property
    def exploits(self) -> dict[str, float]:
        """The player's score against each trick, from 0 to 1."""
        return {name: trick.score for name, trick in self.tricks.items()}

    @property
    def conclusion(self) -> Conclusion:
        """The worst weakness as a `headline`, with its `sentences` and `advice`."""
        return _conclude(self)

    @property
    def advice(self) -> list[str]:
        """Sentences, and last the Python that makes an environment to train in."""
        _, sentences, ((words, code),), _ = self.conclusion
        return [*sentences, f"{words}:", code]

    def summary(self) -> dict[str, Any]:
        """The findings as plain data, which is what `--json` prints."""
        line = self.line
        return {
            "game": game_spec(self.game),
            "player": self.player,
            "seed": self.seed,
            "skills": {
                name: {"solved": skill.solved, "tried": skill.tried}
                for name, skill in self.skills.items()
            },
            "exploits": self.exploits,
            "exploit_games": {name: trick.tally._asdict() for name, trick in self.tricks.items()},
            "line": line and {"colour": self.game.colours[line.seat], "game": line.game.turns()},
            "forfeits": len(self.forfeits),
            "replies": self.replies,
            "illegal_replies": self.illegal_replies,
            "verdict": self.conclusion.headline,
            "advice": self.advice,
        }

    def __repr__(self) -> str:
        solved = sum(skill.solved for skill in self.skills.values())
        tried = sum(skill.tried for skill in self.skills.values())
        figures = f"solved {solved} of {counted(tried, 'puzzle')}. {self.conclusion.headline}"
        return printable(f"<Examination of {self.player} at {game_spec(self.game)}: {figures}>")

    def _repr_html_(self) -> str:
        from jiumoku.arena.inspect.examine.page import page_of  # which imports this module

        return page_of(self).embed(str(self))

    def __str__(self) -> str:
        skills = [
            [name, f"{row.solved} of {row.tried}", "-" if row.share is None else percent(row.share)]
            for name, row in self.skills.items()
        ]
        tricks = [
            [name, *map(str, trick.tally)] for name, trick in self.tricks.items() if trick.games
        ]
        parts = (
            [f"{self.player} at {game_spec(self.game)}", *self._about_replies()],
            lined_up(["Skill", "It solved", "Share"], skills),
            lined_up(["Against the trick", "It won", "It drew", "It lost"], tricks),
            self.conclusion.lines(),
        )
        return "\n\n".join(map("\n".join, parts))


def _conclude(found: Examination) -> Conclusion:
    """The worst weakness, and an environment to train in."""
    empty, skills, tricks, forfeits = found.game, found.skills, found.tricks, found.forfeits
    headlines, sentences, lessons = [], [], []
    opponents, options = {"curriculum": 2}, dict[str, object]()
    if forfeits:
        first = forfeits[0].strip().splitlines()[-1].rstrip(".")
        headlines.append("This player does not always give a legal turn")
        sentences.append(
            f"It forfeited {counted(len(forfeits), 'time')}, which counts as failing, so mend "
            f"that first. The first time: {first}."
        )
    if skill := _worst_skill(skills):
        often = "often" if _is_lacking(skill) else "sometimes"
        headlines.append(f"This player {often} fails to {skill.task}")
        sentences.append(
            f"Its worst weakness is that it fails to {skill.task}: "
            f"it solved {skill.solved} of {skill.tried} such puzzles."
        )
        if others := [each for each in skills.values() if each is not skill and _is_lacking(each)]:
            tasks = (f"to {each.task} (it solved {each.solved} of {each.tried})" for each in others)
            sentences.append(f"It also fails {listed(tasks)}.")
        lessons.append("puzzles")
        opponents["tactical"] = 1  # which punishes a missed defence, as the first levels do not
        options |= {"starts": "puzzles", "start_share": 0.25}
    else:
        sentences.append(f"It solved at least {_SOUND:.0%} of the puzzles of every skill.")
    scripted = {name: trick for name, trick in tricks.items() if name != REPEATED_LINE}
    name = max(scripted, key=lambda name: _harm(scripted[name]))
    if _harm(trick := scripted[name]) >= _HARMFUL:
        headlines.append("A simple trick beats this player")
        sentences.append(f"The trick {name} {_beat_it(trick, empty)}. That trick {trick.does}.")
        harmful = (other for other, score in scripted.items() if _harm(score) >= _HARMFUL)
        if names := [other for other in harmful if other != name]:
            sentences.append(
                f"It also lost {_HARMFUL:.0%} or more of its games to {listed(names)}."
            )
        lessons.append(f"games against {name}")
        opponents[f"scripted:trick={name}"] = 1
    else:
        sentences.append(f"No scripted trick won as many as {_HARMFUL:.0%} of its games.")
    if _harm(line := tricks[REPEATED_LINE]) >= _HARMFUL:
        headlines.append("This player loses to the same moves again and again")
        sentences.append(f"One line of moves, played without looking, {_beat_it(line, empty)}.")
        lessons.append("random openings")
        options["opening_turns"] = 2
    options = {"opponent": opponents if len(opponents) > 1 else "curriculum", **options}
    offered = listed(["opponents that grow stronger with it", *lessons])
    advice = Advice(f"Train it in this environment, which has {offered}", _making(found, options))
    return Conclusion([*headlines, "These tests found no weakness"][0], sentences, [advice])


def _making(found: Examination, options: dict[str, object]) -> str:
    empty, form = found.game, "Text" * bool(found.transcripts)
    keywords = without_unused(type(empty), empty.options) | options
    arguments = [
        f'"jiumoku.envs:jiumoku/{type(empty).__name__}{form}-v0"',
        *(f"{name}={value!r}".replace("'", '"') for name, value in keywords.items()),
    ]
    lines = (f"    {argument}," for argument in arguments)
    return "\n".join(["import gymnasium", "env = gymnasium.make(", *lines, ")"])


def _is_lacking(skill: SkillScore) -> bool:
    return skill.share is not None and skill.share < _LACKING


def _worst_skill(skills: Mapping[str, SkillScore]) -> SkillScore | None:
    """The simplest that it lacks, as the harder ones rest on it; or else the weakest."""
    shares = ((skill.share, skill) for skill in skills.values())
    weak = [(share, skill) for share, skill in shares if share is not None and share < _SOUND]
    return min(weak, key=lambda pair: pair[0] * (pair[0] >= _LACKING))[1] if weak else None


def _harm(trick: TrickScore) -> float:
    return trick.tally.losses / max(trick.games, 1)


def _beat_it(trick: TrickScore, empty: Game) -> str:
    seats = [seat for seat, tally in enumerate(trick.by_seat) if tally.losses]
    if len(seats) > 1:
        return f"beat it in {trick.tally.losses} of {counted(trick.games, 'game')}"
    tally, colour = trick.by_seat[seats[0]], empty.colour_name(seats[0])
    return f"beat it in {tally.losses} of {counted(sum(tally), 'game')} in which it was {colour}"
