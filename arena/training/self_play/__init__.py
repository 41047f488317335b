"""`train`. Only `learner` and `muon` need PyTorch, so the workers go without it."""
