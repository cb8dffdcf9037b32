"""Decisions about a screen's items, in the wizard and in the report."""

from pathlib import Path

import pytest

import dif_widgets as dw
from dif_widgets.widgets.controls.browser import Downloader
from dif_widgets.widgets.persistence import memory
from dif_widgets.widgets.script import script
from tests.helpers import page_text, pdf_pages
from tests.widgets.moves import example, go, press, text

DECISIONS = {"Q4": {"decision": "drop", "comment": "Too <b>wordy</b> & $long$"}, "q11": "revise", "Q2": "keep"}


@pytest.fixture(scope="module")
def screen():
    return dw.ItemScreen(items=dw.datasets.QUIZ_ITEMS, group="English", focal="Learner").fit(dw.datasets.maths_quiz())


@pytest.mark.slow
def test_both_reports_print_the_decisions_and_the_impact_left(screen):
    html = page_text(screen.to_report("a.html", decisions=DECISIONS).read_text(encoding="utf-8"))
    pdf = " ".join(pdf_pages(screen.to_report("a.pdf", decisions=DECISIONS, audience="stakeholder")))
    left = screen.outcome.impact_without(["Q4"]).loc[0, "net"]
    assert screen.table("impact").loc[0, "net"] < left - 0.05  # Q4 was simulated to be harder for the learners
    for report in (html, pdf):
        assert "keep 1 item, revise 1 item and drop 1 item. No decision has been recorded for 1 item." in report
        assert "Too <b>wordy</b> & $long$" in report
        assert f"the DIF that is left comes to −{-left:.2f} points" in report


@pytest.mark.parametrize(
    ("dropped", "sentence"),
    [(["Q4", "Q11", "Q17"], "no gap that is clear of chance is left"), (dw.datasets.QUIZ_ITEMS, "no test is left")],
)
def test_dropping_every_flagged_item_or_every_item(screen, dropped, sentence):
    report = screen.to_report("a.html", decisions=dict.fromkeys(dropped, "drop"), audience="stakeholder")
    assert sentence in report.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("decisions", "message"),
    [
        ({"Q44": "drop"}, "“Q44”, which was not examined"),
        ({"Q4": "dorp"}, "Did you mean “drop”"),
        ({"Q4": {"verdict": "drop"}}, "must look like"),
        (["Q4"], "must look like"),
    ],
)
def test_bad_decisions_are_named(screen, decisions, message):
    with pytest.raises(dw.DIFError, match=message):
        screen.to_report("a.html", decisions=decisions)


@pytest.mark.slow
def test_decisions_are_saved_shown_as_code_and_kept_to_their_analysis():
    wizard = example(dw.ItemScreen)
    go(wizard, "items")
    wizard.state.decide("Q4", decision="drop")
    wizard.state.decide("Q4", comment='Too "wordy"')
    wizard.state.decide("Q11", decision="keep")
    assert "Without “Q4”, the total rests on 19 items" in text(wizard)
    shown, decisions = {}, {"Q4": {"decision": "drop", "comment": 'Too "wordy"'}, "Q11": {"decision": "keep"}}
    exec(script(wizard.state), shown)
    assert shown["decisions"] == decisions

    memory.saved_choices(wizard.state, Path()).save("review.json")
    later = dw.wizard()
    press(later, "Open")
    assert (later.state.step.key, later.state.report_options["decisions"]) == ("items", decisions)
    later.state.edit(items=[item for item in later.spec.items if item != "Q4"])
    later.state.wait()
    assert later.state.report_options["decisions"] == decisions | {"Q4": decisions["Q4"] | {"examined": False}}
    later.state.edit(focal=None, reference=None, group=["English"])
    assert "decisions" not in later.state.report_options
    later.state.wait()
    press(later, "Use them here")
    assert later.state.report_options["decisions"]["Q11"] == {"decision": "keep"}


@pytest.mark.slow
def test_the_scores_leave_out_what_the_review_dropped(monkeypatch):
    offered = {}
    monkeypatch.setattr(Downloader, "offer", lambda _, name, content: offered.update({name: content}))
    wizard = example(dw.ItemScreen)
    go(wizard, "items")
    wizard.state.decide("Q4", decision="drop")
    go(wizard, "report")
    press(wizard, "Tables, charts and a notebook")
    press(wizard, "Scores (CSV, respondents' rows)")
    result = wizard.state.work.result()
    assert offered["dif_scores.csv"] == result.to_scores("without.csv", {"Q4": "drop"}).read_bytes()
    assert offered["dif_scores.csv"] != result.to_scores("with.csv").read_bytes()
