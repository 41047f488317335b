"""A notebook in a real JupyterLab, which listens on 127.0.0.1 and contacts nothing."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--ServerApp.terminals_enabled=False",
    "--LanguageServerManager.autodetect=False",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
FOLDERS = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
SWITCHED_OFF = [
    "@jupyterlab/apputils-extension:announcements",
    "@jupyterlab/extensionmanager-extension",
    "@jupyterlab/debugger-extension",
]
PATIENCE = 120  # seconds


@contextmanager
def serving(home):
    """Gives the server's address and token. Notebooks run in `home / "work"`."""
    token, variables = secrets.token_hex(), {name: str(home / name) for name in FOLDERS}
    settings = home / "JUPYTER_CONFIG_DIR" / "labconfig" / "page_config.json"
    settings.parent.mkdir(parents=True)
    off = {"disabledExtensions": dict.fromkeys(SWITCHED_OFF, True), "buildCheck": False}
    settings.write_text(json.dumps(off))
    (home / "work").mkdir()
    log = home / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", "jupyterlab", *FLAGS],
            cwd=home / "work",
            env=os.environ | variables | {"JUPYTER_TOKEN": token},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + PATIENCE
        facts = home / "JUPYTER_RUNTIME_DIR" / f"jpserver-{server.pid}.json"
        while not (address := _listening_at(facts)):
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield address, token
    finally:
        server.terminate()  # which stops its kernels too
        server.wait()


def _listening_at(facts):
    """The server logs that it is running, then writes this file, and only then listens."""
    with suppress(OSError, ValueError):
        server = json.loads(facts.read_text())
        socket.create_connection(("127.0.0.1", server["port"])).close()
        return server["url"]


class Notebook:
    """An open notebook: its Playwright `page`, and the `folder` in which its kernel runs."""

    def __init__(self, page, address, token, folder):
        self.page, self.folder = page, folder
        kernel = {"name": "python3", "display_name": "Python 3"}
        empty = {"cells": [], "metadata": {"kernelspec": kernel}, "nbformat": 4}
        (folder / "test.ipynb").write_text(json.dumps(empty | {"nbformat_minor": 5}))
        page.set_default_timeout(1000 * PATIENCE)
        page.goto(f"{address}doc/tree/test.ipynb?token={token}")
        self._wait_for_kernel()

    def run(self, code):
        """Run a new last cell, which must not raise. Returns the locator of its output."""
        index, error = self.page.evaluate(
            """async (source) => {
              const { content } = jupyterapp.shell.currentWidget;
              const index = content.widgets.length;
              content.model.sharedModel.insertCell(index, { cell_type: "code", source });
              content.activeCellIndex = index;
              await jupyterapp.commands.execute("notebook:run-cell");
              const outputs = content.widgets[index].model.outputs.toJSON();
              return [index, outputs.find((output) => output.traceback)?.traceback.join("\\n")];
            }""",
            code,
        )
        assert not error, error
        return self.page.locator(f'[data-windowed-list-index="{index}"] .jp-OutputArea')

    def set_theme(self, name):
        """Light or Dark. The browser's `prefers-color-scheme` stays as it is."""
        theme = f"JupyterLab {name}"
        self._command("apputils:change-theme", theme=theme)
        self.page.wait_for_selector(f'body[data-jp-theme-name="{theme}"]', state="attached")
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")

    def reload(self):
        """Save, and load the page again. The kernel goes on."""
        self._command("docmanager:save")
        self.page.reload()
        self._wait_for_kernel()

    def _command(self, name, **arguments):
        script = "async (call) => { await jupyterapp.commands.execute(...call); }"
        self.page.evaluate(script, [name, arguments])

    def _wait_for_kernel(self):
        kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(f"{kernel}?.connectionStatus === 'connected'", polling=200)
        self.page.wait_for_selector("#jupyterlab-splash", state="detached")


@pytest.fixture
def notebook(browser, tmp_path):
    """Afterwards, checks that no script failed and that the page asked only its own server.

    Opening one takes many seconds, so a test should do all that it can in the one.
    """
    pytest.importorskip("jupyterlab")
    problems, requests = [], []
    with (
        serving(tmp_path) as (address, token),
        browser.new_page(viewport={"width": 1280, "height": 1000}) as page,
    ):
        page.on("pageerror", problems.append)
        page.on("request", lambda request: requests.append(request.url))
        yield Notebook(page, address, token, tmp_path / "work")
    assert problems == []
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []
