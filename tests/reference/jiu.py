"""Jiu's rules, as plainly as they can be put. Shares nothing with the kernels.

It lists every whole move at the start of a turn; an action is legal if it continues one of them.
"""

import math
from collections import namedtuple
from functools import cache
from itertools import combinations

DIRECTIONS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
STOP = "stop"
Facts = namedtuple("Facts", "stands has_more was_above is_above has_gate")
FORMATIONS = {
    "goldfish": [".XXXX/.XX.X/X.XX./XXXX."],
    "banner": ["XX.X./XXXX./.XX../XX.XX/...XX"],
    "conch": ["..X../XX.XX/XX.XX/.X.X./XX.XX/..X.."],
    "vase": [".X.XX/.XXXX/.X.X./XXXXX/XX..."],
    "parasol": ["XX.XX/XXXX./.XX../XX.X./X...."],
    "lotus": [".XXX./XX.XX/X.X.X/XX.XX/.XXX."],
    "knot": ["XX.XX/XXXXX/.X.X./XXXXX/XX.XX"],
    "wheel": [".XXXX./XX..XX/X.XX.X/X.XX.X/XX..XX/.XXXX."],
    "lhasa": ["XXXX/X.XX/XX.X/XXXX", "XXXX/X.XX/XXX./XXXX"],
}


def squares_holding(stones, point):
    r, c = point
    corners = [(r + down, c + across) for down in (-1, 0) for across in (-1, 0)]
    squares = [{(y, x), (y + 1, x), (y, x + 1), (y + 1, x + 1)} for y, x in corners]
    return [square for square in squares if square <= stones]


@cache
def orientations(pattern):
    """Each distinct rotation and reflection, as its rows."""
    rows, found = tuple(pattern.split("/")), set()
    for _ in range(4):
        rows = tuple(map("".join, zip(*rows[::-1], strict=True)))
        found |= {rows, rows[::-1]}
    return sorted(found)


def marked(rows, mark, top=0, left=0):
    spots = ((r, c) for r, row in enumerate(rows) for c, here in enumerate(row) if here == mark)
    return {(top + r, left + c) for r, c in spots}


def builds(pattern, stones, empty, point):
    """Whether the pattern stands on the board with one of its stones on the point."""
    for rows in orientations(pattern):
        for r, c in marked(rows, "X"):
            corner = point[0] - r, point[1] - c
            if marked(rows, "X", *corner) <= stones and marked(rows, ".", *corner) <= empty:
                return True
    return False


@cache
def outlines(pattern):
    """Each orientation's stones and gaps, counted from the first of its stones."""
    found = []
    for rows in orientations(pattern):
        r, c = min(marked(rows, "X"))
        found.append((marked(rows, "X", -r, -c), marked(rows, ".", -r, -c)))
    return found


def stands(pattern, stones, empty):
    """Whether the pattern is anywhere on the board."""
    for marks, gaps in outlines(pattern):
        anchors = stones
        for wanted, offsets in ((stones, marks), (empty, gaps)):
            for down, across in offsets:
                if anchors:
                    anchors = [(r, c) for r, c in anchors if (r + down, c + across) in wanted]
        if anchors:
            return True
    return False


def dalian(stones, empty):
    """From the definition: a stone that leaves one square and closes another with a step."""
    for stone in stones:
        for down, across in DIRECTIONS:
            if (end := (stone[0] + down, stone[1] + across)) in empty:
                for left in squares_holding(stones, stone):
                    for closed in squares_holding(stones - {stone} | {end}, end):
                        yield left | closed - {end}


