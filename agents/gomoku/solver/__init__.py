"""Proof-number search over threats, with zones that show which defences can matter."""
