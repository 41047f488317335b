"""The results as tables: for the page and a terminal, in CSV and in LaTeX."""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

from jiumoku.arena.benchmark.standings import Entry, Standings
from jiumoku.arena.benchmark.statistics import Estimate
from jiumoku.arena.benchmark.tasks import SEEDS, TASKS
from jiumoku.arena.report.figures import UNKNOWN
from jiumoku.arena.support.text import TO_ASCII, lined_up, listed, printable

_SIGNS = {
    "a": f"fewer than {SEEDS} seeds",
    "b": "another budget",
    "c": "another version",
    "s": "searches",
    "f": "forfeited games",
    "u": "unfinished runs",
}
_IN_LATEX = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": "'",
    "\N{MINUS SIGN}": "$-$",
    "\N{EN DASH}": "--",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))


class Cell(NamedTuple):
    figure: str = UNKNOWN
    interval: str = ""
    signs: str = ""

    @classmethod
    def of(cls, estimate: Estimate, entries: list[Entry]) -> "Cell":
        value, low, high = (None if each is None else two_places(each) for each in estimate)
        limits = f"{low} to {high}" if low and high else f"at least {low}" if low else ""
        return cls(str(value), limits or f"at most {high}" * bool(high), _signs_of(entries))

    def __str__(self) -> str:
        parts = self.figure, self.interval and f"({self.interval})", self.signs
        return " ".join(filter(None, parts))


def two_places(value: float) -> str:
    return f"{value:z.2f}".replace("-", "\N{MINUS SIGN}")


