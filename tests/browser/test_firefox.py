"""Downloads and charts in the system's own Firefox, which Playwright cannot drive and Mozilla's Marionette can."""

import os
import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.marionette import Marionette

import dif_widgets as dw
from tests import samples
from tests.helpers import page_text, pdf_pages

from .lab import PATIENCE, free_port, running_lab

FIREFOX = os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


class Firefox:
    def __init__(self, driver, desktop):
        self.driver, self.desktop = driver, desktop

    def until(self, condition):
        return Wait(self.driver, timeout=PATIENCE / 1000).until(lambda _: condition())

    def find(self, xpath):
        def showing():
            return next((found for found in self.driver.find_elements(By.XPATH, xpath) if found.is_displayed()), None)

        return self.until(showing)

    def click(self, label):
        self.find(f'//button[normalize-space()="{label}" and not(@aria-disabled)]').click()

    def download(self, label, suffix):
        self.click(label)
        # Firefox makes an empty file of that name first, and then moves the whole one onto it.
        return self.until(lambda: next((file for file in self.desktop.glob(f"*{suffix}") if file.stat().st_size), None))


@pytest.fixture
def offline():
    """Firefox uses no proxy for loopback, so one that refuses every call keeps it from all other hosts."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        host, port = deaf.getsockname()
        yield {"network.proxy.type": 1, "network.proxy.socks": host, "network.proxy.socks_port": port}


@pytest.fixture
def firefox(offline, tmp_path, tmp_path_factory):
    """The guided notebook, opened from the Launcher."""
    if not FIREFOX:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("This needs Firefox on PATH, or its path in FIREFOX.")
    desktop, home = tmp_path_factory.mktemp("desktop"), tmp_path_factory.mktemp("jupyter")
    saving = {"browser.download.folderList": 2, "browser.download.dir": str(desktop), "pdfjs.disabled": True}
    with running_lab(tmp_path, home) as (address, token):
        driver = Marionette(
            bin=FIREFOX, port=free_port(), headless=True, prefs=offline | saving, gecko_log=str(home / "firefox.log")
        )
        try:
            driver.start_session()
            driver.set_window_rect(width=1400, height=1000)
            driver.navigate(f"{address}/lab?token={token}")
            session = Firefox(driver, desktop)
            tile = session.find('//div[@class="jp-LauncherCard"][normalize-space()="DIF analysis"]')
            session.until(lambda: not driver.find_elements(By.ID, "jupyterlab-splash"))
            tile.click()
            yield session
        finally:
            driver.cleanup()


def test_charts_are_drawn_and_files_download_whole(firefox):
    firefox.click("Analyse a task score")
    firefox.click("Use the real example")
    firefox.find('//figcaption[contains(., "200 rows")]')
    firefox.click("Models")
    firefox.find('//*[contains(@class, "dif-chart")]//*[contains(@class, "role-mark")]/*')
    firefox.click("Report")
    headline = firefox.find('//*[@class="dif-headline"]').text
    assert headline in pdf_pages(firefox.download("Download PDF report", ".pdf"))[0]
    assert headline in page_text(firefox.download("Download HTML report", ".html").read_text(encoding="utf-8"))
    firefox.click("Tables, charts and a notebook")
    spec = dw.PropensityDIF(**samples.WRITING | {"ability": ["read", "socst"]})
    expected = spec.fit(dw.datasets.high_school_writing()).to_csv("api.csv")
    assert firefox.download("Tests (CSV)", ".csv").read_bytes() == expected.read_bytes()
