"""The `jiumoku` command."""
