"""`tree_search`: a tree for each position, grown in rounds with one evaluator call a round."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial

import numpy as np

from jiumoku.agents.search.proofs import Proof, Solver, Task
from jiumoku.agents.solving import compile_solver, solver_for, wins_in_this_turn
from jiumoku.agents.tree import rounds
from jiumoku.agents.tree.evaluators import (
    Evaluator,
    ask,
    ask_turned,
    check_evaluator,
    for_game,
    symmetry_pairs,
    value_scale,
)
from jiumoku.agents.tree.nodes import OPEN, PROVED, ROOT, Branch, Node, Tree
from jiumoku.agents.tree.options import MAX_SIMULATIONS, Options
from jiumoku.agents.tree.results import SearchResult, conclude, softmax
from jiumoku.agents.tree.rounds import NO_LEAF, Answer, Leaf, Memory
from jiumoku.envs.adapters.batch.threads import Threads
from jiumoku.envs.compiled.kernels import compile_side_by_side
from jiumoku.envs.compiled.structs import CACHE_LINE, Array, copy_structs
from jiumoku.envs.core.game import Game
from jiumoku.envs.core.outcomes import PLAYING
from jiumoku.envs.core.positions import Positions, as_positions
from jiumoku.envs.core.verbs import first_key
from jiumoku.envs.support.checks import whole_number

MAX_BYTES = 8 << 30
# A search starts afresh if the kept subtree has more nodes than this many searches would add.
SEARCHES_KEPT = 8
_EDGE = np.dtype(np.int32)
_NO_ANSWER = Answer(
    np.empty((0, 0), np.float32), np.empty(0, np.float32), np.empty((0, 0), np.int8)
)
_NO_SUBTREE = Node.zeros(0), np.empty(0, np.int64), np.empty(0, _EDGE)
_BYTES_AN_ANSWER, _BYTES_A_ROOT_ACTION = 9, 100  # for each action, with NumPy's copies
_LEAVES_WORTH_A_THREAD = 128
# Shared among the legal actions: AlphaZero's choices for chess, shogi and go are all near this.
_DIRICHLET_TOTAL = 10

# A root must find again the win that it was proved to have as a leaf, and the rest of that line.
_TIMES_MORE_AT_A_ROOT = 20


def tree_search(
    positions: Positions | Game | Iterable[Game],
    evaluate: Evaluator,
    simulations: int = 200,
    *,
    method: str = "gumbel",
    seed: int | np.random.Generator | None = None,
    noise: float | None = None,
    temperature: float = 0.0,
    considered: int = 16,
    exploration: float | None = None,
    leaves: int | None = None,
    threads: int | None = None,
    solver_nodes: int | None = 0,
    symmetries: bool = False,
) -> SearchResult:
    """Search every position with an evaluator, by Gumbel search or PUCT.

    Finished games, wins in one action, the root's win within its own turn, and whatever follows
    from them are exact. They are not sent to the evaluator, nor is a later position with one legal
    action. An action that is proved to lose gets no share of the policy.

    A search stops once its root is proved, and takes the quickest win or the slowest loss. PUCT
    with no temperature also takes the slowest loss when all that it tried is lost, and every other
    logit is more than 3 below the largest. `solver_nodes` may give the solver up to 100,000 nodes
    at each leaf, and twenty times that at the root; `None` is 300 in Gomoku and 0 in Jiu.

    Args:
        positions: a `Positions`, a board, or boards of one size and rule set. They are left as they
            are, and may be in mid-turn or over.
        evaluate: from observations (n, planes, rows, columns) and masks (n, actions) to logits
            (n, actions) and values (n,). A value is for the seat that acts, from -1 to 1.
        simulations: for each position, up to a million. Each takes 72 bytes, and 4 more for each
            legal action.
        method: "gumbel" (Danihelka and others, 2022), or AlphaZero's "puct".
        seed: an integer or a NumPy generator, for the noise and the symmetries.
        noise: the scale of the Gumbel noise (1), or the share of Dirichlet noise in the root's
            prior (0.25). With 0 the search plays its best.
        temperature: PUCT draws its action by `visits ** (1 / temperature)`; 0 takes the most.
        considered: the actions that Gumbel search samples at the root.
        exploration: PUCT's constant: 1.5, or less for a loaded network that counts stones.
        leaves: the most that one tree adds to an evaluator call. By default it is 16 for a single
            position, and falls to 1 as the batch grows to 128.
        threads: by default, one a core. The result does not depend on it.
        solver_nodes: that the solver may spend on each leaf, in search of a win for its mover.
            None is what suits the game.
        symmetries: show the evaluator each call's positions turned or reflected at random.

    Returns:
        The action, the policy to train on and the value, with a row for each position.

    Raises:
        ValueError: if the evaluator returns a wrong shape, a NaN or a value out of range, or the
            search could need more than 8 GiB.
    """
    check_evaluator(evaluate)
    choices = noise, temperature, considered, exploration, leaves, threads, solver_nodes, symmetries
    options = Options(simulations, method, *choices)
    return Forest(as_positions(positions), options).search(evaluate, generator(seed))


def generator(seed: int | np.random.Generator | None) -> np.random.Generator:
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng(whole_number("seed", seed, 0))


class Forest:
    def __init__(
        self, positions: Positions, options: Options, kept: "Forest | None" = None
    ) -> None:
        """`kept` is an earlier search of one position, whose subtree this one may take over."""
        count, actions = len(positions), positions._blank.action_count
        nodes, keys, edges = kept._subtree(positions) if kept else _NO_SUBTREE
        capacity, leaves = len(nodes) + options.simulations + 1, options.leaves_a_tree(count)
        if (most := count * _bytes_a_tree(positions._blank, capacity, leaves)) > MAX_BYTES:
            raise ValueError(
                f"this search could need {most / 2**30:,.1f} GiB of memory, and the limit is "
                f"{MAX_BYTES >> 30}: use fewer simulations, or search the positions in parts"
            )
        self._blank, self._options = positions._blank, options
        self._masks = positions.action_masks().view(bool)
        self._solver = solver_for(positions._structs)
        self._solver_nodes = options.solver_nodes_for(self._solver)
        self._used = len(edges)
        self._memory = memory = Memory(
            roots=copy_structs(positions._structs),
            trees=Tree.zeros(count),
            nodes=_aligned_nodes(count * capacity).reshape(count, capacity),
            keys=np.empty((count, capacity), np.int64),
            branches=np.zeros((count, actions), Branch.dtype),
            rankings=np.zeros((count, actions), np.int64),
            leaves=np.zeros((count, leaves), Leaf.dtype),
            boards=np.empty((count, leaves + 1), positions._structs.dtype),
            edges=edges,
        )
        memory.branches["logit"], memory.branches["distance"] = -np.inf, -1
        memory.nodes[:, : len(nodes)], memory.keys[:, : len(keys)] = nodes, keys
        memory.trees["size"] = len(nodes)
        # Enough, unless the choice widens further on.
        self._make_room(self._used + int(self._masks.sum()) * (options.simulations + 1))

    def compile(self) -> None:
        """Run every kernel of a search. For a forest of no trees."""
        memory, none = self._memory, np.zeros(0, np.int64)
        settings, no_rows = self._options.settings(), _NO_ANSWER.masks
        compile_side_by_side(
            partial(rounds.play_round, none, memory, settings, _NO_ANSWER, True),
            partial(rounds.begin_roots, none, memory, settings),
            partial(rounds.show_leaves, memory, 0, no_rows, no_rows),
            partial(rounds.read_roots, none, memory),
            partial(rounds.replace_priors, none, memory, _NO_ANSWER.logits, no_rows, memory.edges),
            partial(rounds.keep_subtree, *_NO_SUBTREE, 0, none),
            partial(first_key, self._blank._structs, 0),
            partial(wins_in_this_turn, self._blank._structs, none),
            partial(rounds.settle_roots, none, memory, 0, 0),
        )
        if self._solver_nodes:
            compile_side_by_side(
                partial(compile_solver, self._blank._structs),
                partial(rounds.settle_leaves, none, memory, 0, 0),
            )

    def search(
        self, evaluate: Evaluator, rng: np.random.Generator, least_range: float = 0
    ) -> SearchResult:
        """A Gumbel policy stays nearer to the prior where values differ by under `least_range`."""
        evaluate = for_game(evaluate, self._blank)
        settings = self._options.settings(value_scale(evaluate, self._blank))
        if self._options.symmetries:
            answers = partial(ask_turned, evaluate, symmetry_pairs(self._blank), rng)
        else:
            answers = partial(ask, evaluate)
        games = np.arange(len(self._masks))
        with closing(Threads(self._options.thread_count())) as threads:
            least = -(-_LEAVES_WORTH_A_THREAD // self._memory.leaves.shape[1])
            threads.run(rounds.begin_roots, games, self._memory, settings, least=least)
            self._prove_roots()
            answer, _ = self._evaluate_leaves(answers)
            rounds.play_round(games, self._memory, settings, answer, False)
            self._add_noise(np.flatnonzero(self._memory.nodes["state"][:, ROOT] == OPEN), rng)
            goes_on = True
            while goes_on:
                arguments = self._memory, settings, answer, True
                threads.run(rounds.play_round, games, *arguments, least=least)
                self._prove_leaves()
                answer, goes_on = self._evaluate_leaves(answers)
        tops, trees = self._memory.nodes[:, ROOT], self._memory.trees
        has_branches = (tops["edge_count"] > 0) & (trees["winning_action"] < 0)
        rounds.read_roots(np.flatnonzero(has_branches), self._memory)
        return conclude(tops, trees, self._memory.branches, self._options, rng, least_range)

    def _prove_roots(self) -> None:
        memory = self._memory
        # A win in this turn may lie many actions deep, where no simulation would come to it.
        # It comes before a winning action, whose forced line may end only in a later turn.
        live = np.flatnonzero(memory.roots["reason"] == PLAYING)
        for which, action in wins_in_this_turn(memory.roots, live).items():
            rounds.settle_roots(np.array([which]), memory, action, 1)
        if nodes := _TIMES_MORE_AT_A_ROOT * self._solver_nodes:
            for which in np.flatnonzero(memory.nodes["state"][:, ROOT] != PROVED).tolist():
                if proof := proved_win(self._solver, memory.roots[which : which + 1], nodes):
                    rounds.settle_roots(np.array([which]), memory, proof.line[0], proof.turns)

    def _prove_leaves(self) -> None:
        """From the last, since a leaf that is settled gives its slot to a later one."""
        memory = self._memory
        if nodes := self._solver_nodes:
            for which, slot in np.argwhere(memory.leaves["node"] != NO_LEAF)[::-1].tolist():
                if proof := proved_win(self._solver, memory.boards[which, slot : slot + 1], nodes):
                    rounds.settle_leaves(np.array([which]), memory, slot, proof.turns)

    def _evaluate_leaves(self, answers: Evaluator) -> tuple[Answer, bool]:
        """The evaluator's answer, and whether another round is needed."""
        most, shape = self._memory.leaves.size, self._blank.observation_shape
        planes = np.empty((most, shape[0] * shape[1] * shape[2]), np.int8)  # it may keep them
        masks = np.empty((most, self._blank.action_count), np.int8)
        rows, used, has_more = rounds.show_leaves(self._memory, self._used, planes, masks)
        if used > len(self._memory.edges):
            self._make_room(2 * used)
        self._used = used
        if not rows:
            return _NO_ANSWER, has_more
        # The kernels trust these masks, so the evaluator gets a copy.
        answer = answers(planes[:rows].reshape(rows, *shape), masks[:rows].copy())
        return Answer(*answer, masks), True

    def _make_room(self, size: int) -> None:
        edges = np.empty(size, _EDGE)  # memory is taken only as it is written
        edges[: self._used] = self._memory.edges[: self._used]
        self._memory = self._memory._replace(edges=edges)

    def _add_noise(self, games: Array, rng: np.random.Generator) -> None:
        level, branches = self._options.noise_level, self._memory.branches
        rounds.read_roots(games, self._memory)
        if self._options.is_gumbel:
            if level:
                branches["noise"] = level * rng.gumbel(size=branches.shape)
            scores = branches["logit"] + branches["noise"] + branches["bonus"]
            # Actions that are lost come after the others, but before the illegal ones.
            scores = np.where(self._masks, np.nan_to_num(scores), -np.inf)
            self._memory.rankings[:] = np.argsort(-scores, axis=1, kind="stable")
        elif level and len(games):
            masks = self._masks[games]
            draws = rng.gamma(masks * _DIRICHLET_TOTAL / masks.sum(axis=1, keepdims=True))
            shares = draws / draws.sum(axis=1, keepdims=True)
            priors = (1 - level) * softmax(branches["logit"][games]) + level * shares
            with np.errstate(divide="ignore"):
                logits, spare = np.log(priors).astype(np.float32), np.empty(masks.shape[1], _EDGE)
            rounds.replace_priors(games, self._memory, logits, masks.view(np.int8), spare)

    def _subtree(self, positions: Positions) -> tuple[Array, Array, Array]:
        """Its nodes, keys and edges. This forest is of no use afterwards."""
        nodes = self._memory.nodes[0, : self._memory.trees["size"][0]]
        keys, edges = self._memory.keys[0], self._memory.edges
        size = used = 0
        if positions._blank._rules_key() == self._blank._rules_key():
            key, places = first_key(positions._structs, 0), np.empty(len(nodes), np.int64)
            size, used = rounds.keep_subtree(nodes, keys, edges, key, places)
        if size > min(SEARCHES_KEPT * self._options.simulations, MAX_SIMULATIONS):
            size = used = 0
        return nodes[:size], keys[:size], edges[:used]


def most_positions(game: Game, options: Options) -> int:
    """That one search of a large batch can hold."""
    return MAX_BYTES // _bytes_a_tree(game, options.simulations + 1, options.leaves_a_tree(1))


def _bytes_a_tree(game: Game, nodes: int, leaves: int) -> int:
    """At most: as if every action were always legal."""
    a_node = Node.dtype.itemsize + np.int64().itemsize + _EDGE.itemsize * game.action_count
    a_leaf = game._structs.itemsize + (len(game.planes) + _BYTES_AN_ANSWER) * game.action_count
    return nodes * a_node + leaves * a_leaf + _BYTES_A_ROOT_ACTION * game.action_count


def _aligned_nodes(count: int) -> Array:
    """Unwritten, and each in one cache line."""
    memory = np.empty(count * Node.dtype.itemsize + CACHE_LINE, np.uint8)
    return np.frombuffer(memory.data, Node.dtype, count, -memory.ctypes.data % CACHE_LINE)


def proved_win(solver: Solver | None, position: Array, nodes: int) -> Proof | None:
    """For the mover of `position[0]`."""
    if solver is None or not solver.is_worth_a_try(position):
        return None
    return solver.attempt(position, Task(nodes, seeks_loss=False)).proof
