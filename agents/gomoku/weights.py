"""The designed weights of Gomoku's evaluator."""

DESIGNED = {"own": 130}
