"""Data sets labelled by the search, and training by self-play."""
