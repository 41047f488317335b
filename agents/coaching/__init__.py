"""Opponents that change as a learner trains: the mixed curriculum, and the league."""
