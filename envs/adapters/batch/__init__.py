"""Many games at once: the Gymnasium vector environment."""
