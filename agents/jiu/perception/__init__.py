"""What stands on a board: sets of points, and the counts of shapes that the evaluator weighs."""
