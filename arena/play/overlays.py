"""What a network or a search makes of the person's position, to be drawn over the board."""

from typing import NamedTuple

from scipy.special import softmax

from jiumoku import agents
from jiumoku.agents.evaluating import AlphaBetaAgent
from jiumoku.agents.external.heuristic import HeuristicAgent
from jiumoku.agents.external.loading import SavedModel, sb3_logits
from jiumoku.agents.learned.agent import LearnedAgent
from jiumoku.agents.tree.agent import LikeliestAgent, TreeAgent
from jiumoku.agents.tree.evaluators import Evaluator, ask, for_game
from jiumoku.arena.inspect.analyse.findings import heat_levels
from jiumoku.envs import Game
from jiumoku.envs.drawing.picture import HEAT_LEVELS

_NAMED = 3  # actions in a caption


class Overlay(NamedTuple):
    caption: str
    discs: tuple[tuple[int, float, str], ...] = ()  # point, strength from 0 to 1, and label


def overlay_of(kind: str, opponent: agents.Agent, game: Game) -> Overlay:
    """The "policy" or the "heat", or why there is none."""
    try:
        return (_policy if kind == "policy" else _heat)(opponent, game.copy())
    except (Exception, SystemExit) as error:  # a user's function may do anything
        return Overlay(f"There is no {kind} to show: {error}.")


def _policy(opponent: agents.Agent, game: Game) -> Overlay:
    seen, legal = (game.observation()[None], game.action_mask()[None]), game.legal_actions()
    whose = "opponent's"
    if isinstance(opponent, SavedModel):
        logits = sb3_logits(opponent._model.policy, opponent._normalise, *seen)
    elif isinstance(opponent, LearnedAgent):
        logits = ask(for_game(opponent._evaluator, game), *seen)[0]
    elif isinstance(opponent, TreeAgent | LikeliestAgent):
        logits = ask(for_game(opponent.evaluate, game), *seen)[0]
    else:
        logits, whose = ask(_shipped_network(game), *seen)[0], "shipped"
    shares = dict(zip(legal, softmax(logits[0, legal]).tolist(), strict=True))
    likeliest = sorted(legal, key=lambda action: -shares[action])
    named = ", ".join(f"{game.point_name(one)} ({shares[one]:.0%})" for one in likeliest[:_NAMED])
    top, points = shares[likeliest[0]], game.size[0] * game.size[1]
    discs = tuple(
        (point, share / top, f"{100 * share:.0f}")
        for point, share in shares.items()
        if point < points and share >= min(0.01, top / 2)
    )
    return Overlay(f"In your place, the {whose} network would choose {named}.", discs)


def _shipped_network(game: Game) -> Evaluator:
    try:
        return agents.load_network(game)
    except ValueError:  # some boards have only one that learned from nothing
        return agents.load_network(game, network="zero")


def _heat(opponent: agents.Agent, game: Game) -> Overlay:
    own = opponent if isinstance(opponent, AlphaBetaAgent | HeuristicAgent) else None
    levels = heat_levels((own or agents.make("alphabeta", seed=0)).analyse(game).heat)
    if not levels:
        raise ValueError("this search ranks only placements")
    discs = tuple((point, level / HEAT_LEVELS, str(level)) for point, level in levels.items())
    whose = "the opponent's search" if own else "alphabeta"
    return Overlay(f"How promising each point looks to {whose}, from 1 to {HEAT_LEVELS}.", discs)
