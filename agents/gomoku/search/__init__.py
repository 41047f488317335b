"""Gomoku's alpha-beta search: `root` deepens, and `negamax` tries moves in their `ordering`."""
