"""A Gomocup engine for tests. It plays the first empty point, or misbehaves as it is named."""

import os
import subprocess
import sys
import time
from pathlib import Path

habit, taken, columns, rows = Path(__file__).stem, set(), 0, 0


def note(text):
    with Path("log.txt").open("a") as log:
        print(text, file=log)


def move():
    if len(taken) > 4:
        if habit == "crashes":
            os._exit(3)
        if habit == "hangs":
            note(f"pid {subprocess.Popen(['sleep', '600']).pid}")
            time.sleep(600)
        while habit == "floods":
            print("MESSAGE " + "x" * 1000)
        replies = {
            "babbles": "I resign",
            "fails": "ERROR no memory",
            "strays": f"{columns},0",
            "repeats": min(taken),
        }
        if habit in replies:
            return replies[habit]
    point = next(p for y in range(rows) for x in range(columns) if (p := f"{x},{y}") not in taken)
    taken.add(point)
    return f"MESSAGE think\ning\r\nDEBUG \xe9\r\n\r\n{point}"


note(f"pid {os.getpid()}")
print("A banner", flush=True)
for line in sys.stdin:
    note(line.strip())
    command, _, argument = line.strip().partition(" ")
    if command in ("START", "RECTSTART"):
        columns, rows = map(int, (argument.split(",") * 2)[:2])
        print("ERROR unsupported size" if habit == "refuses" else "OK", flush=True)
    elif command in ("BEGIN", "TURN", "DONE"):
        taken.update(argument.split())
        print(move(), flush=True)
    elif command == "BOARD":
        taken.clear()
    elif command[:1].isdigit():
        taken.add(command.rpartition(",")[0])
    elif command == "END":
        break
