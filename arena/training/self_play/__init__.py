"""How `train` learns.

- A run from nothing begins on smaller boards. They get up to 65% of the budget, and each at most
  4,000 positions for each of its points.
- Games start from a few random stones, in Gomoku the most even of four such openings. Half of Jiu's
  start from a partly or wholly random layout.
- All but 15% of the games stop early, at the search's value: Gomoku's once they are crowded and
  even, and Jiu's once they are decided, idle or long. A run for 6 x 6 Jiu plays them all out.
- An eighth of Jiu's positions are endings. Each is a capture from the run's own games, with most of
  the victim's other stones taken away, as in `examine`'s puzzles.
- Half the actions get a full Gumbel search. The others get a quarter of the simulations, and a
  quarter of the weight as a policy target. A target stays near the prior where the values hardly
  differ.
- A cache keeps the last search's evaluations, so transpositions and the chosen subtree cost little.
- The solver first tries each position for 300 nodes, and a proved win is an exact target. Other
  values blend the later searches with the result, as in TD(λ).
- In Jiu a lead in stones is added to the value, and counts a little in a draw. Distant captures
  count less than near ones.
- Two more heads, which are not saved, predict the next action and the later stones. Each block
  pools the whole board, and has batch normalisation, which is folded into the saved weights.
- Batches come from the latest third of the positions (10,000 to 500,000), under the board's
  symmetries. Each position is used twice in batches of 64, or on a GPU four times in batches of
  256.
- The optimiser is Muon, whose rate falls over the second half of the budget. A running average of
  the weights plays.
- After its own share of the budget, a data set supplies every fourth step, until each of its
  positions has been seen ten times. The policy learns the teacher's scores and pays for its
  expected shortfall, and the value learns the best score. Positions whose best action stands out
  are drawn more often, and nearly finished ones less.
"""

# The modules that the workers import must load without PyTorch.
