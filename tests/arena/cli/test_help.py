"""The manual's reference for the commands is generated from their parsers."""

from jiumoku.arena.cli.main import make_parser


def test_every_argument_has_help_that_gives_any_default():
    (commands,) = make_parser()._subparsers._group_actions
    for name, parser in commands.choices.items():
        assert parser.format_help()
        # One of a required group must be given, so none of them has a default.
        groups = [group for group in parser._mutually_exclusive_groups if group.required]
        chosen = [action for group in groups for action in group._group_actions]
        for action in parser._actions:
            assert action.help, (name, action.dest)
            has_default = action.default is not None or action.type in (int, float)
            if has_default and action.nargs != 0 and not (action.required or action in chosen):
                assert "(default: " in action.help, (name, action.dest)
