"""A user may move on before the pause that passes typed text on to the kernel."""

import pytest
from playwright.sync_api import expect

from .quiz import NOTEBOOK, TITLES, decide, go, write_notebook, write_quiz

PAUSE = 100_000  # milliseconds, so that only the test's clock can end one
LONG_PAUSES = f"""() => {{
  const setTimer = window.setTimeout;
  window.setTimeout = (act, wait, ...rest) => setTimer(act, window.event?.type === "input" ? {PAUSE} : wait, ...rest);
}}"""


@pytest.fixture
def comment(jupyter):
    """The box for a comment on a decision that has just been made."""
    jupyter.page.clock.install()
    write_quiz()
    write_notebook()
    jupyter.load(NOTEBOOK)
    jupyter.run_wizard()
    go(jupyter, "Items")
    jupyter.page.evaluate(LONG_PAUSES)
    decide(jupyter, "Q1", "drop")
    return jupyter.wizard.get_by_label("Comment on Q1", exact=True)


def test_typing_that_is_taken_back_just_before_leaving_stays_deleted(jupyter, comment):
    comment.press("x")
    jupyter.page.clock.fast_forward(PAUSE)
    comment.press("Backspace")  # the box is as it was, so the browser reports no change
    go(jupyter, "Report")
    go(jupyter, "Items")
    expect(jupyter.wizard.get_by_label("Decision on Q1", exact=True)).to_have_value("drop")
    assert comment.input_value() == ""


def test_no_pause_outlives_the_kernel(jupyter, comment):
    comment.fill("Too wordy")
    jupyter.save()
    jupyter.restart_kernel(TITLES["Items"])
    jupyter.page.clock.fast_forward(PAUSE)
    expect(comment).to_have_value("Too wordy")
    assert jupyter.errors == []
