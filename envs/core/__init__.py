"""What any game is: a board of stones, its verbs and outcomes, and the register of games."""
