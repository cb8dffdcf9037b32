import subprocess
import sys

import pytest

import dif_widgets as dw
from dif_widgets.present.charts import renderer
from dif_widgets.present.charts.style import _CONFIG

LIMITED = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (8_000_000_000, 8_000_000_000))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
import dif_widgets as dw
result = dw.ItemScreen(items=dw.datasets.QUIZ_ITEMS, group="English", focal="Learner").fit(dw.datasets.maths_quiz())
for draw in (
    lambda: result.to_report("report.html"),
    lambda: result.to_charts("charts.zip"),
    lambda: result.plot("item_curves", item="Q4")._repr_mimebundle_(),
):
    try:
        draw()
    except dw.ExportError as error:
        print(error)
print(result.to_csv("tests.csv"))
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on address space")
def test_a_limit_on_address_space_is_an_error_and_the_process_lives():
    run = subprocess.run([sys.executable, "-c", LIMITED], capture_output=True, text=True, check=True)
    assert run.stdout.splitlines() == [renderer.STOPPED] * 3 + ["tests.csv"]


def test_drawing_goes_on_after_a_bad_chart_and_after_the_renderer_dies():
    with pytest.raises(dw.ExportError, match="could not be drawn"):
        renderer.to_svg({"mark": "no such mark"})
    process = renderer._worker.start()
    process.kill()
    process.wait()
    assert "社会" in renderer.to_svg({"mark": "point", "title": "社会"})


def test_png_charts_have_glyphs_for_chinese_japanese_and_korean():
    def png(text):
        label = f'<text y="20" font-size="20" font-family="{_CONFIG["font"]}">{text}</text>'
        return renderer.to_png(f'<svg xmlns="http://www.w3.org/2000/svg" width="30" height="30">{label}</svg>')

    # Without the font, each would be the same empty box.
    assert len({png(text) for text in "男女かな한국"}) == 6
