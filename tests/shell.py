"""Checks the command lines of the docs against the programs themselves, without running them."""

import argparse
import ast
import re
import shlex
import tomllib
from importlib.metadata import EntryPoint
from itertools import groupby, takewhile
from unittest import mock

from jiumoku import agents
from jiumoku.agents.specs import parse_spec
from jiumoku.arena.support.games import make_game
from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# Their arguments are not ours to check.
OTHER_PROGRAMS = {"cd", "echo", "jupyter", "pytest", "source", "sphinx-build"}
PLAYER_ARGUMENTS = ("player", "players", "opponent", "agent")


def check_shell(text):
    """Raise at the first faulty command. Returns how many there were."""
    commands = list(split_commands(text))
    for program, *words in commands:
        if program in PROJECT["scripts"]:
            check_specs(parse_as(program, words))
        elif program in ("python", "python3"):
            check_python(words)
        elif program == "pip":
            check_extras(words)
        else:
            assert program in OTHER_PROGRAMS, f"unknown program {program}"
    return len(commands)


def split_commands(text):
    """The words of each command, less comments, variables and redirections."""
    for line in text.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        for is_separator, group in groupby(lexer, {"&&", "||", "|", ";"}.__contains__):
            words = list(takewhile(lambda word: word not in ("<", ">", ">>"), group))
            while words and re.match(r"\w+=", words[0]):
                del words[0]
            if words and not is_separator:
                yield words


class Parsed(BaseException):
    """Stops a program once it has read its arguments."""


def parse_as(program, words):
    def parse_and_stop(parser, argv):
        arguments, extra = parser.parse_known_args(argv)
        assert not extra, f"unrecognized arguments: {' '.join(extra)}"
        raise Parsed(arguments)

    def stop(parser, status=0, message=None):
        assert status == 0, message
        raise Parsed(argparse.Namespace())  # --help or --version

    main = EntryPoint(program, PROJECT["scripts"][program], "console_scripts").load()
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
        mock.patch.object(argparse.ArgumentParser, "exit", stop),
        mock.patch.object(argparse.ArgumentParser, "error", lambda it, text: stop(it, 2, text)),
    ):
        try:
            main(words)
        except Parsed as parsed:
            return vars(parsed.args[0])
    raise AssertionError(f"{program} did not parse its arguments")


def check_specs(arguments):
    if arguments.get("game"):
        make_game(arguments["game"])
    for given in filter(None, map(arguments.get, PLAYER_ARGUMENTS)):
        for spec in [given] if isinstance(given, str) else given:
            check_player(spec)


def check_player(spec):
    """The reader's own modules and files are not here. Options are checked before those are."""
    name, options = parse_spec(spec)
    if (name, *options) == ("python", "target") or name.endswith("/"):
        return
    try:
        agents.make(spec)
    except ValueError as error:
        if "must be a file" not in str(error):
            raise


def check_python(words):
    script, *arguments = words
    if script == "-m" and arguments[0].startswith("tools."):
        script = f"{arguments.pop(0).replace('.', '/')}/__main__.py"
    if script == "-m":
        assert arguments[0] in ("pip", "venv"), f"unknown module {arguments[0]}"
        check_extras(arguments)
        return
    assert (ROOT / script).is_file(), f"there is no script {script}"
    # Read rather than run, as a script may import a trainer before it parses anything.
    nodes = ast.walk(ast.parse((ROOT / script).read_text("utf-8")))
    calls = (node for node in nodes if isinstance(node, ast.Call))
    flags = {it.value for call in calls for it in call.args if isinstance(it, ast.Constant)}
    for flag in (word.partition("=")[0] for word in arguments if word.startswith("--")):
        assert flag in {*flags, "--help"}, f"{script} has no flag {flag}"


def check_extras(words):
    for word in words:
        if listed := re.match(r"(?:\.|jiumoku)\[(.*?)\]", word):
            for extra in map(str.strip, listed[1].split(",")):
                assert extra in PROJECT["optional-dependencies"], f"there is no extra {extra}"
