"""The text for a paper says what the result's tables say."""

import re
from dataclasses import replace

import docx
import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.present.document.html import render
from dif_widgets.present.document.numbers import fixed
from dif_widgets.present.sections.references import REFERENCES
from tests import samples
from tests.cases import AWKWARD, CASES, case
from tests.helpers import paper_parts, row

ITEMS = ["N1", "N2", "N3", "N4", "N5"]


def part(result, heading):
    return " ".join(paper_parts(result)[heading])


def test_the_method_names_the_item_the_groups_and_the_covariates():
    method = part(case("tasks"), "Method")
    assert "in “write” and “passed” was examined in 200 respondents" in method
    assert "“male” (n = 91) was compared with the reference group, “female” (n = 109)" in method
    assert "Ability was measured by “read”, “math”, “science” and “socst”." in method
    assert "“race”, “ses”, “schtyp” and “prog”" in method


def test_the_results_agree_with_the_table_of_tests():
    result = case("tasks").task("write")
    own, published = row(result, "calibrated"), row(result, "published")
    low, high = (fixed(own[end] * own["effect_size"] / own["estimate"]) for end in ("ci_low", "ci_high"))
    text = part(result, "Results")
    assert "in “write” was examined" in part(result, "Method")
    assert repr(result).startswith("DIF report: write, by gender")
    assert (
        f"“write” showed large uniform DIF: the average gap was {fixed(own['effect_size'])} SD, 97.5% CI [{low}, "
        f"{high}], t({own['df']:g}) = {fixed(own['statistic'])}, adjusted p < .001."
    ) in text
    assert f"χ²(1) = {fixed(published['statistic'])}, p < .001" in text
    assert f"up to Γ = {fixed(result.critical_gamma)}" in text


@pytest.mark.slow
def test_a_reversed_items_gap_and_statistic_both_follow_the_answers_given():
    spec, data = dw.ItemScreen(items=ITEMS, group="gender", focal=2), samples.neuroticism()
    found = [
        re.search(r"“N5” showed \w+ uniform DIF: the average gap was (\S+) SD.*? z = (\S+),", part(one, "Results"))
        for one in (spec.fit(data), spec.fit(data.assign(N5=7 - data["N5"])))
    ]
    plain, turned = ([float(number.replace("−", "-")) for number in one.groups()] for one in found)
    assert min(plain) > 0
    assert turned == pytest.approx(-np.array(plain), abs=0.02)


def test_no_rater_is_named_and_a_persons_second_rating_is_not_called_unusable():
    result = case("raters")
    assert "DIF was flagged in 1 of the 12 raters" in part(result, "Results")
    assert not [name for name in result.verdicts["item"] if name in str(paper_parts(result))]
    assert "we left out" not in part(case("rated task"), "Method")
    assert "The data were simulated." in part(result, "Method")


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_every_kind_of_result_has_results_and_a_reference_for_every_citation(name):
    parts = paper_parts(case(name))
    assert re.search(r"DIF|inconclusive|could not be tested", " ".join(parts["Results"]))
    assert not re.search(r"\b(nan|None|inf)\b|\{trait|\ufdd1|\[–", " ".join(map(" ".join, parts.values())))
    cited = set(re.findall(r"\(([^()]+, \d{4})\)", " ".join(parts["Method"])))
    assert sorted(parts.get("References", [])) == sorted(REFERENCES[key] for key in cited)


@pytest.mark.slow
def test_an_audit_has_results_for_each_grouping():
    spec = dw.ItemScreen(items=ITEMS, group=["gender", "band"])
    results = paper_parts(replace(spec, rule="ets").fit(samples.neuroticism()))["Results"]
    assert [text.split(":")[0] for text in results if text.startswith("By ")] == ["By “gender”", "By “band”"]
    assert "adjusted" not in " ".join(results)


def test_symbols_and_journals_are_in_italics_and_the_users_text_is_not_markup():
    result = case("awkward names")
    html = render(result.section("paper").to_json()["blocks"])
    assert {"n", "p", "t", "SD", "Biometrics, 63"} <= set(re.findall("<i>(.*?)</i>", html))
    assert AWKWARD["write"] not in html
    assert AWKWARD["write"] in part(result, "Results")


@pytest.mark.slow
def test_word_keeps_the_italics(writing_result):
    document = docx.Document(writing_result.to_report("report.docx"))
    assert {"p", "Biometrics, 63"} <= set(document.element.xpath("//w:r[.//w:rStyle/@w:val='Emphasis']/w:t/text()"))


def test_the_method_says_why_people_were_left_out():
    data = samples.neuroticism().dropna(subset=ITEMS)
    data = data.assign(gender=data["gender"].mask(np.arange(len(data)) < 40, 3))
    method = part(dw.ItemScreen(items=ITEMS, group="gender", focal=2, reference=1).fit(data), "Method")
    assert "we left out 40 for people who were in neither group." in method
