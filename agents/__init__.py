"""Players for both games: `make` builds one from a spec, `from_policy` from your own function."""

from jiumoku.agents.policies import from_policy
from jiumoku.agents.specs import make
from jiumoku.envs.players import Agent

__all__ = ["Agent", "from_policy", "make"]
