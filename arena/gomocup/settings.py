"""What the manager has said with INFO."""

import math
from dataclasses import dataclass, field

from jiumoku.arena.gomocup import memory
from jiumoku.arena.gomocup.board import read_numbers
from jiumoku.arena.gomocup.clock import Clock

# The code is a set of bits, and renju implies Black's exact five.
_RULES = {0: "freestyle", 1: "standard", 4: "renju", 5: "renju"}
_DECLINED_BITS = {2: "a continuous game", 8: "caro"}
_KEYS = (
    "timeout_turn",
    "timeout_match",
    "time_left",
    "max_memory",
    "max_node",
    "max_depth",
    "rule",
)


@dataclass
class Settings:
    clock: Clock = field(default_factory=Clock)
    rule_code: int = 0
    max_memory: float = math.inf
    max_node: int | None = None
    max_depth: int | None = None

    def read(self, text: str) -> None:
        """Take in a key and its value. Other keys are ignored, as the protocol asks."""
        key, value = [*text.lower().split(maxsplit=1), "", ""][:2]
        if key not in _KEYS:
            return
        (number,) = read_numbers(value, f"a whole number for {key}")
        if key == "time_left":  # managers that tolerate an overrun report it as negative
            self.clock.report_left(number / 1000)
        elif key == "max_memory":
            self.max_memory = number if number > 0 else math.inf
        elif key in ("max_node", "max_depth"):
            setattr(self, key, number if number > 0 else None)
        elif number < 0:
            raise ValueError(f"{key} cannot be negative")
        elif key == "timeout_turn":
            self.clock.turn_limit = number / 1000
        elif key == "timeout_match":
            self.clock.match_limit = number / 1000
        else:
            self.rule_code = number

    def check(self) -> None:
        """Refuse what cannot be met. The protocol leaves this until a move is asked for."""
        if self.rule_code not in _RULES:
            named = " and ".join(it for bit, it in _DECLINED_BITS.items() if self.rule_code & bit)
            meaning = f", as it asks for {named}" if named else ""
            choices = "use 0 (freestyle), 1 (exactly five) or 4 (renju)"
            raise ValueError(f"rule {self.rule_code} is not supported{meaning}: {choices}")
        if self.max_memory < memory.STAND_IN_NEEDS:
            raise ValueError(memory.shortage(memory.STAND_IN_NEEDS, self.max_memory))

    @property
    def rule(self) -> str:
        return _RULES[self.rule_code]
