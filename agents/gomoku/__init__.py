"""The built-in Gomoku players."""
