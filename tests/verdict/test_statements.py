"""What a report says about the analysis must be true of it."""

import re
from dataclasses import replace

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.present.document.numbers import NOT_AVAILABLE
from dif_widgets.present.outlines import outline_of
from dif_widgets.present.series.verdict_prose import headline, if_reliability
from dif_widgets.workflows.series.disagreement import Cause
from tests import samples
from tests.designs import exam, marked_exam, survey
from tests.helpers import page_text, propensity, row
from tests.pupils import multilevel, pupils


def report(result, **options):
    return page_text(result.to_report("report.html", **options).read_text(encoding="utf-8"))


@pytest.mark.slow
def test_power_under_pair_matching_is_what_planted_gaps_show():
    data, rng = samples.writing(), np.random.default_rng(0)
    result = propensity(data, method="pair")
    own = row(result, "calibrated")
    gap = -(own.ci_high - own.ci_low) / 2
    fair = data["write"] - own.estimate * (data["gender"] == "male")

    def planted():
        people = data.assign(write=fair, gender=rng.permutation(data["gender"].to_numpy()))
        people["write"] += gap * (people["gender"] == "male")
        return propensity(people, method="pair").verdicts["dif"][0] != "none"

    study = dw.simulate(result, dif=gap, runs=150, n_jobs=1)
    power = study.summary.set_index("method")["flagged"]["calibrated"]
    assert power == pytest.approx(np.mean([planted() for _ in range(150)]), abs=0.15)
    assert "“write”" in page_text(study.section()._repr_mimebundle_()["text/html"])


@pytest.mark.slow
def test_only_weights_speak_for_the_population():
    data = pupils().assign(unit=lambda rows: rows.index % 80, weight=lambda rows: 1 + rows.index % 3)
    assert "survey's weights" not in report(multilevel(psu="unit").fit(data), audience="stakeholder")
    assert "survey's weights" in report(multilevel(psu="unit", weights="weight").fit(data), audience="stakeholder")


@pytest.mark.slow
def test_only_a_near_miss_is_called_borderline():
    causes = []
    for seed in range(60):
        rng = np.random.default_rng(seed)
        spec, data = survey(rng, 12, 100, focal_groups=3, dif=-0.25) if seed % 2 else exam(rng, 400, dif=-0.3)
        for finding in spec.fit(data).outcome.findings:
            found = finding.disagreement.causes if finding.disagreement else ()
            causes += found
            if Cause.TWO_TESTS in found:
                assert min(test.p_adjusted for test in finding.rows.values()) < 2 * 0.05
    assert {Cause.TWO_TESTS, Cause.OMNIBUS} <= set(causes)


def test_the_groups_odds_ratio_does_not_depend_on_where_a_cluster_covariate_starts():
    data = pupils(3000, -0.5)
    spec = multilevel(cluster_covariates=["founded"], random_slopes=["group"])
    recent, old = (spec.fit(data.assign(founded=start + data["school"])).table("odds_ratios") for start in (0, 1950))
    ratios = [table.select_dtypes(float).to_numpy()[1:] for table in (recent, old)]
    np.testing.assert_allclose(*ratios, rtol=0.01)


def test_the_survey_examples_third_group_answers_like_the_others():
    result = dw.MultilevelDIF(**samples.SURVEY_EXAMPLE | {"focal": 3}).fit(dw.datasets.health_survey())
    assert result.verdicts["magnitude"][0] == "negligible"


def first_page(result):
    return page_text(result.section("answer")._repr_mimebundle_()["text/html"])


@pytest.mark.parametrize(
    ("design", "settings"),
    [
        (exam, {"gap": 0.8, "dif": 0.3, "people": 4000}),
        (exam, {"gap": 0.5, "tilt": -0.4}),
        (exam, {"gap": 0.6, "shape": "skewed", "people": 5000}),
        (survey, {"gap": 0.5, "tilt": -0.4}),
        (survey, {"gap": 0.8, "focal_spread": 0.7, "focal_groups": 2}),
    ],
)
def test_the_slider_foretells_the_verdict_that_its_value_gives(design, settings):
    spec, data = design(np.random.default_rng(0), reliabilities=(0.8,), **settings)
    (subject,) = outline_of(spec.fit(data).outcome).wordings
    exact = 0
    for value in (0.7, 0.75, 0.8, 0.87, 0.94, 1):
        adopted = replace(spec, reliability=value).fit(data).outcome.findings
        for finding, refitted in zip(subject.analysis.findings, adopted, strict=True):
            said = if_reliability(subject, finding, value, 0.01)
            assert headline(refitted) in said or "changes close to this value" in said
            exact += headline(refitted) in said
    assert exact >= 5 * len(adopted)


def test_error_that_hides_dif_is_not_said_to_create_it():
    spec, data = exam(np.random.default_rng(0), 4000, gap=0.8, dif=0.33, reliabilities=(0.8,), reliability=0.82)
    assert "offsets the DIF" in first_page(spec.fit(data))
    assert "offsets the DIF" not in first_page(spec.fit(data.assign(task=data["task"] - 0.33 * data["group"])))


def test_a_series_that_points_the_other_way_is_said_to():
    spec, data = exam(np.random.default_rng(0), 8000, gap=1, dif=0.25, reliabilities=(0.7,), reliability=0.74)
    assert "the verdict finds uniform DIF in the opposite direction" in first_page(spec.fit(data))


def test_only_an_adjusted_p_is_shown_as_one():
    spec, data = survey(np.random.default_rng(0), focal_groups=2)
    (table,) = (block for block in spec.fit(data).section("tests").blocks if getattr(block, "name", "") == "tests")
    rows = table.page[table.page["Test"].str.endswith("All groups")]
    assert (rows["Adjusted p"] != NOT_AVAILABLE).tolist() == [True, True] + [False] * 6


@pytest.mark.slow
@pytest.mark.parametrize("raters", [False, True])
def test_a_task_that_a_group_fails_more_does_not_favour_it(raters):
    spec, data = (marked_exam if raters else exam)(np.random.default_rng(0), 3000, dif=-0.8)
    data["task"] = np.where(data["task"] > data["task"].median(), "Pass", "Fail")
    result = replace(spec, target="Fail").fit(data)
    does = "is given “Fail” more often" if raters else "answers “Fail” more readily"
    assert f"The “group = 1” group {does}" in first_page(result)
    assert not re.search("favour|scores higher|kinder", report(result))


def test_a_scale_in_falling_order_is_spoken_of_by_its_answers():
    spec, data = survey(np.random.default_rng(0), kind="ordinal", dif=0.6)
    result = replace(spec, order=sorted(data["answer"].unique().tolist(), reverse=True)).fit(data)
    assert "The “group = 0” group answers nearer to “0”" in first_page(result)
