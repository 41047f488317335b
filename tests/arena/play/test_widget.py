"""The notebook's board, given the messages that its page would send."""

import json
import sys
import threading

import gymnasium
import numpy as np
import pytest

from jiumoku import agents, arena
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import read_records
from tests.arena.play.helpers import Scripted, battle, point, wait_until
from tests.support import choose, every_rule_set


class Person:
    def __init__(self, *arguments, **options):
        pytest.importorskip("anywidget")
        self.board = arena.play_in_notebook(*arguments, **options)

    @property
    def shown(self):
        return json.loads(json.dumps(self.board._shown, ensure_ascii=False).encode())

    def send(self, message):
        self.board._receive(self.board, message, [])
        return self.shown

    def click(self, *targets):
        for target in targets:
            is_button = isinstance(target, str)
            seen = self.shown["replies"]
            self.send({"button": target} if is_button else {"point": target, "replies": seen})
        return self.shown

    def settle(self):
        wait_until(lambda: not self.send("poll")["isBusy"])
        return self.shown

    def ask_for(self, overlay):
        self.send({"overlay": overlay})
        return self.settle()["overlay"]


@pytest.fixture(autouse=True)
def _no_pause(monkeypatch):
    monkeypatch.setattr("jiumoku.arena.play.controls.BATTLE_PAUSE", 0)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    monkeypatch.delitem(sys.modules, "jiumoku.arena.play.widget", raising=False)
    with pytest.raises(ImportError, match=r'pip install "jiumoku\[notebook\]"'):
        arena.play_in_notebook("gomoku")


@pytest.mark.sweep("freestyle")
@every_rule_set
def test_a_whole_game_is_shown_as_it_stands_and_is_saved(kind, options):
    person, rng = Person(kind(**options), "random", seat=1, seed=0), np.random.default_rng(0)
    while not person.settle()["outcome"] and len(person.board.game.history) < 100:
        game = person.board.game
        own, opposing = game.observation(0)[:2].reshape(2, -1)
        assert person.shown["contents"] == (own + 2 * opposing).tolist()
        action = choose(game.action_mask(), rng)
        assert not person.click(action if action < len(own) else "Stop")["message"]
        assert person.board.game.history == [*game.history, action]
    (saved,) = read_records(person.board.save())
    assert saved.players == ("random", "Person")
    assert saved.game().turns() == person.board.game.turns() != []


def test_clicks_made_while_the_opponent_thinks_are_never_played():
    release = threading.Event()
    person = Person("gomoku:size=5", Scripted(lambda game: release.wait(60) and 24))
    assert person.click(12)["isThinking"]
    assert person.click(13)["message"] == "Sorry, it is not your turn."
    late = {"point": 14, "replies": person.shown["replies"]}
    release.set()
    person.settle()
    assert "was not played" in person.send(late)["message"]
    assert person.board.game.history == [12, 24]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(ZeroDivisionError("\ud800" * 9999), "ZeroDivisionError: ?"), (12, "c3 is occupied")],
)
def test_a_failure_pauses_the_game_and_shows_where(answer, cause):
    person = Person("gomoku:size=5", Scripted(answer))
    person.click(12)
    shown = person.settle()
    assert cause in shown["advice"]
    assert ("in act" in shown["trace"]) == isinstance(answer, Exception)
    person.click("Retry")
    assert (person.settle()["trace"], person.board.game.history) == ("", [12, 0])


def test_a_new_game_starts_from_the_given_position_and_can_be_undone():
    start, opponent = Gomoku(5), Scripted()
    start.push(12)
    person = Person(start, opponent)
    person.click(6)
    person.settle()
    person.click("New game", "New game")
    assert person.board.game.history == start.history == [12]
    person.click("Undo")
    assert person.board.game.history == [12, 6, 0]
    person.click("New game", 7)
    person.settle()
    person.click("Undo")
    assert (person.board.game.history, opponent.resets) == ([12], 2)
    person.board.close()
    assert opponent.closes == 0


def test_no_save_replaces_a_file_and_a_saved_game_goes_on(command, tmp_path):
    name = "<b>]\\ (;\n#"
    opponent = agents.from_policy(lambda observation, mask: mask.argmax(), name=name)
    person = Person(Gomoku.from_diagram("...../.X.../...../...../....O"), opponent, seat="white")
    person.settle()
    assert person.click("Save")["message"] == "Saved in gomoku-1.sgf"
    first = (tmp_path / "gomoku-1.sgf").read_bytes()
    assert person.click(12, "Save")["message"] == "Saved in gomoku-2.sgf"
    with pytest.raises(FileExistsError, match="choose another name"):
        person.board.save("gomoku-1.sgf")
    assert (tmp_path / "gomoku-1.sgf").read_bytes() == first
    assert "Person" in command("replay gomoku-2.sgf")
    again = Person(read_records("gomoku-2.sgf")[0], Scripted())
    assert (again.settle()["seat"], again.board.game.history) == (1, [0, 12, 1])


