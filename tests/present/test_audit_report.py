import pickle
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import dif_widgets as dw
from dif_widgets.present.audit.merging import merged
from dif_widgets.present.document.blocks import Heading, Text
from tests import samples
from tests.helpers import assert_same_tests, page_text, pdf_pages
from tests.pupils import ITEMS, SCORES, multilevel, pupils, screen

LABELS = {"female": ["Gender", {0: "Boys", 1: "Girls"}], "q3": "<b>Bus</b> $timetable$"}


@cache
def audited():
    data = pupils(3000, -1.2).assign(female=lambda rows: (rows["sex"] == "F") * 1)
    spec = dw.ItemScreen(items=ITEMS, group=["female", "age"], bands={"age": [13, 16]}, labels=LABELS, methods=[])
    return spec.fit(data)


def page(**options):
    return BeautifulSoup(audited().to_report("audit.html", **options).read_text(encoding="utf-8"), "html.parser")


@pytest.mark.slow
def test_the_report_opens_with_the_items_to_review_their_impact_and_the_grid():
    review, impact, grid = page().select("#answer table")[:3]
    assert review.tbody.tr.td.text.startswith("q3")
    rows = {row.th.text: [cell.text for cell in row("td")] for row in grid.tbody("tr")}
    assert list(rows) == [f"q3 ({LABELS['q3']})" if item == "q3" else item for item in ITEMS]
    assert [marks[0] for marks in rows.values() if "Large" in "".join(marks)] == ["▼ Large"]
    assert "Gender, against Boys" in grid.thead.text
    assert [row.td.text for row in impact.tbody("tr")] == ["Girls against Boys"]


@pytest.mark.parametrize(("audience", "linked"), [("analyst", len(ITEMS)), ("stakeholder", 1)])
def test_every_link_leads_somewhere(audience, linked):
    report = page(audience=audience)
    assert len(report.select(".dif-matrix a")) == linked
    assert bool(report.nav) == (audience == "analyst")
    assert all(len(report(id=link["href"][1:])) == 1 for link in report("a"))
    assert report.find(id=report.find("a", string=lambda text: "Bus" in text)["href"][1:]).text.startswith("q3")


def test_the_pdf_says_what_the_error_rate_covers():
    first = pdf_pages(audited().to_report("audit.pdf", audience="stakeholder"))[0]
    assert "holds for each grouping on its own. There are 2" in first
    assert "▼ Large" in first


def test_the_workbook_holds_the_grid_as_numbers():
    sheets = pd.read_excel(audited().to_excel("audit.xlsx"), sheet_name=None, engine="calamine")
    worst = sheets["grid"].loc[sheets["grid"]["size"].abs().idxmax()]
    test = audited().tests.query("item == 'q3' and group == 'female' and effect == 'uniform'").iloc[0]
    assert (worst["item"], worst["scores_lower"], worst["size"]) == ("q3", "Girls", pytest.approx(test["effect_size"]))
    assert sheets["impact"]["net"].idxmin() == 0
    assert set(sheets["item_parameters"]["group"]) == {"female", "age"}


def test_a_wide_audit_is_split_to_fit_the_page():
    data = pupils(3000).assign(district=lambda rows: [f"District {number % 11}" for number in rows.index])
    result = multilevel(group=["district"], focal=None).fit(data)
    grids = [block for block in result.section("answer").to_json()["blocks"] if "tones" in block]
    assert [len(grid["header"]) - 1 for grid in grids] == [5, 5]


def test_what_belongs_to_one_grouping_says_so():
    for call in (lambda: audited().plot("scores"), lambda: dw.simulate(audited())):
        with pytest.raises(dw.SpecError, match=r"result\.grouping"):
            call()
    assert audited().grouping("female").plot("scores").to_dict()


def test_labels_change_the_wording_and_no_number():
    data = pupils().assign(female=lambda rows: (rows["sex"] == "F") * 1)
    worded = multilevel(group="female", focal="Girls", ability=SCORES, labels=LABELS).fit(data)
    assert_same_tests(worded, multilevel(group="female", focal=1).fit(data))
    assert "“Girls” group or the “Boys” group" in " ".join(str(worded).split())
    assert f"DIF report: {LABELS['q3']}, by Gender" in str(worded)


def test_the_report_takes_the_reviewers_decisions():
    text = page(decisions={"q3": "drop"}).find(id="decisions").text
    assert "The review decided to drop 1 item." in text
    assert "For “Girls”, no gap that is clear of chance is left." in text
    assert "no gap was clear of chance to begin with." in text


@pytest.mark.slow
def test_an_untested_group_keeps_the_audit_from_being_clear():
    data = pupils(30000).assign(language=lambda rows: np.where(rows.index < 4, "rare", rows.index % 2))
    clear, unsure = (
        screen(group=["sex", "language"], focal=None, methods=[]).fit(rows).section("answer").blocks[1]
        for rows in (data[4:], data)
    )
    assert (clear.tone, clear.headline) == ("clear", "Nothing needs review.")
    assert (unsure.tone, unsure.headline) == ("unsure", "Nothing was flagged, but DIF cannot be ruled out everywhere.")
    assert "in every comparison that could be tested" in dict(unsure.facts)["Found"]


def test_what_is_said_of_one_task_stays_under_that_task():
    real, none = Text("The gap is real."), Text("There is no gap.")
    first, second = ([Text("How."), Heading("A"), a, Heading("B"), b] for a, b in ((real, none), (none, real)))
    assert [block.text for block in merged({"sex": first, "age": second})] == [
        "How.",
        *("By sex: A", real.text, "By sex: B", none.text),
        *("By age: A", none.text, "By age: B", real.text),
    ]


@pytest.mark.parametrize("audience", ["analyst", "stakeholder"])
def test_an_audit_of_raters_speaks_of_their_work(audience):
    options = samples.MARKED_ESSAYS | {"group": ["English", "Tutored"], "focal": None}
    report = dw.RaterDIF(**options).fit(dw.datasets.marked_essays()).to_report("raters.html", audience=audience)
    text = page_text(report.read_text(encoding="utf-8"))
    assert "mark equally good work differently" in text
    assert re.findall(r"equally able|(?:equal|with|of|in|low|high) ability(?! in the propensity)", text, re.I) == []


def test_a_result_from_another_process_reads_the_same():
    assert pickle.loads(pickle.dumps(audited())).section("answer").to_json() == audited().section("answer").to_json()
