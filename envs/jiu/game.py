"""The Jiu board object."""

from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from jiumoku.envs.compiled.structs import Array
from jiumoku.envs.core.board import COLUMN_MASK, EMPTY, NO_CELL, ROW_SHIFT, empty_board
from jiumoku.envs.core.game import Game, Traits
from jiumoku.envs.core.outcomes import DOUBLE_DALIAN, FORMATION, SURVIVED, Outcome
from jiumoku.envs.core.turns import Match, Turn
from jiumoku.envs.core.verbs import Verbs
from jiumoku.envs.drawing.scene import Scene
from jiumoku.envs.jiu import notation, rules
from jiumoku.envs.jiu.matching import describe, list_shapes
from jiumoku.envs.jiu.position import (
    BLACK,
    CHAIN,
    COUNT_PLANES,
    FULL_SIZE,
    MAX_JIU_SIDE,
    MOVE,
    PHASES,
    PLACE,
    PLANES,
    QUIET_RESULTS,
    REMOVE,
    SELECT,
    SINGLE_JUMP_BANS,
    VICTORIES,
    WHITE,
    Position,
    turn_key,
    write_view,
)
from jiumoku.envs.jiu.shapes import DEFAULT_FORMATIONS, chosen_formations, shape_set
from jiumoku.envs.jiu.victories import winners_dalian
from jiumoku.envs.support.checks import (
    Size,
    as_integer,
    board_size,
    flag,
    one_of,
    row_and_column,
    whole_number,
)

MAX_QUIET_LIMIT = 1_000_000


