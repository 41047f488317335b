"""A game in words, for language models: prompts, and the reading of replies."""
