"""The keywords that `**options` passes on, for editors and type checkers.

Defaults and meanings stand where each is used. A game takes only its own, and refuses the rest.
"""

from collections.abc import Collection
from typing import Any, TypedDict

from jiumoku.envs.support.checks import Size


class RuleKeywords(TypedDict, total=False):
    rule: str
    single_jump_ban: str
    quiet_limit: int
    quiet_result: str
    victory: str
    formations: str | Collection[str] | None
    line_captures: bool


class EpisodeKeywords(RuleKeywords, total=False):
    size: Size
    opening_turns: int
    starts: Any
    start_share: float | None
    on_illegal: str
    fixed_info: bool
    skip_layout: bool
    shaping: float
    shaping_gamma: float


class BatchKeywords(EpisodeKeywords, total=False):
    opponent: Any
    seat: int | str
    mask_in_observation: bool
    num_threads: int
    max_episode_steps: int | None
    render_mode: str | None
