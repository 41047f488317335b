"""Games' specs, folders that survive a kill, and columns of text."""
