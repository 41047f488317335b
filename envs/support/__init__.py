"""Checks on arguments, files, optional libraries and released import paths."""
