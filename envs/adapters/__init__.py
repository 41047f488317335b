"""The games as PettingZoo, Gymnasium and vector environments."""
