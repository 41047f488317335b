"""The built-in Jiu players."""
