"""How a person plays Jiu.

An action names the stone to jump, but people name where they land, and change their minds.
"""

import re
import unicodedata

from jiumoku.envs.core.board import EMPTY
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.kinds import Advice, Hand
from jiumoku.envs.core.turns import Turn
from jiumoku.envs.drawing.scene import Guides
from jiumoku.envs.jiu import notation
from jiumoku.envs.jiu.game import Jiu


class JiuHand(Hand):
    help = """\
A point is its row letter and column number. In the layout, type one. In the battle:
  C3,C4        a step or a flight
  C3,C5,E5     jumps, by the points landed on
  C3,C5 TC-C4  a single jump, where C3,C5 alone would be a flight
  C3,C4 FC-A1  a move and its removals; leave FC out to be asked for them
  C3           a turn one point at a time; "stop" ends a chain
X is Black and O is White. (X) moved last, [X] is in hand and * was just taken."""
    game: Jiu

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.stop_action = game.action_count - 1

    def choose_point(self, point: int) -> None:
        game = self.game
        if game.phase not in ("move", "chain"):
            game._push_point(point)
            return
        stone = self._path_so_far()[-1]
        if game.phase == "move" and game._contents().flat[point] == game.to_play:
            game.pop()
            if point != stone:
                game._push_point(point)
        elif point == stone:
            self.stop()
        elif game.action_mask()[point]:  # before the landing points, which a flying side flies to
            game.push(point)
        elif point in self.jumps():
            game.push(self.jumps()[point])
        elif game.phase == "move" and game._contents().flat[point] == EMPTY:
            start, end = game.point_name(stone), game.point_name(point)
            raise ValueError(f"the stone on {start} cannot reach {end}")
        else:
            game._push_point(point)  # for the rules' own reason

    def play_text(self, text: str) -> None:
        game = self.game
        if game.phase == "place":
            game.push_turn(text)
            return
        if game.phase == "remove":
            text = re.sub(r"(?i)^\s*FC", "", unicodedata.normalize("NFKC", text))
        turn = notation.read_turn(text, game.size)
        if turn == Turn(turn.path[:1]):
            self.choose_point(turn.path[0])
            return
        if self._starts_afresh(turn):
            game._undo_unfinished_turn()
            game._push_point(turn.path[0])
        if game.phase == "remove":
            self._remove(turn.path + turn.removed)
            return
        stone = self._path_so_far()[-1]
        if turn.path[0] != stone:
            turn.path.insert(0, stone)
        self._move(turn)
        self._remove(turn.removed)

    def legal_moves(self) -> list[str]:
        if self.game.phase in ("place", "remove"):
            return super().legal_moves()
        if self.game.phase != "select":
            return [self._destinations()]
        lines, trial = [], self.game.copy()
        for stone in self.game.legal_actions():
            trial.push(stone)
            lines.append(f"{trial.point_name(stone)} to {JiuHand(trial)._destinations()}")
            trial.pop()
        return lines

    def guides(self) -> Guides:
        game, legal = self.game, self._legal_points()
        if game.phase == "place":
            return Guides(dots=legal if len(game.history) < 2 else ())
        if game.phase == "select":
            return Guides(dots=legal)
        if game.phase == "remove":
            return Guides(targets=legal)
        jumps = self.jumps()
        return Guides(
            dots={*legal, *jumps} - {*jumps.values()},
            targets=list(jumps.values()),
            held=game.scene().selected,
        )

    def advice(self) -> Advice:
        game = self.game
        match game.phase:
            case "place":
                return super().advice()
            case "select":
                return Advice("Your move", "Your move", "Click a stone that has a blue dot.")
            case "move" if game.flies(game.to_play):
                detail = "Click any empty point to fly, or a ringed stone to jump."
                return Advice("Move it to", "Your move", detail)
            case "move":
                detail = "Click a blue dot, or another of your stones."
                return Advice("Move it to", "Your move", detail)
            case "chain" if self.stop_action in game.legal_actions():
                detail = "Click a blue dot, or your stone to stop here."
                return Advice("Jump on to", "Jump again?", detail)
            case "chain":
                detail = "A single jump is banned here. Click a blue dot."
                return Advice("Jump on to", "Jump again", detail)
        heading = f"Remove {game.removals_owed} stone{'s' * (game.removals_owed != 1)}"
        deed = "closed a square" + " or filled a line" * game.options["line_captures"]
        return Advice("Remove", heading, f"You {deed}. Click an enemy stone to take it.", True)

    def _legal_points(self) -> list[int]:
        return [action for action in self.game.legal_actions() if action != self.stop_action]

    def _path_so_far(self) -> list[int]:
        return next(self.game._turns_backwards()).path

    def jumps(self) -> dict[int, int]:
        """For the stone in hand, each landing point and the enemy stone jumped to reach it."""
        stone, contents = self._path_so_far()[-1], self.game._contents().ravel()
        return {2 * over - stone: over for over in self._legal_points() if contents[over] != EMPTY}

    def _destinations(self) -> str:
        game, jumps, name = self.game, self.jumps(), self.game.point_name
        if game.phase == "chain":
            others = ["stop"] if self.stop_action in game.legal_actions() else []
        elif game.flies(game.to_play):
            others = ["any empty point"]
        else:
            others = [name(point) for point in self._legal_points() if point not in jumps.values()]
        captures = [f"{name(end)} (over {name(over)})" for end, over in jumps.items()]
        return ", ".join(captures + others)

    def _starts_afresh(self, turn: Turn) -> bool:
        """Whether the text is a turn from its start, as a hint is, rather than the rest of one."""
        if self.game.phase == "select":
            return True
        if self.game.phase == "move":
            return bool(self.game._contents().flat[turn.path[0]] == self.game.to_play)
        path = self._path_so_far()
        return turn.path[: len(path)] == path

    def _move(self, turn: Turn) -> None:
        if len(turn.path) < 2:
            raise ValueError("a battle turn needs the stone's point and where it goes")
        game, end = self.game, turn.path[-1]
        if len(turn.path) > 2 or turn.jumped or game.phase == "chain":
            game._push_chain(turn)
        elif game._contents().flat[end] != EMPTY:
            name = game.point_name(end)
            raise ValueError(f"{name} is occupied: a path names where the stone lands")
        elif game.action_mask()[end] or sorted(abs(game._offset(*turn.path))) != [0, 2]:
            self.choose_point(end)
        else:
            game._push_chain(turn)

    def _remove(self, points: list[int]) -> None:
        owed = self.game.removals_owed
        if len(points) > owed:
            raise ValueError(f"too many removals: {len(points)} named, but {owed} owed")
        for point in points:
            self.game._push_point(point)
