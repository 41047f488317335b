"""The module whose name a user's file runs under: Numba's cache needs one that can be imported."""
