"""Gomoku's rules, as plainly as they can be put. Shares nothing with the kernels."""

DIRECTIONS = [(0, 1), (1, 0), (1, 1), (1, -1)]


class PlainGomoku:
    def __init__(self, diagram, to_play, rule):
        rows = diagram.split()
        self.board = {(r, c): x for r, row in enumerate(rows) for c, x in enumerate(row)}
        self.columns = len(rows[0])
        self.to_play = to_play
        self.rule = rule
        self.winner = None

    def run(self, point, direction):
        """The unbroken run of stones through a stone."""
        points = {point}
        for sign in (1, -1):
            r, c = point
            while self.board.get((r, c)) == self.board[point]:
                points.add((r, c))
                r, c = r + sign * direction[0], c + sign * direction[1]
        return points

    def gaps_near(self, point, direction):
        line = [(point[0] + n * direction[0], point[1] + n * direction[1]) for n in range(-4, 5)]
        return [other for other in line if self.board.get(other) == "."]

    def fours(self, point, direction):
        """For each gap that completes exactly five through a black stone, the four stones."""
        found = []
        for gap in self.gaps_near(point, direction):
            self.board[gap] = "X"
            run = self.run(point, direction)
            self.board[gap] = "."
            if len(run) == 5 and gap in run:
                found.append(frozenset(run - {gap}))
        return found

    def is_three(self, point, direction):
        for gap in self.gaps_near(point, direction):
            self.board[gap] = "X"
            fours = self.fours(point, direction)
            self.board[gap] = "."
            is_open_four = len(fours) == 2 and fours[0] == fours[1] and gap in fours[0]
            if is_open_four and self.judge(gap) == "ordinary":
                return True
        return False

    def judge(self, point):
        self.board[point] = "X"
        lengths = [len(self.run(point, direction)) for direction in DIRECTIONS]
        if 5 in lengths:
            verdict = "five"
        elif (
            max(lengths) > 5
            or sum(len(set(self.fours(point, direction))) for direction in DIRECTIONS) >= 2
            or sum(self.is_three(point, direction) for direction in DIRECTIONS) >= 2
        ):
            verdict = "forbidden"
        else:
            verdict = "ordinary"
        self.board[point] = "."
        return verdict

    def legal_actions(self):
        if self.winner is not None:
            return []
        points = [point for point, content in self.board.items() if content == "."]
        if self.rule == "renju" and self.to_play == 0:
            points = [point for point in points if self.judge(point) != "forbidden"]
        return [r * self.columns + c for r, c in points]

    def push(self, action):
        point = divmod(action, self.columns)
        self.board[point] = "XO"[self.to_play]
        lengths = [len(self.run(point, direction)) for direction in DIRECTIONS]
        exact = self.rule == "standard" or (self.rule == "renju" and self.to_play == 0)
        if 5 in lengths or (max(lengths) > 5 and not exact):
            self.winner = self.to_play
        self.to_play = 1 - self.to_play