class Jiu(Game):
    """Tibetan Jiu chess. White is seat 0, and one battle turn is several actions by one seat.

    Args:
        size: an even number from 6 to 18, or (rows, columns).
        single_jump_ban: who may not stop after one jump once a side can fly: "stronger" (a side
            that cannot fly when its opponent can), "both" or "none".
        quiet_limit: this many battle turns in a row without a capture end the game.
        quiet_result: that ending is a "draw", or is won on the "count" of stones.
        victory: "capture", or a further way to win: "double_dalian", "formation" or
            "traditional", under which a side can lose by its own capture. A diagram is judged
            as if after a turn that cut nobody down to flying.
        formations: those that win: names, or a text such as "banner+knot". The default is
            "auspicious", the eight auspicious ones, and under "traditional" "lhasa" as well.
        line_captures: a move removes two more stones for each full row or column that it ends in.
    """

    planes = PLANES
    colours = ("white", "black")
    struct = Position
    verbs = Verbs(rules.play, write_view, rules.stone_lead, turn_key, rules.may_win_at_once)
    traits = Traits(
        has_layout=True,
        has_captures=True,
        extra_actions=1,  # stop a chain
        count_planes=COUNT_PLANES,
        rules_off=(("victory", "capture"), ("line_captures", False)),
        opening_stones=8,
        record_suffix=".txt",
        late_rules=("single_jump_ban", "quiet_limit", "quiet_result"),
    )

    def __init__(
        self,
        size: Size = FULL_SIZE,
        *,
        single_jump_ban: str = "stronger",
        quiet_limit: int = 100,
        quiet_result: str = "draw",
        victory: str = "capture",
        formations: str | Collection[str] | None = None,
        line_captures: bool = False,
    ) -> None:
        rows, columns = board_size(size, 6, MAX_JIU_SIDE)
        if rows % 2 or columns % 2:
            raise ValueError(f"size must be even, so that there is a central cell, not {size!r}")
        options = {
            "single_jump_ban": one_of("single_jump_ban", single_jump_ban, SINGLE_JUMP_BANS),
            "quiet_limit": whole_number("quiet_limit", quiet_limit, 1, MAX_QUIET_LIMIT),
            "quiet_result": one_of("quiet_result", quiet_result, QUIET_RESULTS),
            "victory": one_of("victory", victory, VICTORIES),
        }
        if victory in DEFAULT_FORMATIONS:
            named = DEFAULT_FORMATIONS[victory] if formations is None else formations
            options["formations"] = chosen_formations(named, (rows, columns))
        elif formations is not None:
            raise ValueError(
                f"formations needs victory='formation' or 'traditional', not {victory!r}"
            )
        options["line_captures"] = flag("line_captures", line_captures)
        self._create((rows, columns), options)
        self._set_up(empty_board(self.size))

    @property
    def phase(self) -> str:
        """What the next action does, which is "place", "select", "move", "chain" or "remove"."""
        return PHASES[self._field("phase")]

    @property
    def removals_owed(self) -> int:
        """The enemy stones that the mover must still remove in this turn."""
        return self._field("owed")

    def flies(self, seat: int) -> bool:
        """Whether `seat` may move to any empty point, as judged at the start of this turn."""
        return bool(self._structs["flies"][0, whole_number("seat", seat, 0, 1)])

    def stone_counts(self) -> tuple[int, int]:
        """The stones on the board, by seat: (White, Black)."""
        white, black = self._structs["counts"][0].tolist()
        return white, black

    def shapes(self) -> list[Match]:
        """Every named shape on the board, as (name, seat, points, gaps), White's first."""
        return list_shapes(self._structs)

    def _write_turn(self, turn: Turn) -> str:
        return notation.write_turn(turn, self.size)

    def is_mid_turn(self) -> bool:
        return self._field("phase") > SELECT

    def _is_tied_to_diagonal(self) -> bool:
        return self.phase == "place"

    def _max_actions(self) -> int:
        points = self.size[0] * self.size[1]
        # Each count of stones at which both sides can live lasts for at most `quiet_limit` turns.
        turns: int = (points - 2 * rules.FEWEST_STONES + 1) * self._options["quiet_limit"]
        # The layout; then two actions a turn, and at most one more for each stone taken.
        return points + 2 * turns + points

    def _compile_own_kernels(self) -> None:
        self.shapes()
        describe(0, WHITE, self.size[1])
        winners_dalian(Jiu()._structs)

    def _set_up(self, contents: Array) -> None:
        position, options = self._structs, self._options
        position["single_jump_ban"] = SINGLE_JUMP_BANS.index(options["single_jump_ban"])
        position["quiet_result"] = QUIET_RESULTS.index(options["quiet_result"])
        position["quiet_limit"] = options["quiet_limit"]
        position["victory"] = VICTORIES.index(options["victory"])
        position["formations"] = shape_set(options.get("formations", ()))
        position["line_captures"] = options["line_captures"]
        rules.set_up(position, contents, self._origin is None)

    def _turns_backwards(self) -> Iterator[Turn]:
        """The turns played, latest first, the unfinished one included."""
        turn, after = Turn(), self._structs[0]
        for action, state in reversed(self._history):
            before = np.frombuffer(state, Position.dtype)[0]
            phase = before["phase"]
            if phase == REMOVE:
                turn.removed.insert(0, action)
            elif phase <= SELECT:
                turn.path.insert(0, action)
                yield turn
                turn = Turn()
            elif after["counts"].sum() < before["counts"].sum():
                turn.jumped.insert(0, action)
                turn.path.insert(0, 2 * action - self._point_of(int(before["selected"])))
            elif phase == MOVE:
                turn.path.insert(0, action)
            after = before

    def _push_notation(self, text: str) -> None:
        turn = notation.read_turn(text, self.size)
        phase = self._field("phase")
        if self.is_mid_turn():
            raise ValueError("a turn is under way: finish it with push, or undo it with pop")
        if phase == PLACE:
            if turn != Turn(turn.path[:1]):
                raise ValueError("a layout turn is a single point")
            self._push_point(turn.path[0])
            return
        if len(turn.path) < 2:
            raise ValueError("a battle turn needs the stone's point and where it goes")
        self._push_point(turn.path[0])
        if turn.jumped or len(turn.path) > 2:
            self._push_chain(turn)
        elif self._contents().flat[turn.path[1]] != EMPTY:
            raise ValueError(f"{self.point_name(turn.path[1])} is occupied")
        else:
            self._push_point(turn.path[1])
        owed = self.removals_owed
        if turn.removed and self._field("reason") == FORMATION and self._wins_by_building():
            raise ValueError(f"the {self._winning_shapes()[0].name} wins at once, with no removal")
        if len(turn.removed) != owed:
            raise ValueError(f"the move earns {_removals(owed)}, but FC lists {len(turn.removed)}")
        for point in turn.removed:
            self._push_point(point)

    def _push_chain(self, turn: Turn) -> None:
        """Jump along a path with the stone that is selected, and stop."""
        jumped = []
        for start, end in pairwise(turn.path):
            hop = f"{self.point_name(start)} to {self.point_name(end)}"
            if sorted(np.abs(self._offset(start, end))) != [0, 2]:
                raise ValueError(f"{hop} is not a jump, which goes two points along a line")
            jumped.append((start + end) // 2)
            contents = self._contents()
            if self._field("phase") not in (MOVE, CHAIN) or contents.flat[jumped[-1]] == EMPTY:
                raise ValueError(f"{hop} needs an enemy stone to jump and an empty point behind it")
            self._push_point(jumped[-1])
        if turn.jumped and sorted(turn.jumped) != sorted(jumped):
            raise ValueError(f"TC must list {notation.write_points(jumped, self.size)}")
        if self._field("phase") == CHAIN:
            self._push_point(self.action_count - 1)

    def _why_illegal(self, action: int) -> str:
        phase = self._field("phase")
        if action == self.action_count - 1:
            if phase == CHAIN:
                return "a single jump is banned here, so the chain must go on"
            return "there is no chain to stop"
        point, content = self.point_name(action), self._contents().flat[action]
        if phase == PLACE:
            if content != EMPTY:
                return f"{point} is occupied"
            first, second = map(self.point_name, self._centre_points())
            return f"the first two stones go on {first} and {second}"
        if phase == SELECT:
            if content == self.to_play:
                return f"the stone on {point} has no legal move"
            return f"{point} is not one of {self.colour_name(self.to_play)}'s stones"
        if phase == REMOVE:
            return f"{point} is not one of {self.colour_name(1 - self.to_play)}'s stones"
        return self._why_not_move(action, content)

    def _why_not_move(self, action: int, content: int) -> str:
        selected = self._point_of(self._field("selected"))
        point, stone = self.point_name(action), self.point_name(selected)
        if content == self.to_play:
            return f"{point} holds {self.colour_name(self.to_play)}'s own stone"
        if content == EMPTY:
            if self._field("phase") == CHAIN:
                return "a chain can only jump again or stop"
            return f"{point} is not one step from {stone}, and a jump must name the stone it takes"
        offset = self._offset(selected, action)
        if np.abs(offset).sum() != 1:
            return f"{point} is not next to {stone}"
        landing = divmod(action, self.size[1]) + offset
        on_board = (landing >= 0).all() and (landing < self.size).all()
        if on_board and self._contents()[tuple(landing)] == EMPTY:
            return f"a single jump is banned here, and none would follow the one over {point}"
        return f"there is no empty point behind {point}"

    def _task(self) -> str:
        return {
            PLACE: "place",
            SELECT: "move",
            MOVE: "move the selected stone",
            CHAIN: "jump again" + (" or stop" if self.action_mask()[-1] else ""),
            REMOVE: f"make {_removals(self.removals_owed)}",
        }[self._field("phase")]

    def scene(self) -> Scene:
        last = next(self._turns_backwards(), Turn())
        selected = self._field("selected")
        counts = self.stone_counts()
        row_labels, column_labels = notation.labels(self.size)
        contents = self._contents()
        # The layout's last stone is never a centre stone, so a path always ends on a stone.
        victim = 1 - int(contents.flat[last.path[-1]]) if last.path else WHITE
        return Scene(
            rows=self.diagram().split(),
            row_labels=row_labels,
            column_labels=column_labels,
            status=self.status(),
            detail=", ".join(
                f"{self.colour_name(seat)} {counts[seat]}{' flying' * self.flies(seat)}"
                for seat in (BLACK, WHITE)
            ),
            centre_diagonal=self._centre_points(),
            path=last.path,
            selected=None if selected == NO_CELL else self._point_of(selected),
            captured=last.jumped + last.removed,
            captured_symbol=self._symbols()[victim],
            winning_stones=[point for shape in self._winning_shapes() for point in shape.points],
        )

    def status(self, forfeit: Outcome | None = None) -> str:
        status = super().status(forfeit)
        if self._field("reason") == FORMATION:
            return f"{status}, the {self._winning_shapes()[0].name}"
        if self._field("reason") == SURVIVED:
            return f"{status} with a gate, cut to {self.stone_counts()[self.to_play]} stones"
        return status

    def _winning_shapes(self) -> list[Match]:
        """The two dalian or the formation that ended the game, if any did."""
        winner, reason = self._field("winner"), self._field("reason")
        if reason == DOUBLE_DALIAN:
            placements = winners_dalian(self._structs)
            return [describe(placement, winner, self.size[1]) for placement in placements]
        if reason != FORMATION:
            return []
        last = next(self._turns_backwards(), Turn())  # unknown in a batch's game
        moved = set(last.path[-1:] if self._wins_by_building() else ())
        built = list_shapes(self._structs, self._options["formations"])
        return [shape for shape in built if shape.seat == winner and moved <= {*shape.points}][:1]

    def _wins_by_building(self) -> bool:
        """Whether a formation wins as its last stone arrives, and not when the turn is complete."""
        return bool(self._options["victory"] == "formation")

    def _centre_points(self) -> tuple[int, ...]:
        """Where the first two stones go."""
        return tuple(Jiu(self.size).legal_actions())

    def point_name(self, point: int) -> str:
        is_stop = as_integer(point) == self.action_count - 1
        return "stop" if is_stop else notation.write_point(point, self.size)

    def _point_of(self, cell: int) -> int:
        return (cell >> ROW_SHIFT) * self.size[1] + (cell & COLUMN_MASK)

    def _offset(self, start: int, end: int) -> Array:
        """(down, across) from one point to another."""
        return np.subtract(row_and_column(end, self.size), row_and_column(start, self.size))


def _removals(count: int) -> str:
    return f"{count} removal{'s' * (count != 1)}"
