"""Run from outside the checkout: does an installed dif-widgets reach both reports, and run its lessons and examples?"""

import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import dif_widgets as dw

assert Path(dw.__file__).is_relative_to(sys.prefix), dw.__file__
dw.datasets.maths_quiz().to_csv("quiz.csv")
dw.ItemScreen(items=dw.datasets.QUIZ_ITEMS, group="English", focal="Learner").save("spec.json")
commands = Path(sys.executable).parent
subprocess.run(
    [commands / "dif-widgets", "run", "spec.json", "quiz.csv", "--report", "a.html", "--report", "a.pdf"], check=True
)
assert "3 of 20 items should be reviewed" in Path("a.html").read_text(encoding="utf-8")
assert Path("a.pdf").read_bytes().startswith(b"%PDF")
extension = Path(sys.prefix, "share/jupyter/labextensions/dif-widgets/static")
assert len([*extension.glob("remoteEntry.*.js"), *extension.glob("*.ipynb")]) == 8
assert Path(dw.__file__).with_name("notebooks").joinpath("guided_analysis.ipynb").is_file()

for example in dw.datasets.EXAMPLES.values():
    assert len(example()) >= 200
# The copies that the Launcher opens.
lessons = sorted(extension.glob("[0-9]_*.ipynb"))
assert len(lessons) == 6
for path in lessons:
    cells = NotebookClient(nbformat.read(path, 4)).execute().cells
    outputs = [output for cell in cells for output in cell.get("outputs", [])]
    assert {output.output_type for output in outputs} == {"display_data"}, (path, outputs)
    assert sum("application/vnd.jupyter.widget-view+json" in output.data for output in outputs) == 7, (path, outputs)
