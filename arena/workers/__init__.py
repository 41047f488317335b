"""Where games are played: in this process, in child processes or on a Ray cluster."""

from jiumoku.arena.workers.pools import BACKENDS, Host, Placement, Worker, play_all, start_workers

__all__ = ["BACKENDS", "Host", "Placement", "Worker", "play_all", "start_workers"]
