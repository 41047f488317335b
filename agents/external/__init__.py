"""Players from outside: users' Python, saved models and Gomocup engines."""
