"""One game's review: a glance at every position, then a study of the turns that look costly."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from jiumoku.arena.reviewing.judging import (
    SUREST_OPINION,
    Judgement,
    after_first_turn,
    efforts,
    judge,
    likely_turns,
)
from jiumoku.arena.reviewing.mistakes import Mistake
from jiumoku.arena.reviewing.sources import UNFINISHED, Subject
from jiumoku.envs import Game, Positions
from jiumoku.envs.records.record import begin

# Falls in value, on the scale from -1 to 1. The engine's noise makes many slips, so one is listed
# only if it has a proof on its side or decided the game.
_SLIP, _BLUNDER = 0.1, 0.3
_LOSING = -0.5
_MOST_DOUBTS = 6  # of each player: turns that are studied on the strength of estimates alone
_MOST_TRIED, _MOST_COMPARED = 16, 2  # other turns; and of them, those that are not proved to lose


@dataclass(frozen=True)
class ReviewedGame:
    number: int
    players: dict[str, str]
    """The names, by colour."""
    winner: str | None
    """A colour."""
    reason: str
    values: tuple[float, ...]
    """For Black, after 0, 1, 2... turns. They are 1 or -1 only where that is proved."""
    mistakes: tuple[Mistake, ...]
    thrown_away: Mistake | None


def review_game(subject: Subject, nodes: int) -> ReviewedGame:
    inquest, played, colours = _Inquest(subject, nodes), subject.played, subject.empty.colours
    found = inquest.find_mistakes()
    decisive = inquest.decisive_among(found)
    black = colours.index("black")
    return ReviewedGame(
        subject.number,
        dict(zip(colours, subject.players, strict=True)),
        None if played.winner is None else colours[played.winner],
        played.reason,
        tuple(_rounded(it.value(black)) for it in inquest.judgements),
        tuple(it for it in found if it is decisive or _is_worth_listing(it)),
        decisive,
    )


def _is_worth_listing(mistake: Mistake) -> bool:
    return mistake.cost >= _BLUNDER or bool(mistake.played_result or mistake.better_result)


def _rounded(value: float) -> float:
    return round(value, 3) + 0.0  # which is never -0.0


class _Inquest:
    """`boards[t]` and `judgements[t]` are after `t` turns, so turn `t` leads to them."""

    def __init__(self, subject: Subject, nodes: int) -> None:
        self.subject = subject
        glance, self.study = efforts(subject.empty, nodes)
        self.boards, self.given_turns = _between_turns(subject)
        self.judgements = [judge(board, glance) for board in self.boards]
        self.studied: set[int] = set()
        self.doubts = {turn for seat in (0, 1) for turn in self._worst_turns(seat)[:_MOST_DOUBTS]}

    def _worst_turns(self, seat: int) -> list[int]:
        """By the fall in the estimate, with those that the player never made good first."""
        values = np.array([it.value(seat) for it in self.judgements])
        best_to_come = np.maximum.accumulate(values[::-1])[::-1]
        falls = {
            turn: values[turn - 1] - values[turn]
            for turn in range(self.given_turns + 1, len(values))
            if self.boards[turn - 1].to_play == seat and not self._is_decided_around(turn)
        }
        slips = (turn for turn, fall in falls.items() if fall >= _SLIP)
        return sorted(
            slips, key=lambda turn: (best_to_come[turn] >= values[turn - 1], -falls[turn])
        )

    def _is_decided_around(self, turn: int) -> bool:
        return any(it.turns_left is not None for it in self.judgements[turn - 1 : turn + 1])

    def find_mistakes(self) -> list[Mistake]:
        """From the end backwards, so that what is learnt of a position bears on those before it."""
        found = []
        for turn in range(len(self.boards) - 1, 0, -1):
            self._carry_back(turn)
            if turn > self.given_turns and (
                mistake := self._mistake_at(turn) or self._surrender_at(turn)
            ):
                found.append(mistake)
        return found[::-1]

    def decisive_among(self, mistakes: list[Mistake]) -> Mistake | None:
        """The last that took its player out of the game, or in a draw that gave up a proved win."""
        played, end = self.subject.played, self.judgements[-1]
        if played.winner is None and played.reason != UNFINISHED:
            wins = [it for it in mistakes if it.better_result == "win" != it.played_result]
            return wins[-1] if wins else None
        loser = int(end.value(0) > 0) if played.winner is None else 1 - played.winner
        is_lost = end.result(loser) == "loss" if played.winner is None else True
        if not is_lost or end.value(loser) > _LOSING:  # as after a forfeit in a sound position
            return None
        colour = self.subject.empty.colours[loser]
        lasting = [it for it in mistakes if it.colour == colour and self._lasts(it, loser)]
        fatal = [it for it in lasting if it.better_value > _LOSING and it.cost >= _BLUNDER]
        return fatal[-1] if fatal else max(lasting, key=lambda it: it.cost, default=None)

    def _lasts(self, mistake: Mistake, seat: int) -> bool:
        """Whether the player never again stood as well as the better move would have left it."""
        return all(it.value(seat) < mistake.better_value for it in self.judgements[mistake.turn :])

    def _carry_back(self, turn: int) -> None:
        """A turn that leads to a win shows that there was one."""
        seat, (before, after) = self.boards[turn - 1].to_play, self.judgements[turn - 1 : turn + 1]
        if before.turns_left is not None or after.value(seat) < SUREST_OPINION:
            return
        actions = tuple(self.boards[turn].history)
        turns_left = None if after.turns_left is None else after.turns_left + 1
        self.judgements[turn - 1] = Judgement(after.first_seats_value, turns_left, actions)

    def _look_closer(self, turn: int) -> Judgement:
        old = self.judgements[turn]
        if old.turns_left is None and turn not in self.studied:
            self.studied.add(turn)
            new = judge(self.boards[turn], self.study)
            if new.turns_left is not None or abs(old.first_seats_value) < SUREST_OPINION:
                self.judgements[turn] = new
        return self.judgements[turn]

    def _is_suspect(self, turn: int) -> bool:
        seat, (before, after) = self.boards[turn - 1].to_play, self.judgements[turn - 1 : turn + 1]
        if before.result(seat) == "loss":
            return False
        missed_end = _ends_next(before, seat) and (after.turns_left, after.value(seat)) != (0, 1)
        fall = before.value(seat) - after.value(seat)
        return fall >= _SLIP or missed_end or _ends_next(after, 1 - seat)

    def _mistake_at(self, turn: int) -> Mistake | None:
        is_hopeless = abs(self.judgements[turn].first_seats_value) >= SUREST_OPINION
        has_grounds = is_hopeless or turn in self.doubts or self._is_decided_around(turn)
        if not (has_grounds and self._is_suspect(turn)):
            return None
        board, seat = self.boards[turn - 1], self.boards[turn - 1].to_play
        played = self._look_closer(turn)
        self._carry_back(turn)
        before = self._look_closer(turn - 1)
        if not self._is_suspect(turn):
            return None
        if before.result(seat) == "win":
            return self._describe(turn, after_first_turn(board, before.line), before)
        other = self._best_other_turn(turn)
        if other is None:
            # Every likely turn loses too, so the game was probably thrown away before this one.
            value = max(played.value(seat), -SUREST_OPINION)
            self.judgements[turn - 1] = Judgement.of(seat, value)
            return None
        gain = other[1].value(seat) - played.value(seat)
        return (
            self._describe(turn, *other) if gain >= _SLIP or _ends_next(played, 1 - seat) else None
        )

    def _surrender_at(self, turn: int) -> Mistake | None:
        """A lost game that need not have ended yet: an opponent may well miss a longer win."""
        board, before = self.boards[turn - 1], self.judgements[turn - 1]
        winner = 1 - board.to_play
        if not _ends_next(self.judgements[turn], winner):
            return None
        if before.line:
            other = after_first_turn(board, before.line)
        else:
            other = next(likely_turns(board, self.study))
        judgement = judge(other, self.study)
        if other.outcome() or _ends_next(judgement, winner):
            return None
        is_lost = before.result(winner) == "win"
        return self._describe(turn, other, before if is_lost else judgement)

    def _best_other_turn(self, turn: int) -> tuple[Game, Judgement] | None:
        """Of those that the engine likes and the solver cannot refute, judged as the played one."""
        board, played_key = self.boards[turn - 1], self.boards[turn].key()
        seat, tried = board.to_play, islice(likely_turns(board, self.study), _MOST_TRIED)
        judged = ((it, judge(it, self.study)) for it in tried if it.key() != played_key)
        unrefuted = (it for it in judged if it[1].value(seat) > -SUREST_OPINION)
        return max(
            islice(unrefuted, _MOST_COMPARED), key=lambda it: it[1].value(seat), default=None
        )

    def _describe(self, turn: int, better: Game, judgement: Judgement) -> Mistake:
        seat, played = self.boards[turn - 1].to_play, self.boards[turn]
        played_turn, better_turn = (next(it.turns_backwards()) for it in (played, better))
        return Mistake(
            game=self.subject.number,
            turn=turn,
            player=self.subject.players[seat],
            colour=played.colours[seat],
            kind=self._kind(turn, better, judgement),
            played=played.write_turn(played_turn),
            better=better.write_turn(better_turn),
            played_result=self.judgements[turn].result(seat),
            better_result=judgement.result(seat),
            played_value=_rounded(self.judgements[turn].value(seat)),
            better_value=_rounded(judgement.value(seat)),
            better_turn=better_turn,
        )

    def _kind(self, turn: int, better: Game, judgement: Judgement) -> str:
        board, played, after = *self.boards[turn - 1 : turn + 1], self.judgements[turn]
        seat = board.to_play
        if after.result(seat) == "win":
            return "delayed_win"
        if judgement.result(seat) == "loss":
            return "hastened_loss"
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
    return int(np.count_nonzero(board.contents() == seat))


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
