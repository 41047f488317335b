"""The designed weights of Jiu's evaluator, in hundredths of a stone."""

DESIGNED = {"stone": 100}
