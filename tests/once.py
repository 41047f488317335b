"""A plugin for `.ci/run`, whose runs of pytest between them pass each test once."""

from pathlib import Path


def pytest_addoption(parser):
    parser.addoption("--passed", help="a file of tests to leave out, which is added to")


def pytest_collection_modifyitems(config, items):
    file = Path(config.getoption("passed"))
    passed = set(file.read_text("utf-8").splitlines()) if file.exists() else set()
    config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
    items[:] = [item for item in items if item.nodeid not in passed]


def pytest_terminal_summary(terminalreporter, config):
    with Path(config.getoption("passed")).open("a", encoding="utf-8") as file:
        file.writelines(f"{report.nodeid}\n" for report in terminalreporter.getreports("passed"))
