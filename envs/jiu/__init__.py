"""Tibetan Jiu chess."""
