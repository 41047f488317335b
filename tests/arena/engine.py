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


def say(text):
    if habit == "ends_lines_with_cr":
        print(text.replace("\n", "\r"), end="\r", flush=True)
    else:
        print(text, flush=True)


def move():
    if len(taken) > 4:
        if habit == "crashes":
            os._exit(3)
        if habit == "hangs":
            note(f"pid {subprocess.Popen(['sleep', '600']).pid}")
            time.sleep(600)
        while habit == "floods":
            print("MESSAGE " + "x" * 1000)
        while habit == "nags":
            print("SUGGEST 8,8")
        replies = {
            "babbles": "I resign",
            "fails": "ERROR no memory",
            "strays": f"{columns},0",
            "repeats": min(taken),
        }
        if habit in replies:
            return replies[habit]
    point = next(p for y in range(rows) for x in range(columns) if (p := f"{x},{y}") not in taken)
    if habit == "suggests":
        return f"SUGGEST {point}"
    taken.add(point)
    return f"MESSAGE think\ning\r\nDEBUG \xe9\r\n\r\n{point}"


note(f"pid {os.getpid()}")
say("A banner")
for line in sys.stdin:
    note(line.strip())
    command, _, argument = line.strip().partition(" ")
    if command in ("START", "RECTSTART"):
        columns, rows = map(int, (argument.split(",") * 2)[:2])
        say("ERROR unsupported size" if habit == "refuses" else "OK")
    elif command in ("BEGIN", "TURN", "DONE"):
        taken.update(argument.split())
        say(move())
    elif command == "PLAY":
        taken.add(argument)
        say(argument)
    elif command == "RESTART" and habit == "cannot_restart":
        say("UNKNOWN command")
    elif command == "RESTART" and habit == "exits_at_restart":
        break
    elif command == "RESTART":  # as in Piskvork's template, BOARD does not clear the board
        taken.clear()
        say("OK")
    elif command[:1].isdigit():
        taken.add(command.rpartition(",")[0])
    elif command == "END":
        break
