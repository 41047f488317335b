"""Play by mouse. It needs the `window` extra."""

import os

from jiumoku.arena.play.controls import Controls, view_of
from jiumoku.arena.play.frame import MIN_SIZE, SHORTCUTS, Frame, Pair, opening_size
from jiumoku.arena.play.session import Session
from jiumoku.envs.support.checks import needs_extra

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
with needs_extra("window"):
    import pygame
    from pygame import Window  # only pygame-ce has it

_MILLISECONDS_BETWEEN_UPDATES = 20
_KEYS = {key: button for button, key in SHORTCUTS.items()} | {"backspace": "Undo", "return": "Stop"}


def has_screen() -> bool:
    """Whether a window would be seen."""
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("offscreen", "dummy")


def play_in_window(session: Session) -> None:
    """Return when the person closes the window."""
    window = PlayWindow(session)
    try:
        while window.is_open:
            window.step()
    finally:
        window.close()


class PlayWindow:
    def __init__(self, session: Session) -> None:
        board = session.game.size
        try:
            pygame.display.init()
            size = opening_size(board, pygame.display.get_desktop_sizes()[0])
            self.window = Window("jiumoku", size, resizable=True, hidden=True)
            self.window.get_surface()  # SDL may make the window anew for this, which would flicker
            self.window.show()
        except pygame.error as error:
            raise OSError(f"cannot open a window ({error}): try --terminal") from None
        self.window.minimum_size = MIN_SIZE
        self.controls = Controls(session, session.save)
        self.frame = Frame(board, size)
        self.view = view_of(self.controls)
        self.is_open = True
        self._pointer: Pair | None = None
        self._viewed: object = None
        self._drawn: object = None

    def step(self) -> None:
        """Wait a moment for events, act on them, and draw if anything has changed."""
        for event in (pygame.event.wait(_MILLISECONDS_BETWEEN_UPDATES), *pygame.event.get()):
            if self.is_open:
                self._handle(event)
        if self.is_open:
            self.controls.update()
            self._draw()

    def close(self) -> None:
        self.is_open = False
        self.controls.close()
        self.window.destroy()

    def _handle(self, event: pygame.event.Event) -> None:
        match event.type:
            case pygame.QUIT | pygame.WINDOWCLOSE:
                self.is_open = False
            case pygame.KEYDOWN if event.key == pygame.K_q:
                self.is_open = False
            case pygame.KEYDOWN if button := _KEYS.get(pygame.key.name(event.key)):
                self.controls.press(button)
            case pygame.MOUSEBUTTONDOWN if event.button == pygame.BUTTON_LEFT:
                target = self._target_at(event.pos)
                if isinstance(target, str):
                    self.controls.press(target)
                elif target is not None:
                    self.controls.click(target)
            case pygame.MOUSEMOTION:
                self._pointer = event.pos
            case pygame.WINDOWLEAVE:
                self._pointer = None
            case pygame.WINDOWEXPOSED:
                self._drawn = None

    def _target_at(self, pixel: Pair) -> int | str | None:
        return self.frame.button_at(pixel, self.view) or self.frame.point_at(pixel)

    def _draw(self) -> None:
        controls, session = self.controls, self.controls.session
        state = controls.state
        if state != self._viewed:
            self._viewed, self.view = state, view_of(controls)
            self.window.title = f"{type(session.game).__name__}: {self.view.heading}"
        surface = self.window.get_surface()
        self.frame = Frame(session.game.size, surface.get_size())
        hover = self._pointer and self._target_at(self._pointer)
        if (state, surface.get_size(), hover) != self._drawn:
            self._drawn = (state, surface.get_size(), hover)
            image = self.frame.draw(self.view, hover)
            surface.blit(pygame.image.frombytes(image.tobytes(), image.size, "RGB"), (0, 0))
            self.window.flip()
