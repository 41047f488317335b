"""Where games are played: in this process, in child processes or on a Ray cluster."""

# This path was released as a module with these names.
from jiumoku.arena.workers.pools import BACKENDS as BACKENDS
from jiumoku.arena.workers.pools import MAX_JOBS as MAX_JOBS
from jiumoku.arena.workers.pools import Host as Host
from jiumoku.arena.workers.pools import Placement as Placement
from jiumoku.arena.workers.pools import Worker as Worker
from jiumoku.arena.workers.pools import play_all as play_all
from jiumoku.arena.workers.pools import start_workers as start_workers
