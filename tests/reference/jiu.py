"""Jiu's rules, as plainly as they can be put. Shares nothing with the kernels.

It lists every whole move at the start of a turn; an action is legal if it continues one of them.
"""

DIRECTIONS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
STOP = "stop"


def squares_at(stones, point):
    r, c = point
    corners = [(r + down, c + across) for down in (-1, 0) for across in (-1, 0)]
    return sum({(y, x), (y + 1, x), (y, x + 1), (y + 1, x + 1)} <= stones for y, x in corners)


class PlainJiu:
    def __init__(self, size, single_jump_ban, quiet_limit, quiet_result):
        self.rows, self.columns = size
        self.ban, self.quiet_limit, self.quiet_result = single_jump_ban, quiet_limit, quiet_result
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

    def begin_turn(self, seat):
        self.to_play, self.named = seat, ()
        self.moves = self.list_moves()
        counts = [len(stones) for stones in self.stones]
        if min(counts) < 4:
            self.outcome = (1 - seat if counts[seat] < 4 else seat, "too_few_stones")
        elif not self.moves:
            self.outcome = (1 - seat, "no_legal_move")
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
        stop = self.rows * self.columns
        return sorted(stop if p == STOP else p[0] * self.columns + p[1] for p in points)

    def push(self, action):
        point = STOP if action == self.rows * self.columns else divmod(action, self.columns)
        own, enemy = self.stones[self.to_play], self.stones[1 - self.to_play]
        if self.in_layout:
            own.add(point)
            self.to_play = 1 - self.to_play
            if not self.empty():
                self.stones = [stones - self.centre for stones in self.stones]
                self.in_layout = False
                self.begin_turn(1)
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
            self.owed = min(squares_at(own, end), len(enemy))
            self.quiet = 0 if jumped or self.owed else self.quiet + 1
        if not self.owed:
            self.begin_turn(1 - self.to_play)

    def diagram(self):
        def symbol(point):
            return "O" if point in self.stones[0] else "X" if point in self.stones[1] else "."

        rows = ([symbol((r, c)) for c in range(self.columns)] for r in range(self.rows))
        return "\n".join(map("".join, rows))
