"""Four fixed tasks, the runs that methods make on them, and the comparison of those runs."""