class PlainJiu:
    def __init__(self, size, single_jump_ban, victory, line_captures, formations=(), **quiet):
        self.rows, self.columns = size
        self.ban, self.victory, self.line_captures = single_jump_ban, victory, line_captures
        self.quiet_limit, self.quiet_result = quiet["quiet_limit"], quiet["quiet_result"]
        self.patterns = [pattern for name in formations for pattern in FORMATIONS[name]]
        self.points = {(r, c) for r in range(self.rows) for c in range(self.columns)}
        r, c = self.rows // 2, self.columns // 2
        self.centre = {(r - 1, c - 1), (r, c)}
        self.stones = [set(), set()]
        self.in_layout = True
        self.to_play = self.quiet = self.owed = 0
        self.outcome = None

    def load(self, diagram, to_play):
        rows = diagram.split()
        self.stones = [{(r, c) for r, c in self.points if rows[r][c] == x} for x in "OX"]
        self.in_layout = False
        self.opponent_was_above = self.is_above_threshold(to_play)
        self.begin_turn(to_play)

    def empty(self):
        return self.points - self.stones[0] - self.stones[1]

    def chains(self, point, enemy, empty):
        """Each chain from a point: the stones jumped, where it ends, and if it could go on."""
        for down, across in DIRECTIONS:
            over = (point[0] + down, point[1] + across)
            landing = (point[0] + 2 * down, point[1] + 2 * across)
            if over in enemy and landing in empty:
                rest = list(self.chains(landing, enemy - {over}, empty - {landing} | {point, over}))
                yield (over,), landing, bool(rest)
                for jumped, end, more in rest:
                    yield (over, *jumped), end, more

    def list_moves(self):
        """From each move's points, as the actions name them, to (end, stones jumped)."""
        own, enemy, empty = self.stones[self.to_play], self.stones[1 - self.to_play], self.empty()
        flies, enemy_flies = (len(s) <= max(self.rows, self.columns) for s in (own, enemy))
        banned = {
            "none": False,
            "both": flies or enemy_flies,
            "stronger": enemy_flies and not flies,
        }[self.ban]
        moves = {}
        for stone in own:
            neighbours = {(stone[0] + down, stone[1] + across) for down, across in DIRECTIONS}
            for end in empty if flies else empty & neighbours:
                moves[stone, end] = (end, ())
            for jumped, end, more in self.chains(stone, enemy, empty):
                if len(jumped) > 1 or not banned:
                    moves[(stone, *jumped, *[STOP] * more)] = (end, jumped)
        return moves

    def can_close_square(self, by_flight=True):
        own = self.stones[self.to_play]
        ends = {
            (move[0], end)
            for move, (end, jumped) in self.moves.items()
            if by_flight or jumped or math.dist(move[0], end) == 1
        }
        return any(squares_holding(own - {start} | {end}, end) for start, end in ends)

    def has_formation(self, seat):
        own, empty = self.stones[seat], self.empty()
        return any(stands(pattern, own, empty) for pattern in self.patterns)

    def is_above_threshold(self, seat):
        return len(self.stones[seat]) > max(self.rows, self.columns)

    def judge_by_tradition(self, opponent, was_above):
        """After a turn against `opponent`. Notes what it found in `facts`, for tests to count."""
        mover = 1 - opponent
        self.facts = facts = Facts(
            stands=self.has_formation(mover),
            has_more=len(self.stones[mover]) > len(self.stones[opponent]),
            was_above=was_above,
            is_above=self.is_above_threshold(opponent),
            has_gate=self.can_close_square(by_flight=False),
        )
        if facts.stands and facts.has_more and facts.was_above and not facts.has_gate:
            return mover, "formation"
        if facts.was_above and not facts.is_above and not facts.stands and facts.has_gate:
            return opponent, "survived"
        return None

    def has_two_dalian(self, seat):
        return any(not a & b for a, b in combinations(dalian(self.stones[seat], self.empty()), 2))

    def removals(self, end):
        own = self.stones[self.to_play]
        lines = ({p for p in self.points if p[axis] == end[axis]} for axis in (0, 1))
        full = sum(line <= own for line in lines) if self.line_captures else 0
        return len(squares_holding(own, end)) + 2 * full

    def begin_turn(self, seat, follows_a_move=True):
        self.to_play, self.named = seat, ()
        self.moves = self.list_moves()
        counts = [len(stones) for stones in self.stones]
        traditional = None
        if self.victory == "traditional" and follows_a_move:
            traditional = self.judge_by_tradition(seat, self.opponent_was_above)
        self.opponent_was_above = self.is_above_threshold(1 - seat)
        if traditional:
            self.outcome = traditional
        elif min(counts) < 4:
            self.outcome = (1 - seat if counts[seat] < 4 else seat, "too_few_stones")
        elif not self.moves:
            self.outcome = (1 - seat, "no_legal_move")
        elif (
            self.victory == "double_dalian"
            and follows_a_move
            and self.has_two_dalian(1 - seat)
            and not self.can_close_square()
        ):
            self.outcome = (1 - seat, "double_dalian")
        elif self.victory == "formation" and all(max(counts) < p.count("X") for p in self.patterns):
            self.outcome = (None, "no_formation_possible")
        elif self.quiet >= self.quiet_limit:
            drawn = self.quiet_result == "draw" or counts[0] == counts[1]
            self.outcome = (None if drawn else counts.index(max(counts)), "quiet_limit")

    def legal_actions(self):
        if self.outcome:
            return []
        if self.in_layout:
            points = self.empty() & self.centre or self.empty()
        elif self.owed:
            points = self.stones[1 - self.to_play]
        else:
            done = len(self.named)
            points = {move[done] for move in self.moves if move[:done] == self.named}
        return sorted(map(self.action_of, points))

    def action_of(self, point):
        return self.rows * self.columns if point == STOP else point[0] * self.columns + point[1]

    def push(self, action):
        point = STOP if action == self.rows * self.columns else divmod(action, self.columns)
        own, enemy = self.stones[self.to_play], self.stones[1 - self.to_play]
        if self.in_layout:
            own.add(point)
            self.to_play = 1 - self.to_play
            if not self.empty():
                self.stones = [stones - self.centre for stones in self.stones]
                self.in_layout = False
                self.begin_turn(1, follows_a_move=False)
            return
        if self.owed:
            enemy.remove(point)
            self.owed -= 1
        else:
            self.named += (point,)
            if self.named not in self.moves:
                return
            end, jumped = self.moves[self.named]
            own.remove(self.named[0])
            own.add(end)
            enemy.difference_update(jumped)
            at_once = self.patterns if self.victory == "formation" else []
            if any(builds(pattern, own, self.empty(), end) for pattern in at_once):
                self.outcome, self.to_play = (self.to_play, "formation"), 1 - self.to_play
                return
            self.owed = min(self.removals(end), len(enemy))
            self.quiet = 0 if jumped or self.owed else self.quiet + 1
        if not self.owed:
            self.begin_turn(1 - self.to_play)

    def diagram(self):
        def symbol(point):
            return "O" if point in self.stones[0] else "X" if point in self.stones[1] else "."

        rows = ([symbol((r, c)) for c in range(self.columns)] for r in range(self.rows))
        return "\n".join(map("".join, rows))


def follow(game, plain, rng, limit=2000):
    """Play both randomly, comparing them after every action."""
    for _ in range(limit):
        actions = plain.legal_actions()
        assert (game.legal_actions(), game.to_play) == (actions, plain.to_play)
        assert game.outcome() == plain.outcome
        if game.phase != "chain":  # the plain rules apply a chain when it ends
            assert game.diagram() == plain.diagram()
        if not actions:
            return
        action = int(rng.choice(actions))
        game.push(action)
        plain.push(action)
