"""Jiu, as a language model is told it and as it words a turn."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count, pairwise

from jiumoku.envs.core.game import after
from jiumoku.envs.core.turns import Turn
from jiumoku.envs.jiu import notation
from jiumoku.envs.jiu.game import Jiu
from jiumoku.envs.jiu.hand import JiuHand
from jiumoku.envs.jiu.movement import LINE_REMOVALS
from jiumoku.envs.jiu.rules import FEWEST_STONES
from jiumoku.envs.jiu.shapes import SHAPES
from jiumoku.envs.text.briefing import POINT, Briefing

MAX_LISTED = 200
# Chains multiply. This is above the steps and flights of any board, which are looked at first.
_MAX_LOOKED_AT = 10_000

_BANS = {
    "stronger": " A side that cannot fly while its opponent can may not stop after just one jump.",
    "both": " Once either side can fly, neither may stop after just one jump.",
    "none": "",
}
_VICTORIES = {
    "capture": "",
    "double_dalian": (
        " A side also wins if, after its turn, it has two dalian that share no stone and the "
        "opponent has no move that closes a square. The dalian are"
    ),
    "formation": (
        " A side also wins, at once and with no removal, when its moved stone completes a "
        "formation. The game is drawn when neither side has the stones for one. The formations are"
    ),
    "traditional": (
        " A side also wins if, after its turn, it has a formation and more stones than the "
        "opponent, who could not fly before that turn and has no gate: a step or chain of jumps "
        "that closes a square. But a side that is cut down to flying wins if it has a gate and the "
        "opponent has no formation. These two endings come before the others. The formations are"
    ),
}

# The words that may join the points of a turn. The last of these in a link says what follows it.
_ROLES = {
    "path": r"to|onto|→|land(?:s|ing)?|then|mov(?:es?|ing)|go(?:es)?|steps?|fl(?:y|ies)",
    "jumped": r"tc|over|jumped",
    "removed": r"fc|remov(?:e[sd]?|ing|als?)",
    "taken": r"captur(?:e[sd]?|ing)|tak(?:es?|ing)",
}
_ROLE = "|".join(rf"(?<![a-z])(?P<{role}>{words})(?![a-z])" for role, words in _ROLES.items())
_IDLE = (
    r"and|i|on|at|again|finally|jump(?:s|ing)?|the|your|enemy|empty|point|none"
    r"|(?:black |white )?(?:stones?|pieces?)"
)
_SQUARE = r"(?:which |to )?(?:clos|complet|form|mak)(?:es?|s|ing)? (?:a|the|my) square"
_GOING_ON = (
    r"\b(?:keeps? (?:going|jumping)|continu|again\b|on(?:ward| to)|further|all the way|twice"
    r"|double|(?:another|second|next) (?:jump|stone))|^ ?(?:\.\.|…)"
)
_LINK = (
    rf"(?:[ ,:()→—-]|\b(?:{_SQUARE}|{'|'.join(_ROLES.values())}|{_IDLE})\b"
    rf"|[.;\n](?= ?(?:then )?(?:i )?(?:{_ROLES['removed']}|tc|jumped|captured)\b)){{1,40}}+"
)
_REMOVAL = rf"\b(?:{_ROLES['removed']}|tak(?:es?|ing))\b[^.\n0-9]{{1,40}}({POINT})"


class JiuBriefing(Briefing):
    game: Jiu

    def rules(self) -> str:
        game, options = self.game, self.game.options
        first, second = map(game.point_name, game._centre_points())
        line = f", and {LINE_REMOVALS} more for a whole row or column of its own that it completes"
        quiet = {"draw": "drawn", "count": "won by the side with more stones, or else drawn"}
        return (
            f"{super().rules()} In the layout, White and Black take turns to put a stone on an "
            f"empty point, the first two on {first} and {second}, until the board is full; nothing "
            "is captured. Those two stones then come off, and Black starts the battle. A battle "
            "turn moves one stone, never diagonally: by a step to the next point if it is empty, "
            "or by a chain of jumps. A jump passes over an adjacent enemy stone to the empty point "
            "behind it, and captures that stone. Jumping is optional, and a chain may turn or stop "
            "early. For each 2 x 2 square of its own that the stone closes where it stops, the "
            f"mover must remove any one enemy stone{line * options['line_captures']}. A side that "
            f"starts its turn with {max(game.size)} stones or fewer may also fly a stone to any "
            f"empty point.{_BANS[options['single_jump_ban']]} A side loses if it has fewer than "
            f"{FEWEST_STONES} stones in the battle, or no move. When the battle turns in a row "
            f"without a capture reach {options['quiet_limit']}, the game is "
            f"{quiet[options['quiet_result']]}.{_VICTORIES[options['victory']]}{self._shapes()}"
        )

    def _shapes(self) -> str:
        options = self.game.options
        names, gaps = options.get("formations", ()), "each . must be empty"
        if options["victory"] == "double_dalian":
            names = [shape.name for shape in SHAPES if shape.name.endswith("dalian")]
            gaps = "the . that would close a square must be empty"
        drawn = [
            f"{shape.name.replace('_', ' ')} {' or '.join(shape.patterns)}"
            for shape in SHAPES
            if shape.name in names
        ]
        key = f"these, turned or mirrored, where X is an own stone, / starts a row and {gaps}"
        return f" {key}: {' ; '.join(drawn)}" * bool(drawn)

    def notation(self) -> str:
        points = (
            "X is Black, O is White and . is empty. The last stone to arrive is in brackets, and * "
            "is a point that a capture has just emptied. A point is a row letter and a column "
            "number, where A1 is the top left."
        )
        if self.game.phase == "place":
            return f"{points} This is the layout, so a move is one point."
        return (
            f"{points} This is the battle, so a move is a whole turn: the stone's point and each "
            "point that it lands on, then after TC the stones that it jumps, and after FC any that "
            "it removes. So C3,C4 is a step or a flight, C3,C4 FC-A1 also removes A1, and "
            "C3,C5,E5 TC-C4,D5 is two jumps."
        )

    def unseen(self) -> list[str]:
        quiet = int(self.game._structs["quiet"][0])
        return [f"Battle turns in a row without a capture so far: {quiet}."] * (quiet > 0)

    def legal_turns(self) -> tuple[list[str], str]:
        game = self.game
        if game.phase == "place":
            return super().legal_turns()
        turns, is_whole = self._moves()
        notes = []
        if len(turns) > MAX_LISTED and game.flies(game.to_play):
            turns = [turn for turn in turns if _captures(turn) or self._span(turn) == [0, 1]]
            notes.append("Any of your stones may also fly to any empty point.")
        turns.sort(key=_captures, reverse=True)
        if len(turns) > MAX_LISTED or not is_whole:
            notes.append("There are too many to list, so those are each stone's largest captures.")
            counters: dict[int, Iterator[int]] = defaultdict(count)
            ranks = [next(counters[turn.path[0]]) for turn in turns]  # among that stone's turns
            kept = sorted(range(len(turns)), key=ranks.__getitem__)[:MAX_LISTED]
            turns = [turns[index] for index in sorted(kept)]
        if any(turn.removed for turn in turns):
            notes.append("After FC you may name any other enemy stones in place of those.")
        return list(map(game._write_turn, turns)), " ".join(notes)

    def _moves(self) -> tuple[list[Turn], bool]:
        """Shortest first, each with one choice of removals; and whether they are all there."""
        turns, pending, looked_at = [], deque([self.game]), 0
        while pending and looked_at < _MAX_LOOKED_AT:
            game = pending.popleft().copy()
            for action in game.legal_actions()[: 1 if game.phase == "remove" else None]:
                length, looked_at = len(game._history), looked_at + 1
                game.push(action)
                while game.phase == "remove":
                    game.push(game.legal_actions()[0])
                if game.is_mid_turn():
                    pending.append(game.copy())
                else:
                    turns.append(next(game._turns_backwards()))
                while len(game._history) > length:
                    game.pop()
        return turns, not pending

    def _span(self, turn: Turn) -> list[int]:
        """How far its first hop goes, across and along."""
        first, second = (divmod(point, self.game.size[1]) for point in turn.path[:2])
        return sorted(abs(start - end) for start, end in zip(first, second, strict=True))

    def pattern(self) -> str:
        turn = rf"{POINT}(?:{_LINK}{POINT})*+(?:,? [tf]c[ :-]{{1,3}}none)*+"
        return POINT if self.game.phase == "place" else turn

    def play(self, words: str, reply: str) -> None:
        game = self.game
        if game.phase == "place":
            game._push_notation(words)
            return
        turn, length = self._turn_in(words), len(game._history)
        if len(turn.path) < 2:
            raise ValueError("a battle turn needs the stone's point and where it goes")
        text, start = game._write_turn(turn), game.copy()
        JiuHand(game).play_text(text)
        if owed := game.removals_owed:
            raise ValueError(f"{text} leaves {owed} to remove: name each enemy stone after FC")
        actions, later = game.history[length:], reply.rpartition(words)[2]
        if (stop := game.action_count - 1) in actions:
            jumps = JiuHand(after(start, actions[: actions.index(stop)])).jumps()
            onward = {game.point_name(point).lower() for point in (*jumps, *jumps.values())}
            breaks_off = re.fullmatch(f"{_LINK}[a-z]?", later.rstrip(" )"))
            if breaks_off or onward & set(re.findall(POINT, later)) or re.search(_GOING_ON, later):
                raise ValueError(f"it does not say whether the chain stops after {text}")
        if turn.removed and set(re.findall(_REMOVAL, later)) - set(re.findall(POINT, words)):
            raise ValueError("it does not settle on the stones to remove")
        over = JiuHand(after(start, actions[:1])).jumps().get(turn.path[1])
        if over not in (None, actions[1]) and re.search(r"\b(?:jump|hop|leap|captur|tak)", reply):
            raise ValueError(
                f"{text} is a flight, but the reply speaks of a jump or a capture: add "
                f"TC-{game.point_name(over)} to jump, or give the flight alone"
            )

    def _turn_in(self, words: str) -> Turn:
        turn, taken, role, size = Turn(), list[int](), "path", self.game.size
        lists = {"path": turn.path, "jumped": turn.jumped, "removed": turn.removed, "taken": taken}
        parts = re.split(f"({POINT})", words)
        for link, name in zip(parts[::2], parts[1::2], strict=False):
            said = [str(word.lastgroup) for word in re.finditer(_ROLE, re.sub(_SQUARE, "", link))]
            if not said and role == "path" and "and" in link:
                raise ValueError("it does not say how its points make one turn")
            role = said[-1] if said else role
            for point in notation.read_turn(name, size).path:
                if role != "path" or turn.path[-1:] != [point]:
                    lists[role].append(point)
        hops = (hop for hop in pairwise(turn.path) if self._span(Turn(list(hop))) == [0, 2])
        passed = {sum(hop) // 2 for hop in hops}
        for point in taken:
            if point not in turn.jumped + turn.removed:
                (turn.jumped if point in passed else turn.removed).append(point)
        return turn


def _captures(turn: Turn) -> int:
    return len(turn.jumped) + len(turn.removed)
