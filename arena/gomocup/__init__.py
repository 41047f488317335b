"""`pbrain-jiumoku`: the Gomoku search as a Gomocup engine.

Managers allow a few seconds to start, and compiling takes far longer. So the process that talks to
the manager imports only the standard library, and the search runs in a child, `worker`.
"""
