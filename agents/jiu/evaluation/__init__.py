"""What a Jiu position is worth: sets of points, counts of shapes and the weights' tables."""
