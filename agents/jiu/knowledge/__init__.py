"""What the agent knows beforehand: what shapes are worth, openings, and plans to win."""
