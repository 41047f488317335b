"""A regular package, because some libraries install a `tests` that would hide a namespace."""
