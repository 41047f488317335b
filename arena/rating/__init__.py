"""From finished games to scores, intervals and Elo."""
