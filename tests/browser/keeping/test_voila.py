"""The wizard and the lessons as pages that Voilà serves to several visitors."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from dif_widgets import __version__
from dif_widgets.cli import main
from dif_widgets.files import shipped
from hatch_build import lay_out
from tests.browser.lab import Session, free_port
from tests.helpers import pdf_pages

from .quiz import NOTEBOOK, SPEC, decide, go, write_notebook, write_quiz

pytest.importorskip("voila", reason="It needs the extra “hosts”.")

CULL = ["--MappingKernelManager.cull_interval=1", "--MappingKernelManager.cull_idle_timeout=15"]
ADVICE = re.compile(r"notebook|\bcell\b|kernel|Shift\+Enter|DataFrame|on the server", re.IGNORECASE)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def temporary(tmp_path_factory):
    """The server's folder for temporary files."""
    return tmp_path_factory.mktemp("temporary")


@pytest.fixture
def visit(browser, tmp_path_factory, temporary):
    home, port, visitors = tmp_path_factory.mktemp("voila"), free_port(), []
    address = f"http://127.0.0.1:{port}"
    write_notebook(f"spec={SPEC}")
    lay_out(home / "labextensions/dif-widgets", __version__)
    names = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "JUPYTER_PATH", "IPYTHONDIR"]
    environment = os.environ | dict.fromkeys(names, str(home)) | {"TMPDIR": str(temporary)}
    command = [sys.executable, "-m", "voila", NOTEBOOK, f"--port={port}", "--Voila.ip=127.0.0.1", "--no-browser", *CULL]
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def arrive(step="Get your data"):
        visitors.append(visitor := Session(browser.new_page(viewport={"width": 1300, "height": 900}), address, ""))
        visitor.page.goto(address)
        if step:
            visitor.at(step)
        return visitor

    try:
        while not listening(port):
            assert server.poll() is None, (home / "server.log").read_text()
            time.sleep(0.1)
        yield arrive
        # Voilà's own page asks for an icon font.
        assert [url for visitor in visitors for url in visitor.outside if "fontawesome" not in url] == []
        assert [error for visitor in visitors for error in visitor.errors] == []
    finally:
        for visitor in visitors:
            visitor.page.context.close()
        server.terminate()
        server.wait(30)


def uploads_in(temporary):
    return list(temporary.rglob("*.csv"))


def test_visitors_get_uploads_and_downloads_only_and_leave_nothing_behind(visit, temporary, tmp_path_factory):
    desktop = tmp_path_factory.mktemp("desktop")
    first = visit()
    first.upload(write_quiz(desktop))
    (kept,) = uploads_in(temporary)
    assert kept.parent.stat().st_mode & 0o077 == 0
    first.click("Is the background in a second file?")
    expect(first.wizard.get_by_label("Second file", exact=True)).to_be_visible()
    assert not ADVICE.search(first.page.locator("body").inner_text())
    go(first, "Items")
    decide(first, "Q4", "drop")
    go(first, "Report")
    assert "drop 1 item" in " ".join(pdf_pages(first.download("Download PDF report", desktop)))
    for label in ("Tables and charts", "Show code", "Save choices"):
        first.click(label)
    choices = first.download("Download the choices", desktop)
    expect(first.wizard.locator(".dif-code")).to_contain_text('dw.read_data("quiz.csv"')
    assert not ADVICE.search(first.page.locator("body").inner_text())
    assert kept.parent.name not in choices.read_text("utf-8") + first.page.content()
    expect(first.page.get_by_text("should be reviewed").locator("visible=true")).to_have_count(1)

    # Choices can name any path, such as that of the first visitor's upload.
    second, saved = visit(), json.loads(choices.read_text("utf-8"))
    choices.write_text(json.dumps(saved | {"source": saved["source"] | {"path": str(kept)}}))
    second.click("Start")
    second.wizard.get_by_label("Saved choices to upload").set_input_files(choices)
    expect(second.wizard.get_by_role("alert")).to_contain_text("These choices are for “quiz.csv”. Upload")
    second.upload(desktop / "quiz.csv")
    go(second, "Items")
    expect(second.wizard.get_by_label("Decision on Q4")).to_have_value("drop")

    for visitor in (first, second):
        visitor.page.goto("about:blank")
    deadline = time.monotonic() + 60
    while uploads_in(temporary) and time.monotonic() < deadline:
        second.page.wait_for_timeout(200)
    assert (uploads_in(temporary), [path.name for path in Path().iterdir()]) == ([], [NOTEBOOK])


def test_a_student_downloads_a_lesson_to_hand_in(visit, tmp_path_factory, capsys):
    shutil.copy(shipped("notebooks") / "lessons/5_false_alarms.ipynb", NOTEBOOK)
    page, folder = visit(step=None).page, tmp_path_factory.mktemp("class")
    page.get_by_label("Your student number or name").fill("s1024")
    page.keyboard.press("Enter")
    expect(page.locator(".dif-lesson").get_by_text("Seed: s1024", exact=True)).to_have_count(7)
    page.get_by_label("Your answer").fill("9.75")
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Download my answers").click()
    waiting.value.save_as(folder / waiting.value.suggested_filename)
    assert not ADVICE.search(page.locator("body").inner_text())
    assert main(["answers", str(folder)]) == 0
    assert re.search("s1024 +no answer +no answer +right", capsys.readouterr().out)
