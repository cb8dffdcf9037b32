"""What a user waits for in a terminal, a notebook and the wizard: `python -m tests.benchmarks.interfaces [PART]`.

Times are by the clock, and the reports are an HTML and a PDF one.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager
from pathlib import Path

import nbformat
import numpy as np
from playwright.sync_api import sync_playwright

import dif_widgets as dw
from tests import designs
from tests.benchmarks.scale import clustered, marked, screen
from tests.benchmarks.speed import best_time
from tests.browser.lab import CHROMIUM, KERNEL, QUIET_BROWSER, Session, running_lab

# For each analysis: its data, and the people in a small and a large file.
ANALYSES = {
    "Propensity": (designs.exam, 2000, 1_000_000),
    "Multilevel": (clustered, 2000, 1_000_000),
    "Screen of 30 items": (screen, 2000, 200_000),
    "20 raters": (marked, 2000, 100_000),
    "Audit of 60 items": (designs.audit, 2000, 100_000),
}
EXAMPLES = ["Analyse a task score", "Analyse a yes/no answer", "Screen a whole test", "Compare raters"]
READING_TIME = 4  # seconds that a user spends on the Data step, while the libraries load


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - start


def heading(first, *others):
    print(f"\n| {first} | {' | '.join(others)} |\n|---|{'--:|' * len(others)}")


def row(name, *values):
    cells = (f"{value:,}" if isinstance(value, int) else f"{value:.1f}" for value in values)
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def saved(make, people):
    spec, data = make(np.random.default_rng(2027), people)
    data.round(3).to_csv("data.csv", index=False)
    return str(spec.save("spec.json")), "data.csv"


def command_line():
    heading("`dif-widgets run`, from CSV", "People", "Verdict (s)", "With both reports (s)", "Peak MB", "HTML kB")
    for name, (make, *sizes) in ANALYSES.items():
        for people in sizes:
            command = [sys.executable, "-m", "dif_widgets", "run", *saved(make, people)]
            plain = min(run(command) for _ in range(2))[0]
            whole, peak = min(run([*command, "--report", "a.html", "--report", "a.pdf"]) for _ in range(2))
            row(name, people, plain, whole, peak, Path("a.html").stat().st_size // 1000)


def run(command):
    """Seconds and peak MB. A child's peak counts its parent's, so a small process in between measures it."""
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    start = time.perf_counter()
    peak = subprocess.run([sys.executable, "-c", probe, *command], check=True, capture_output=True).stdout
    return time.perf_counter() - start, int(peak) * 1024 // 10**6


def exports():
    heading("From a result in Python, 2,000 people", "HTML (s)", "PDF (s)", "Workbook (s)", "Notebook (s)")
    for name, (make, people, _) in ANALYSES.items():
        for seed in (0, 1):  # the first result loads the libraries
            spec, data = make(np.random.default_rng(seed), people)
            files = {"to_report": ["a.html", "a.pdf"], "to_excel": ["a.xlsx"], "to_notebook": ["a.ipynb"]}
            times = [timed(getattr(spec.fit(data), write), file) for write, own in files.items() for file in own]
        row(name, *times)
    lessons = [dw.lesson(number).content for number in range(1, 7)]
    moves = (
        lambda one=one: one.explore(**{name: slider.start for name, slider in one.sliders.items()}) for one in lessons
    )
    print(f"\nA slider's new chart, in the slowest lesson: {max(map(best_time, moves)):.2f} s")


def power():
    """The work behind the wizard's first power curve: one run for each size of gap."""
    heading("First power curve, in Python", "People", "CPU seconds")
    data, scores = dw.datasets.prayer_survey(), ["religimp", "churchatd"]
    result = dw.MultilevelDIF(item="prayerfreq", group="gender", focal="Women", ability=scores, cluster="state").fit(
        data
    )
    row("Prayer survey", len(data), best_time(lambda: dw.simulate(result, runs=1, n_jobs=1)))


@contextmanager
def wizard_tab(code):
    """Yields the tab, and the seconds from running the cell to the wizard's first screen."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(f"import dif_widgets as dw\n{code}")])
    notebook.metadata.update(KERNEL)
    nbformat.write(notebook, "timed.ipynb")
    with (
        tempfile.TemporaryDirectory() as home,
        running_lab(Path(), Path(home)) as server,
        sync_playwright() as playwright,
    ):
        lab = Session(playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_BROWSER).new_page(), *server)
        lab.load("timed.ipynb")
        yield lab, timed(lab.run_wizard)


def walk(lab):
    """The seconds that the slowest step takes, and then the PDF."""

    def step(title):
        lab.click("Next")
        lab.wizard.locator("h2").filter(has_not_text=title).wait_for()
        lab.wizard.get_by_role("button", name="Cancel", exact=True).wait_for(state="hidden")

    steps = []
    while "The verdict" not in (title := lab.wizard.locator("h2").inner_text()):
        steps.append(timed(step, title))
    return max(steps), timed(lab.download, "Download PDF report", Path())


def first_power_curve(lab):
    lab.click("Estimate the power")
    lab.wizard.locator(".dif-asked .dif-chart svg").wait_for()


def wizard_on_examples():
    heading("Wizard, on the example", "First screen (s)", "Slowest step (s)", "PDF (s)", "First power curve (s)")
    for workflow in EXAMPLES:
        with wizard_tab("dw.wizard()") as (lab, first):
            lab.click(workflow)
            time.sleep(READING_TIME)
            lab.click("Use the example")
            lab.wizard.locator(".dif-preview table").wait_for()
            steps = walk(lab)
            lab.click("Is my sample big enough?")
            row(workflow, first, *steps, timed(first_power_curve, lab))


def wizard_on_large_files():
    heading("Wizard, from CSV", "People", "First screen (s)", "Slowest step (s)", "PDF (s)")
    for name, (make, _, people) in ANALYSES.items():
        spec, data = saved(make, people)
        with wizard_tab(f"dw.wizard({data!r}, {spec!r})") as (lab, first):
            row(name, people, first, *walk(lab))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for part in (command_line, exports, power, wizard_on_examples, wizard_on_large_files):
            if "".join(sys.argv[1:2]) in part.__name__:
                part()
