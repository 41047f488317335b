"""The window under SDL's dummy driver, with posted events."""

import threading

import pygame
import pytest

from jiumoku.arena.play.frame import Frame, opening_size
from jiumoku.arena.play.window import PlayWindow
from jiumoku.envs import Gomoku, Jiu
from jiumoku.envs.records import read_records
from tests.arena.play.helpers import Scripted, battle, point, session_of, wait_until


class Person:
    def __init__(self, game, opponent):
        self.session = session_of(game, opponent)
        self.window = PlayWindow(self.session)
        pygame.event.clear()

    @property
    def view(self):
        return self.window.view

    def send(self, kind, **details):
        pygame.event.post(pygame.event.Event(kind, **details))
        self.window.step()

    def click(self, *targets):
        for target in targets:
            if target in self.view.buttons:
                pixel = self.window.frame.button_boxes(self.view)[target][:2]
            else:
                pixel = self.window.frame.pixel_of(target)
            self.send(pygame.MOUSEBUTTONDOWN, pos=pixel, button=pygame.BUTTON_LEFT)

    def wait(self, condition):
        wait_until(lambda: self.window.step() or condition())

    def colour_at(self, target, down=0):
        x, y = self.window.frame.pixel_of(target)
        pixel = self.window.window.get_surface().get_at((x, y + down))
        return ("red", "green", "blue")[pixel[:3].index(max(pixel[:3]))]


@pytest.fixture
def sit_down():
    people = []

    def sit_down(game, opponent=None):
        people.append(Person(game, opponent))
        return people[-1]

    yield sit_down
    for person in people:
        person.window.close()


def test_a_jiu_turn_shows_its_choices_and_keeps_the_reply_in_sight(sit_down):
    person = sit_down(battle(), Scripted(point("C6"), point("C5")))
    assert point("A1") in person.view.guides.dots
    person.click(point("A1"))
    assert set(person.view.guides.dots) == {point("A3"), point("B1")}
    assert person.view.guides.targets == [point("A2")]
    assert (person.colour_at(point("A3")), person.view.buttons["Stop"]) == ("blue", False)
    person.click(point("A3"))
    assert (person.view.heading, person.view.buttons["Stop"]) == ("Jump again?", True)
    person.click("Stop")
    person.wait(lambda: person.session.awaits_person)
    assert person.session.game.turns() == ["A1,A3 TC-A2", "C6,C5"]
    person.click(point("D5"))
    assert person.view.scene.path == [point("C6"), point("C5")]
    person.click(point("D4"))
    assert person.view.heading == "Remove 1 stone"
    person.click(point("A3"))
    assert "A3 is not one of White's stones" in person.view.message
    person.click("Save", "Undo")
    assert person.session.game.phase == "move"
    assert read_records("jiu-1.txt")[0].game().turns() == ["A1,A3 TC-A2", "C6,C5"]


def test_a_removal_for_a_full_line_is_not_put_down_to_a_square(sit_down):
    diagram = "XXXXX./.....X/....../OOO.../OOOO../X....X"
    person = sit_down(Jiu.from_diagram(diagram, to_play=1, line_captures=True))
    person.click(point("B6"), point("A6"))
    assert person.view.heading == "Remove 2 stones"
    assert "filled a line" in person.view.advice


def test_a_hint_is_drawn_and_goes_with_the_move(sit_down):
    person = sit_down(Gomoku.from_diagram("XXXX./...../...../...../OOO.."))
    person.send(pygame.KEYDOWN, key=pygame.K_h)
    person.wait(lambda: person.view.guides.hint_path)
    assert (person.view.message, person.colour_at(4, down=20)) == ("Hint: e5", "green")
    person.click(4)
    assert (person.view.heading, person.view.guides.hint_path) == ("You win", ())


def test_a_jiu_hint_stays_while_it_is_followed(sit_down):
    person = sit_down(battle())
    person.click("Hint")
    person.wait(lambda: person.view.guides.hint_path)
    path = person.view.guides.hint_path
    person.click(path[0])
    assert person.view.guides.hint_path == path
    person.click(point("B5") if path[0] != point("B5") else point("C1"))
    assert not person.view.guides.hint_path


def test_the_window_answers_while_the_opponent_thinks(sit_down):
    thinking, release = threading.Event(), threading.Event()
    slow = Scripted(lambda game: thinking.set() or (release.wait(60) and 24))
    person = sit_down(Gomoku(5), slow)
    person.click(12)
    person.wait(thinking.is_set)
    person.click(13)
    assert (person.view.heading, person.session.game.history) == ("Thinking...", [12])
    person.send(pygame.KEYDOWN, key=pygame.K_u)
    person.click(6)
    release.set()
    person.wait(lambda: person.session.awaits_person)
    assert person.session.game.history == [6, 0]  # not the late answer to the move taken back
    person.send(pygame.WINDOWCLOSE)
    assert not person.window.is_open


def test_a_failed_opponent_can_be_asked_again(sit_down):
    person = sit_down(Gomoku(5), Scripted(RuntimeError("boom " * 1000)))
    person.click(12)
    person.wait(lambda: person.session.failure)
    assert person.view.advice.startswith("RuntimeError: boom")
    person.click("Retry")
    person.wait(lambda: person.session.awaits_person)
    assert person.session.game.history == [12, 0]


@pytest.mark.parametrize("board", [(5, 5), (18, 18), (22, 22), (5, 22), (22, 5)])
def test_every_point_can_be_clicked_on_a_laptop(board):
    width, height = opening_size(board, (1280, 720))
    assert width <= 1200
    assert height <= 640
    frame, points = Frame(board, (width, height)), range(board[0] * board[1])
    assert [frame.point_at(frame.pixel_of(point)) for point in points] == list(points)
    assert frame.point_at((0, 0)) is frame.point_at((width - 100, height // 2)) is None
