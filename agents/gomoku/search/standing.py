"""A node's evaluation: the classical one, corrected by the learned patterns if there are any."""

from jiumoku.agents.gomoku.evaluation.features import learned_score, update_features
from jiumoku.agents.gomoku.evaluation.knowledge import Knowledge
from jiumoku.agents.gomoku.evaluation.scoring import evaluate
from jiumoku.agents.gomoku.search.state import GomokuSearch
from jiumoku.envs.compiled.kernels import inline_kernel
from jiumoku.envs.compiled.streams import hash_below


@inline_kernel
def catch_up(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> None:
    """Bring the features up to a node. Those that are decided at a glance never need them."""
    features = search.features
    if knowledge.has_learned and features.ply < ply:
        last = search.path[ply + 1]
        update_features(features, search.evaluator, knowledge.learned, ply, 1 - seat, last)
        features.ply = ply


@inline_kernel
def standing_score(search: GomokuSearch, knowledge: Knowledge, ply: int, seat: int) -> int:
    """For `seat`, which is to move, with any noise. A node's moves are ranked only after this."""
    evaluator = search.evaluator
    score = evaluate(evaluator.frames[ply], knowledge, seat)
    if knowledge.has_learned:
        catch_up(search, knowledge, ply, seat)
        score = learned_score(search.features, evaluator, knowledge.learned, ply, seat, score)
    if search.noise:
        score += hash_below(evaluator.position.key ^ search.seed, search.noise)
    return score