class Tables:
    about_references = (
        "The references are MaskablePPO, as reference-ppo, and jiumoku train, as reference-train."
    )

    def __init__(self, standings: Standings) -> None:
        self._standings, self._scored = standings, standings.scored
        self.tasks = standings.tasks
        self.columns = [*self.tasks, "IQM"]
        self.scores = {
            method: self._row(method, entries)
            for method, entries in self._scored.items()
            if entries.keys() & set(self.tasks)
        }
        self.improvements = [
            (method, over, ", ".join(tasks), Cell.of(chance, self._entries([method, over], tasks)))
            for method, over, tasks, chance in standings.improvements
        ]
        # The references first, so that they have the same colours in every paper.
        self.key = {
            method: _signs_of(own)
            for method, entries in (standings.references | standings.entries).items()
            if (own := [entries[task] for task in self.tasks if task in entries])
        }
        used = "".join(self.key.values())
        self.signs = {sign: text for sign, text in _SIGNS.items() if sign in used}

    @property
    def caption(self) -> str:
        scales = (
            f"level-{task.level} on {task.name} (version {task.version}, {task.budget:,} steps)"
            for task in map(TASKS.__getitem__, self.tasks)
        )
        return (
            f"A score is a final rating, where random play is 0, and 1 is {listed(scales)}. Each "
            "task has the mean of the seeds with Student's 95% interval, or one seed with its "
            "rating's. IQM is the interquartile mean of equally many runs from each task, with a "
            "95% stratified bootstrap interval."
        )

    def notes(self) -> Iterator[tuple[str, str]]:
        """For each method and task, what it trained in and what marks it."""
        for method, entries in self._standings.entries.items():
            for task, entry in ((task, entries[task]) for task in self.tasks if task in entries):
                parts = [f"trained with {environment}" for environment in entry.environments]
                parts += [f"{remark.text} ({remark.sign})" for remark in entry.remarks]
                if parts:
                    yield f"{method} on {task}", f"{'; '.join(parts)}."

    def skills(self, task: str) -> tuple[list[str], dict[str, list[str]]]:
        """The columns, and each method's share of the puzzles."""
        found = {name: own[task].skills for name, own in self._scored.items() if task in own}
        names = list(dict.fromkeys(name for skills in found.values() for name in skills))
        counts = {method: [own.get(n, (0, 0)) for n in names] for method, own in found.items()}
        return names, {
            method: [f"{solved / tried:.0%}" if tried else UNKNOWN for solved, tried in row]
            for method, row in counts.items()
        }

    def text(self) -> str:
        rows = [[method, *map(str, row)] for method, row in self.scores.items()]
        paragraphs = [lined_up(["Method", *self.columns], rows), [self.caption]]
        paragraphs = paragraphs if rows else [["No run has finished, so there is no score."]]
        if rows := [[f"{a} beats {b}", str(cell)] for a, b, _, cell in self.improvements]:
            paragraphs.append(lined_up(["In one run", "Probability"], rows))
        for task in self.tasks:
            names, shares = self.skills(task)
            if rows := [[method, *row] for method, row in shares.items()]:
                paragraphs.append(lined_up([f"Puzzles of {task}", *names], rows))
        paragraphs.append([f"{name}: {note}" for name, note in self.notes()])
        paragraphs.append([self.about_references])
        texts = ("\n".join(map(printable, lines)) for lines in paragraphs if lines)
        return "\n\n".join(texts).translate(TO_ASCII)

    def latex(self) -> str:
        """A float that needs no package."""
        key = "".join(f" $^{{{sign}}}$\\,{text.capitalize()}." for sign, text in self.signs.items())
        lines = [" & ".join(["Method", *self.columns]) + r" \\ \hline"]
        for method, row in self.scores.items():
            figures = (_escaped(c.figure) + f"$^{{{c.signs}}}$" * bool(c.signs) for c in row)
            intervals = (f"{{\\scriptsize {_escaped(cell.interval)}}}" for cell in row)
            lines.append(" & ".join([rf"\raggedright {_escaped(method)}", *figures]) + r" \\[-3pt]")
            lines.append(" & ".join(["", *intervals]) + r" \\[2pt]")
        names = rf"p{{{0.95 - 0.14 * len(self.columns):.2f}\linewidth}}"
        head = [
            r"\begin{table}",
            r"\centering\small\setlength{\tabcolsep}{4pt}\renewcommand{\arraystretch}{1.15}",
            rf"\caption{{The jiumoku benchmark. {_escaped(self.caption)}{key}}}",
            r"\label{tab:jiumoku}\smallskip",
            rf"\begin{{tabular}}{{@{{}}{names}{'c' * len(self.columns)}@{{}}}} \hline",
        ]
        return "\n".join([*head, *lines, r"\hline", r"\end{tabular}", r"\end{table}", ""])

    def records(self) -> list[dict[str, Any]]:
        """A row for every record of every run."""
        runs = list(self._standings.runs())
        skills = dict.fromkeys(n for _, run in runs for each in run.records for n in each.skills)
        rows = []
        for method, run in runs:
            about: dict[str, Any] = {"method": method, "task": run.task}
            about, final = about | {"version": run.task_version, "budget": run.budget}, run.final
            for record in run.records:
                row = about | {"seed": run.seed, "final": record is final} | asdict(record)
                del row["skills"]
                shares = {name: solved / n for name, (solved, n) in record.skills.items() if n}
                rows.append(row | {f"skill_{name}": shares.get(name) for name in skills})
        return rows

    def _row(self, method: str, entries: dict[str, Entry]) -> list[Cell]:
        row = [Cell.of(own.score, [own]) if (own := entries.get(t)) else Cell() for t in self.tasks]
        overall = self._standings.overall.get(method)
        return [*row, Cell.of(overall, self._entries([method], self.tasks)) if overall else Cell()]

    def _entries(self, methods: list[str], tasks: list[str]) -> list[Entry]:
        return [self._scored[method][task] for method in methods for task in tasks]


def _signs_of(entries: Iterable[Entry]) -> str:
    signs = {remark.sign for entry in entries for remark in entry.remarks}
    return "".join(sign for sign in _SIGNS if sign in signs)


def _escaped(text: str) -> str:
    """Plain LaTeX stops at a character that it has no font for, so such a one gives its number."""
    parts = []
    for char in unicodedata.normalize("NFC", text):
        letter, accent = (parted := unicodedata.normalize("NFD", char))[0], parted[1:]
        if char.isascii() or char in _IN_LATEX:
            parts.append(_IN_LATEX.get(char, char))
        elif letter.isascii() and letter.isalpha() and accent in _ACCENTS:
            parts.append(f"\\{_ACCENTS[accent]}{{{letter}}}")
        else:
            parts.append(f"[U+{ord(char):04X}]")
    return "".join(parts)