def test_a_jiu_turn_is_told_as_it_goes_and_saved_only_whole():
    person = Person(battle(), Scripted())
    assert person.click(point("D5"))["told"] == []
    (turn,) = person.click(point("D4"))["told"]
    assert (turn["path"], turn["owed"]) == ([point("D5"), point("D4")], 1)
    assert person.board.record.actions == ()
    person.click(point("A2"))
    mine, reply = person.settle()["told"]
    assert (mine["removed"], mine["seat"], reply["seat"]) == ([point("A2")], 1, 0)
    assert read_records(person.board.save())[0].game().turns()[0] == "D5,D4 FC-A2"


def test_an_opponent_that_ends_the_layout_goes_on_to_open_the_battle():
    game = Jiu(6)
    for _ in range(34):
        game.push(game.legal_actions()[0])
    person = Person(game, Scripted())
    person.click(game.legal_actions()[0])
    shown = person.settle()
    assert (shown["replies"], shown["isThinking"], person.board.game.to_play) == (2, False, 0)


def test_a_skipped_layout_cannot_be_undone():
    person = Person("jiu:size=6", "random", skip_layout=True, seed=0)
    assert person.shown["told"][0]["endsLayout"]
    assert "no move of yours" in person.click("Undo")["message"]


def test_the_policy_is_the_opponents_own_over_the_legal_points():
    def evaluate(observations, masks):
        odds = np.full(masks.shape, 1e-9)
        odds[:, [0, 1, 2]] = 6, 3, 1
        return np.log(odds), np.zeros(len(masks))

    person = Person("gomoku:size=5", agents.from_network(evaluate, 0))
    overlay = person.ask_for("policy")
    assert "opponent's network would choose a5 (60%), b5 (30%), c5 (10%)" in overlay["caption"]
    assert person.click(12)["overlay"]["discs"] == []
    discs = person.settle()["overlay"]["discs"]  # it has taken a5
    assert [(at, label) for at, _, label in discs] == [(1, "75"), (2, "25")]
    assert person.ask_for("") == {"kind": "", "caption": "", "discs": []}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("overlay", "opponent", "whose"),
    [
        ("policy", "random", "the shipped"),
        ("policy", "learned:network=zero", "the opponent's"),
        ("heat", "random", "alphabeta"),
        ("heat", "alphabeta:nodes=100", "the opponent's"),
    ],
)
def test_an_overlay_is_strongest_on_a_win_and_follows_a_jiu_turn(overlay, opponent, whose):
    game = Gomoku(9)
    for turn in ["c5", "b5", "d5", "a1", "e5", "a9", "f5", "i1"]:
        game.push_turn(turn)
    shown = Person(game, opponent).ask_for(overlay)
    assert whose in shown["caption"]
    assert game.point_name(max(shown["discs"], key=lambda disc: disc[1])[0]) == "g5"
    person = Person(battle(), opponent)
    for clicks in ([], ["A1"], ["A3"], ["Undo", "D5", "D4"]):
        person.click(*(name if name == "Undo" else point(name) for name in clicks))
        marked = {at for at, *_ in person.ask_for(overlay)["discs"]}
        assert set() < marked <= set(person.board.game.legal_actions())


@pytest.mark.slow
def test_the_policy_of_a_saved_model_is_its_own():
    model = pytest.importorskip("sb3_contrib").MaskablePPO(
        "MlpPolicy", gymnasium.make("jiumoku/Gomoku-v0", size=5), policy_kwargs={"net_arch": [4]}
    )
    model.policy.action_net.bias.data[7] = np.log(24)  # as likely as the other points together
    model.save("model.zip")
    overlay = Person("gomoku:size=5", "sb3:path=model.zip").ask_for("policy")
    assert "opponent's network would choose c4 (50%)" in overlay["caption"]


def test_a_board_that_has_no_network_says_so():
    assert "trained for" in Person("gomoku:size=5", "random").ask_for("policy")["caption"]


@pytest.mark.parametrize("message", [None, {"point": -1}, {"point": 25}, {"overlay": "other"}])
def test_a_message_that_means_nothing_changes_nothing(message):
    person = Person("gomoku:size=5", "random")
    assert person.shown == person.send(message)


def mid_turn():
    (game := battle()).push(point("A1"))
    return game


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"game": "chess"}, "unknown game"),
        ({"game": Jiu}, "expected a Gomoku or Jiu game, a spec or a record"),
        ({"game": mid_turn}, "in mid-turn"),
        ({"opponent": "levl-3"}, "unknown agent"),
        ({"opponent": 3}, "a player must be"),
        ({"opponent": "learned"}, "trained for"),
        ({"seat": 2}, "seat must be"),
        ({"seed": -1}, "seed must be"),
        ({"skip_layout": True}, "is for Jiu"),
    ],
)
def test_bad_arguments_are_refused_at_once(options, cause):
    if options.get("game") is mid_turn:
        options = {"game": mid_turn()}
    with pytest.raises((TypeError, ValueError), match=cause):
        Person(**{"game": "gomoku:size=5"} | options)
