"""What a Gomoku position is worth: shapes on lines, their patterns and the weights' tables."""
