"""What a user waits for in the terminal, the wizard and the reports: `python -m tests.benchmarks.interfaces`."""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
from playwright.sync_api import expect, sync_playwright

import dif_widgets as dw
from tests import designs, samples
from tests.benchmarks.speed import best_time
from tests.browser.lab import CHROMIUM, QUIET_BROWSER, Session, running_lab

WALKS = {
    "Analyse a task score": [
        "which column",
        "values mean",
        "Screen the",
        "Match the",
        "Test for",
        "hidden bias",
        "verdict",
    ],
    "Analyse a yes/no answer": ["which column", "values mean", "who is", "model series", "Compare the", "verdict"],
    "Screen a whole test": ["which column", "values mean", "Choose the", "Look through", "verdict"],
}
READING_TIME = 4  # seconds that a user spends on the Data step, while the libraries load


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def command_line():
    print(
        "| `dif-widgets run`, from CSV | Rows | Verdict (s) | With both reports (s) | Peak MB | HTML kB "
        "|\n|---|--:|--:|--:|--:|--:|"
    )
    rng = np.random.default_rng(2027)
    for name, make in {
        "Propensity": designs.exam,
        "Multilevel": lambda rng, rows: designs.survey(rng, 50, rows // 50),
    }.items():
        for rows in (2000, 100_000, 1_000_000):
            spec, data = make(rng, rows)
            data.round(3).to_csv("data.csv", index=False)
            command = [sys.executable, "-m", "dif_widgets", "run", spec.save("spec.json"), "data.csv"]
            (plain, _), (whole, peak) = run(command), run([*command, "--report", "a.html", "--report", "a.pdf"])
            print(
                f"| {name} | {rows:,} | {plain:.1f} | {whole:.1f} | {peak:,.0f} | "
                f"{Path('a.html').stat().st_size / 1e3:.0f} |",
                flush=True,
            )


def run(command):
    """Seconds and peak memory. A child's peak counts its parent's, so a small process in between measures it."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.run([sys.executable, "-c", probe, *command], check=True, capture_output=True).stdout
    return time.perf_counter() - start, int(peak) / 1e3


def reports():
    def both(spec, data):
        result = spec.fit(data)
        result.to_report("a.html"), result.to_report("a.pdf")

    print("\n| Warm, in Python | Seconds |\n|---|--:|")
    for name, spec, data in (
        ("writing", dw.PropensityDIF(**samples.WRITING_EXAMPLE), dw.datasets.writing_test()),
        ("survey", dw.MultilevelDIF(**samples.SURVEY_EXAMPLE), dw.datasets.health_survey()),
    ):
        print(f"| Fit and both reports, {name} example | {best_time(both, spec, data):.1f} |")
    lessons = [dw.lesson(number) for number in range(1, 6)]
    moves = (
        lambda one=one: one.explore(**{name: slider.start for name, slider in one.sliders.items()}) for one in lessons
    )
    print(f"| A slider's new chart, slowest lesson | {max(map(best_time, moves)):.2f} |")


def wizard():
    print("\n| Wizard, on the example | First screen (s) | Slowest step (s) | PDF (s) |\n|---|--:|--:|--:|")
    for workflow, titles in WALKS.items():
        with (
            tempfile.TemporaryDirectory() as home,
            running_lab(Path(), Path(home)) as server,
            sync_playwright() as playwright,
        ):
            lab = Session(playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER).new_page(), *server)
            lab.load()
            first = timed(lab.run_wizard)
            lab.click(workflow)
            time.sleep(READING_TIME)
            lab.click("Use the example")
            expect(lab.wizard.locator(".dif-preview table")).to_be_visible()
            slowest = max(timed(lab.next, title) for title in titles)
            print(
                f"| {workflow} | {first:.1f} | {slowest:.1f} | "
                f"{timed(lab.download, 'Download PDF report', Path()):.1f} |",
                flush=True,
            )
        Path("guided_analysis.ipynb").unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        command_line()
        reports()
        wizard()
