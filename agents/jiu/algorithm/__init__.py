"""How a turn is chosen: the evaluator, the order of moves and the search."""
