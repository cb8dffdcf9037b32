"""The word for what is measured reaches every sentence, table and chart, and nothing that the user wrote changes."""

import json
import re
from dataclasses import replace

import pytest

import dif_widgets as dw
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.outlines import outline_of
from dif_widgets.present.stakeholder import in_brief
from tests import samples
from tests.cases import case
from tests.helpers import page_text

OF_ABILITY = re.compile(r".{0,40}((?<!`)\b[Aa]bilit|[Ee]qually (able|good work)|\bquality\b|\{trait).{0,40}")
ITEMS = ["N1", "N2", "N3", "N4", "N5"]


def _titles(chart):
    """Yield the words of a chart, and not the names of its fields."""
    for name, part in chart.items() if isinstance(chart, dict) else enumerate(chart):
        if isinstance(part, dict | list):
            yield from _titles(part)
        elif isinstance(part, str) and name in ("title", "label", "score"):
            yield part


def everything_said(result):
    said = [*result.notes, *result.verdicts["reason"]]
    for section in [*outline_of(result.outcome).built(), in_brief(result.outcome)]:
        said.append(section.title)
        for block in section.blocks if section.name != "reproduce" else []:
            if isinstance(block, Figure):
                said += [block.caption, block.alt, *_titles(block.draw().to_dict())]
            elif "(1969)" not in (text := json.dumps(block.to_json(), ensure_ascii=False)) and "(1993)" not in text:
                said.append(text)  # but not the titles of sources
    return "\n".join(said)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("crossing", "measurement error", "false alarm", "weighted", "between", "untestable", "ordinal groups"),
        *("tasks", "rated task", "screen of ratings", "small screen", "item traits", "raters"),
    ],
)
def test_no_report_speaks_of_ability_once_the_trait_is_named(name):
    before = case(name)
    result = replace(before.spec, trait="PTSD {severity}").fit(before.outcome.responses.data)
    said = everything_said(result)
    assert not OF_ABILITY.search(said)
    assert "PTSD {severity}" in said
    assert "Ptsd" not in said


@pytest.mark.slow
def test_an_audit_names_the_trait_too():
    result = dw.ItemScreen(items=ITEMS, group=["gender", "band"], trait="neuroticism").fit(samples.neuroticism())
    assert not OF_ABILITY.search(everything_said(result))


def test_fewer_symptoms_are_no_disadvantage_and_the_users_words_stay():
    labels = dict.fromkeys(ITEMS, "Ability to stay equally able")
    spec = dw.ItemScreen(items=ITEMS, group="gender", focal=2, trait="neuroticism", cut_score=15, labels=labels)
    text = page_text(spec.fit(samples.neuroticism())._repr_mimebundle_()["text/html"])
    assert "treat people with the same level of neuroticism differently" in text
    assert "Ability to stay equally able" in text
    assert "higher scores for gender = 2" in text
    assert "reach the cut score" in text
    assert not re.search(r"Who scores lower|DIF (costs|gives)|\bpass\b|right answers", text)


@pytest.mark.parametrize("trait", ["", " ", None, 3, "x" * 41])
def test_a_trait_must_be_a_short_phrase(trait):
    with pytest.raises(dw.SpecError, match="`trait` must be a word or phrase"):
        dw.ItemScreen(items=ITEMS, group="gender", focal=2, trait=trait)


def test_an_error_in_the_data_names_the_trait():
    spec = dw.ItemScreen(items=ITEMS, group="gender", focal=2, ability="worry", trait="neuroticism")
    with pytest.raises(dw.DataError, match="so it cannot measure neuroticism"):
        spec.fit(samples.neuroticism().assign(worry=3))


def test_a_reason_says_that_the_people_are_equal_in_the_trait_and_not_the_groups():
    spec = dw.ItemScreen(items=ITEMS, group="gender", focal="Women", trait="neuroticism", methods=[])
    reason = spec.fit(dw.datasets.neuroticism_scale()).verdicts.set_index("item").loc["N5", "reason"]
    assert reason.startswith("Among people with the same level of neuroticism, the groups differ (")
