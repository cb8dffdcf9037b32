import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.present.document.numbers import fixed, p_clause, precise
from tests import designs
from tests.cases import case
from tests.helpers import page_text, row

PHRASES = {
    "no DIF": [
        "No DIF found.",
        "a wider gap can be ruled out",
        "no reason to change",
        "not proof of fairness",
    ],
    "too little data": [
        "Undecided: a gap that matters is neither shown nor ruled out",
        "includes gaps large enough to matter",
        "Do not take this as a clean",
    ],
    "moderate": [
        "Moderate DIF was found",
        "The “group = 1” group answers “1” more readily",
        "percentage points higher (odds ratio",
        "not proof of bias",
    ],
    "negligible": ["DIF is detectable, but negligible", "These data are simulated"],
    "crossing": [
        "Large DIF was found, and it changes with ability",
        "At low ability the “group = 1” group scores higher; at high ability the “group = 0” group does",
    ],
    "measurement error": [
        "Inconclusive: the answer turns on how reliable the ability score is.",
        "the “group = 0” group scores higher for a reliability from 0.",
        "What would settle it The reliability of “score0”",
        "or the answers to the items behind it",
        "Neither clear the item nor change it",
    ],
    "false alarm": ["points to uniform DIF; the verdict finds no DIF", "takes the ability score as exact"],
    "masked": ["points to no DIF; the verdict finds uniform DIF"],
    "varying": ["Here it varies", "single clusters may show DIF that matters", "look at the gap in each cluster"],
    "sorted": ["mixes differences between clusters into the gap"],
    "untestable": ["cannot answer the question", "Separation", "Draw no conclusion"],
    "poor balance": ["Read the cautions below", "Balance is poor"],
    "between": ["comparison between clusters"],
    "ordinal groups": ["The verdicts at a glance", "scale steps"],
    "screen": [
        "2 of 60 items should be reviewed.",
        "Q1 group = 1 Large",
        "Q2 group = 0",
        "on the whole test",
        "not proof of bias",
    ],
    "clean screen": ["No item needs review.", "no reason to change any item", "not proof of fairness"],
    "small screen": ["DIF cannot be ruled out", "Items that could not be tested", "Separation"],
    "tasks": ["Do “write” and “passed” treat", "standard deviations", "ETS delta"],
}


def text(result, section):
    return page_text(result.section(section)._repr_mimebundle_()["text/html"])


@pytest.mark.parametrize("name", PHRASES)
def test_the_first_page_says_the_right_thing(name):
    page = text(case(name), "answer")
    assert [phrase for phrase in PHRASES[name] if phrase not in page] == []


def test_the_prose_quotes_the_tests_table(writing_result):
    test = row(writing_result, "calibrated")
    page = text(writing_result, "answer")
    assert f"scores {-test.estimate:.2f} points lower ({-test.effect_size:.2f} standard deviations)" in page
    assert f"{-test.ci_high:.2f} to {-test.ci_low:.2f} points lower" in page


def test_only_an_unweighted_report_says_that_it_describes_the_sample():
    assert "describe this sample" in text(case("moderate"), "limits")
    assert "describe this sample" not in text(case("weighted"), "limits")


def test_a_result_shows_itself_as_a_summary(survey_result):
    assert "DIF is detectable, but negligible." in repr(survey_result)
    assert "DIF is detectable, but negligible." in survey_result._repr_mimebundle_()["text/html"]


def test_numbers():
    assert [fixed(-0.001), fixed(-1234.5, 1), fixed(float("nan"))] == ["0.00", "−1,234.5", "–"]
    assert [precise(0.004321), precise(2.3456, 0.012), precise(2.5e-7), precise(1234.4)] == [
        "0.0043",
        "2.346",
        "2.50e−07",
        "1,234",
    ]
    assert [p_clause(0.0004), p_clause(0.0312)] == ["p < .001", "p = .031"]


@pytest.mark.slow
def test_raters_are_not_called_untested_because_one_group_is_too_small():
    spec, data = designs.panel(np.random.default_rng(0), people=20000, raters=4)
    data[spec.group] = data[spec.group].mask(data[spec.person].isin(data[spec.person].unique()[:12]), 2)
    result = dw.RaterDIF(**spec.options() | {"focal": [1, 2], "reference": 0}).fit(data)
    assert set(result.verdicts.query("focal == 1")["magnitude"]) == {"negligible"}
    assert "No rater was flagged" in text(result, "answer")
    assert "4 raters could not be tested for every group" in text(result, "answer")
