"""A person against an agent: one session, shown in a terminal or in a window."""
