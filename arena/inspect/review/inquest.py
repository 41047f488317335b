"""One game's review: a glance at every position, then a study of the turns that look costly."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from jiumoku.arena.inspect.review.findings import LOSING, Mistake, ReviewedGame
from jiumoku.arena.inspect.review.judging import (
    DECISIVE,
    Judgement,
    after_first_turn,
    efforts,
    judge,
    likely_turns,
)
from jiumoku.arena.rating.games import UNFINISHED, PlayedGame
from jiumoku.envs import Game, Positions
from jiumoku.envs.records.record import begin

# Falls in value, on the scale from -1 to 1. The engine's noise makes many slips, so one is listed
# only if it has a proof on its side or decided the game.
_SLIP, _BLUNDER = 0.1, 0.3
_MOST_DOUBTS = 6  # of each player: turns that are studied on the strength of estimates alone
_MOST_TRIED, _MOST_COMPARED = 16, 2  # other turns; and of them, those that do not seem to lose


class Subject(NamedTuple):
    number: int
    """From 1, as in its run or file."""
    empty: Game
    played: PlayedGame
    players: tuple[str, str]


def review_game(subject: Subject, nodes: int) -> ReviewedGame:
    inquest, played, colours = _Inquest(subject, nodes), subject.played, subject.empty.colours
    found = inquest.find_mistakes()
    decisive = found.get(inquest.turning_point())
    return ReviewedGame(
        subject.number,
        dict(zip(colours, subject.players, strict=True)),
        None if played.winner is None else colours[played.winner],
        played.reason,
        tuple(judgement.value(colours.index("black")) for judgement in inquest.judgements),
        tuple(
            mistake
            for mistake in found.values()
            if mistake is decisive or _is_worth_listing(mistake)
        ),
        decisive,
        inquest.losing_from(),
        inquest.given_turns,
    )


def _is_worth_listing(mistake: Mistake) -> bool:
    return mistake.cost >= _BLUNDER or bool(mistake.played_result or mistake.better_result)


class _Inquest:
    """`boards[t]` and `judgements[t]` are after `t` turns, so turn `t` leads to them.

    The graph, the mistakes and the turning point are all read from `judgements`, so they agree.
    """

    def __init__(self, subject: Subject, nodes: int) -> None:
        self.subject = subject
        glance, self.study = efforts(subject.empty, nodes)
        self.boards, self.given_turns = _between_turns(subject)
        self.looks = [judge(board, glance) for board in self.boards]  # each position by itself
        self.studied: set[int] = set()
        self.rivals: dict[int, tuple[Game, Judgement] | None] = {}  # of the turns examined
        self._reconcile()

    def find_mistakes(self) -> dict[int, Mistake]:
        """By turn. The last is examined first, as what is learnt bears on those before it."""
        doubts = {turn for seat in (0, 1) for turn in self._worst_turns(seat)[:_MOST_DOUBTS]}
        for turn in range(len(self.boards) - 1, self.given_turns, -1):
            if (turn in doubts or self._is_decided_around(turn)) and self._is_suspect(turn):
                self._examine(turn)
        # A closer look at the turning point may move it.
        while (turn := self.turning_point()) > self.given_turns and turn not in self.rivals:
            self._examine(turn)
        return {turn: found for turn in sorted(self.rivals) if (found := self._mistake_at(turn))}

    def turning_point(self) -> int:
        """Where the loser fell behind for good, or a drawn game's last proved win went; or 0."""
        played = self.subject.played
        if played.winner is None and played.reason != UNFINISHED:
            wins = (turn for turn, seen in enumerate(self.judgements) if abs(seen.value(0)) == 1)
            return (max(wins, default=-1) + 1) % len(self.boards)  # a draw may be agreed in a win
        return self.losing_from() or 0

    def losing_from(self) -> int | None:
        played, end = self.subject.played, self.judgements[-1]
        if played.winner is not None:
            loser = 1 - played.winner
        elif played.reason == UNFINISHED and abs(end.value(0)) == 1:
            loser = int(end.value(0) > 0)
        else:
            return None
        hopes = [turn for turn, seen in enumerate(self.judgements) if seen.value(loser) > LOSING]
        # The end itself is hopeful after a forfeit in a sound position.
        return None if end.value(loser) > LOSING else max(hopes, default=-1) + 1

    def _reconcile(self) -> None:
        """Let what is known of each position bear on its neighbours.

        A proof holds on along its line, and whatever the loser does. A position is worth at least
        as much to its mover as the turn that was played in it, so only its own turns cost a side.
        """
        self.judgements = list(self.looks)
        for turn in range(1, len(self.boards)):
            before, board = self.judgements[turn - 1], self.boards[turn - 1]
            if before.turns_left and self.judgements[turn].turns_left is None:
                expected = after_first_turn(board, before.line)
                follows = bool(before.line) and expected.key() == self.boards[turn].key()
                if follows or before.result(board.to_play) == "loss":
                    rest = before.line[len(expected.history) - len(board.history) :] * follows
                    self.judgements[turn] = before._replace(
                        turns_left=before.turns_left - 1, line=rest
                    )
        for turn in range(len(self.boards) - 1, 0, -1):
            seat, before, after = self._around(turn)
            if before.turns_left is None and after.value(seat) > before.value(seat):
                self.judgements[turn - 1] = after.one_turn_earlier(seat, self.boards[turn].history)

    def _around(self, turn: int) -> tuple[int, Judgement, Judgement]:
        """A turn's mover, and the judgements before and after it."""
        return self.boards[turn - 1].to_play, self.judgements[turn - 1], self.judgements[turn]

    def _worst_turns(self, seat: int) -> list[int]:
        """By the fall in the estimate, with those that the player never made good first."""
        values = np.array([judgement.value(seat) for judgement in self.judgements])
        best_to_come = np.maximum.accumulate(values[::-1])[::-1]
        falls = {
            turn: values[turn - 1] - values[turn]
            for turn in range(self.given_turns + 1, len(values))
            if not self._is_decided_around(turn)
        }
        slips = (turn for turn, fall in falls.items() if fall >= _SLIP)
        return sorted(
            slips, key=lambda turn: (best_to_come[turn] >= values[turn - 1], -falls[turn])
        )

    def _is_decided_around(self, turn: int) -> bool:
        _, before, after = self._around(turn)
        return abs(before.value(0)) == 1 or abs(after.value(0)) >= DECISIVE or after.turns_left == 0

    def _is_suspect(self, turn: int) -> bool:
        seat, before, after = self._around(turn)
        missed_end = _ends_next(before, seat) and (after.turns_left, after.value(seat)) != (0, 1)
        fall = round(before.value(seat) - after.value(seat), 2)
        return fall >= _SLIP or missed_end or _ends_next(after, 1 - seat)

    def _look_closer(self, turn: int) -> None:
        old = self.looks[turn]
        if old.turns_left is None and turn not in self.studied:
            self.studied.add(turn)
            new = judge(self.boards[turn], self.study)
            if new.turns_left is not None or abs(old.value(0)) < DECISIVE:
                self.looks[turn] = new

    def _examine(self, turn: int) -> None:
        """Seek a better turn. What it is worth becomes the value of the position before."""
        self._look_closer(turn)
        self._look_closer(turn - 1)
        self._reconcile()
        board, (seat, before, _) = self.boards[turn - 1], self._around(turn)
        self.rivals[turn] = None
        if before.turns_left is None and self._is_suspect(turn):
            self.rivals[turn] = rival = self._best_other_turn(turn)
            best, judgement = rival or (self.boards[turn], self.judgements[turn])
            actions = best.history[len(board.history) :] if rival else best.history
            self.looks[turn - 1] = judgement.one_turn_earlier(seat, actions)
            self._reconcile()

    def _best_other_turn(self, turn: int) -> tuple[Game, Judgement] | None:
        """Of those that the engine likes, judged as the played one; if all lose, the slowest."""
        board, played_key = self.boards[turn - 1], self.boards[turn].key()
        seat, judged = board.to_play, []
        for other in islice(likely_turns(board, self.study), _MOST_TRIED):
            if other.key() != played_key:
                judged.append((other, judge(other, self.study)))
                if sum(seen.value(seat) > -DECISIVE for _, seen in judged) == _MOST_COMPARED:
                    break
        return max(
            judged,
            key=lambda rival: (rival[1].value(seat), rival[1].turns_left or 0),
            default=None,
        )

    def _mistake_at(self, turn: int) -> Mistake | None:
        (seat, before, after), rival = self._around(turn), self.rivals[turn]
        if before.turns_left is not None:
            proved = after_first_turn(self.boards[turn - 1], before.line), before
            rival = proved if before.line else None
        if not (rival and self._is_suspect(turn)):
            return None
        better, judgement = rival
        # A lost game need not have ended yet: an opponent may well miss a longer win.
        is_hopeless = judgement.result(seat) == "loss"
        if is_hopeless and (better.outcome() or _ends_next(judge(better, self.study), 1 - seat)):
            return None
        played = self.boards[turn]
        played_turn, better_turn = (next(board._turns_backwards()) for board in (played, better))
        return Mistake(
            game=self.subject.number,
            turn=turn,
            player=self.subject.players[seat],
            colour=played.colours[seat],
            kind=self._kind(turn, better, judgement),
            played=played._write_turn(played_turn),
            better=better._write_turn(better_turn),
            played_result=after.result(seat),
            better_result=judgement.result(seat),
            played_value=after.value(seat),
            better_value=judgement.value(seat),
            better_turn=better_turn,
        )

    def _kind(self, turn: int, better: Game, judgement: Judgement) -> str:
        board, played, after = *self.boards[turn - 1 : turn + 1], self.judgements[turn]
        seat = board.to_play
        if after.result(seat) == "win":
            return "delayed_win"
        if judgement.result(seat) == "loss":
            return "hastened_loss"
        if (after.result(seat), after.turns_left) == ("loss", 0):
            return "losing_turn"
        if judgement.result(seat) == "win":
            return "missed_win" if better.outcome() else "missed_forced_win"
        if after.result(seat) == "loss":
            return "missed_block" if after.turns_left == 1 else "allowed_forced_win"
        if board.traits.has_layout and board.phase == "place":
            return "weak_placement"
        if board.traits.has_captures:
            if _stones(better, 1 - seat) < _stones(played, 1 - seat):
                return "missed_capture"
            if _stones(self._after_reply(played), seat) < _stones(self._after_reply(better), seat):
                return "allowed_capture"
        return "weak_move"

    def _after_reply(self, board: Game) -> Game:
        return next(likely_turns(board, self.study), board)


def _ends_next(judgement: Judgement, winner: int) -> bool:
    return judgement.result(winner) == "win" and judgement.turns_left == 1


def _stones(board: Game, seat: int) -> int:
    return int(np.count_nonzero(board._contents() == seat))


def _between_turns(subject: Subject) -> tuple[list[Game], int]:
    """The boards, each with only its last turn as history; and how many turns were given."""
    played = subject.played
    game = begin(type(subject.empty), subject.empty.options, played.start)
    boards, given, start = [game.copy()], 0, 0
    for length, action in enumerate(played.actions, start=1):
        game.push(action)
        if not game.is_mid_turn():
            boards.append(game)
            given += start < played.opening_length
            game, start = Positions([game]).game(0), length
    return boards, given
