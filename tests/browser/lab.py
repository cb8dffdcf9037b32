"""A real JupyterLab on loopback, and a user's moves in its wizard."""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from urllib.parse import urlsplit

from playwright.sync_api import expect

from dif_widgets import __version__
from hatch_build import lay_out

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # a new notebook's metadata
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_lab(folder, home, theme="JupyterLab Light"):
    """Started as a user would, with settings of its own. Yields its address and token."""
    settings = home / "lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "themes.jupyterlab-settings").write_text(json.dumps({"theme": theme}))
    port = free_port()
    token, address = secrets.token_hex(16), f"http://127.0.0.1:{port}"
    # An editable install keeps the extension as it was then. JUPYTER_PATH puts the checkout's own first.
    lay_out(home / "labextensions/dif-widgets", __version__)
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "JUPYTER_PATH", "IPYTHONDIR"]
    places = dict.fromkeys(names, str(home))
    options = [
        f"--port={port}",
        "--ServerApp.port_retries=0",
        "--no-browser",
        "--allow-root",
        "--LabApp.extension_manager=readonly",
    ]
    with (home / "server.log").open("w") as log:
        command = [sys.executable, "-m", "dif_widgets", "lab", *options]
        server = subprocess.Popen(
            command, cwd=folder, env=os.environ | places | {"JUPYTER_TOKEN": token}, stdout=log, stderr=log
        )
    try:
        _wait_for(server, address, home / "server.log")
        yield address, token
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(server, address, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for _ in range(600):
        assert server.poll() is None, log.read_text()
        try:
            direct.open(f"{address}/api", timeout=5).close()
        except OSError:
            time.sleep(0.1)
        else:
            return
    raise TimeoutError(log.read_text())


class Session:
    """One browser tab. Requests to any other host are blocked and recorded."""

    def __init__(self, page, address, token):
        self.page, self.address, self.token = page, address, token
        self.outside, self.errors = [], []
        page.set_default_timeout(PATIENCE)
        page.route(lambda url: urlsplit(url).scheme in ("http", "https") and not url.startswith(address), self._block)
        page.on("pageerror", lambda error: self.errors.append(error.stack or error.message))
        self.wizard = page.locator(".dif-wizard:visible").first

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def menu(self, *labels):
        self.page.get_by_role("menuitem", name=labels[0], exact=True).click()
        for label in labels[1:]:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()

    def save(self):
        with self.page.expect_response(lambda response: response.request.method == "PUT" and ".ipynb" in response.url):
            self.menu("File", "Save Notebook")

    def open(self):
        self.load()
        self.run_wizard()

    def load(self, notebook="guided_analysis.ipynb"):
        self.page.goto(f"{self.address}/lab/tree/{notebook}?token={self.token}&reset")
        expect(self.page.get_by_text("| Idle")).to_be_visible()

    def run_wizard(self):
        self.page.locator(".jp-CodeCell .cm-content").first.click()
        self.page.keyboard.press("Control+Enter")
        expect(self.wizard).to_be_visible()
        # The scripts that look after the keys and the focus may load a second or two later.
        self.page.wait_for_function("window.difFrame && (window.difFocus || !document.querySelector('.dif-guided'))")

    def restart_kernel(self, title):
        self.menu("Kernel", "Restart Kernel and Run All Cells…")
        self.page.get_by_role("dialog").get_by_role("button", name="Confirm Kernel Restart").click()
        expect(self.wizard.get_by_role("status").last).to_contain_text("where you left off")
        self.at(title)

    def click(self, label):
        self.wizard.locator("button:visible").filter(has_text=re.compile(f"^{re.escape(label)}$")).click()

    def at(self, title):
        expect(self.wizard.locator("h2")).to_contain_text(title)
        expect(self.wizard.get_by_role("button", name="Cancel", exact=True)).to_be_hidden()

    def next(self, title):
        self.click("Next")
        self.at(title)

    def upload(self, path):
        self.click("Upload")
        self.wizard.get_by_label("Data file to upload").set_input_files(path)
        expect(self.wizard.locator(".dif-preview figcaption")).to_contain_text(path.stem)

    def role(self, name):
        """The table of columns, turned to this role."""
        expect(self.wizard.locator(".dif-chooser legend")).to_be_visible()
        tab = self.wizard.locator(f'//*[@role="tab"][text()="{name}"]')
        if not tab.is_visible() and self.wizard.get_by_role("button", name="More roles").is_visible():
            self.click("More roles")
        if self.wizard.get_by_role("tablist").is_visible():
            tab.click()
        return self.wizard.get_by_role("group", name=name, exact=True)

    def pick(self, role, *columns):
        picker = self.role(role)
        for column in columns:
            picker.get_by_role("searchbox").fill(column)
            picker.get_by_label(column, exact=True).check()
        picker.get_by_role("searchbox").fill("")

    def enter(self, label, text):
        self.wizard.get_by_label(label).fill(text)
        self.wizard.get_by_label(label).press("Enter")

    def mark(self, column, value, meaning):
        self.wizard.get_by_label(f"{column}: {value}", exact=True).select_option(label=meaning)

    def charts_drawn(self, count):
        charts = self.wizard.locator(".dif-chart")
        expect(charts).to_have_count(count)
        for chart in charts.all():
            expect(chart.locator("svg .role-mark > *").first).to_be_attached()
        expect(charts).to_have_count(count)  # they appear one by one, so the first count may have been on the way

    def download(self, label, folder):
        with self.page.expect_download() as waiting:
            self.click(label)
        waiting.value.save_as(path := folder / waiting.value.suggested_filename)
        return path
