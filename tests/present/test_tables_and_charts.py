import altair as alt
import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.document.tables import Table
from dif_widgets.present.outlines import outline_of
from tests import designs
from tests.cases import CASES, case
from tests.helpers import row


def blocks(result, kind):
    return [
        block for section in outline_of(result.outcome).built() for block in section.blocks if isinstance(block, kind)
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in CASES if name != "tasks"])
def test_every_table_and_chart_can_be_had_by_name(name):
    result = case(name)
    for table in blocks(result, Table):
        assert isinstance(result.table(table.name), pd.DataFrame)
        assert "nan" not in {cell.lower() for cells in table.to_json()["rows"] for cell in cells}
    for figure in blocks(result, Figure):
        item = result.outcome.findings[0].subject if figure.name == "item_curves" else None
        assert (
            "vega-lite" in result.plot(figure.name, item).to_dict()["$schema"]
        )  # validates against Vega-Lite's schema


def test_an_unknown_name_lists_the_known_ones(writing_result):
    with pytest.raises(dw.DIFError, match=r"Did you mean “love”\? It has “verdict”, “propensity”, “jitter”"):
        writing_result.plot("lov")


def test_the_model_tables_use_each_papers_numbers(writing_result, survey_result):
    writing, survey = (outline_of(result.outcome).find(Table, "models") for result in (writing_result, survey_result))
    assert writing.page.columns[1:].str[:7].tolist() == [f"Model {n}" for n in (1, 2, 3, 4)]
    table = survey.page.set_index("Term")
    assert table.columns.tolist() == [
        "Model 0: Null",
        "Model 1: Uniform",
        "Model 2: Nonuniform",
        "Model 3: Single level",
    ]
    assert table.loc["AIC", "Model 1: Uniform"] == f"{survey_result.models['uniform'].aic:,.1f}"
    numbers = survey_result.table("models").set_index(["model", "term"])
    assert numbers.loc[("uniform", "Group"), "se"] == survey_result.models["uniform"].bse["group"]


def test_fitted_curves_pass_through_the_observed_points(survey_result, writing_result):
    for result, tolerance in ((survey_result, 0.015), (writing_result, 0.25)):
        fitted, observed = result.outcome.only.curves.fitted(), result.outcome.only.curves.observed()
        for group, points in observed.groupby("group"):
            line = fitted[fitted["group"] == group]
            assert (
                np.abs(np.interp(points["ability"], line["ability"], line["expected"]) - points["observed"]).mean()
                < tolerance
            )


def test_our_charts_show_without_the_network_and_others_are_left_alone(writing_result):
    assert list(writing_result.plot("love").properties(width=300)._repr_mimebundle_()) == ["image/svg+xml"]
    assert list(alt.Chart(pd.DataFrame({"x": [1]})).mark_point()._repr_mimebundle_()) == ["text/html"]


@pytest.mark.slow
def test_charts_carry_aggregates_only():
    spec, data = designs.exam(np.random.default_rng(0), people=30000)
    result = spec.fit(data)
    for figure in blocks(result, Figure):
        assert sum(map(len, figure.draw().to_dict()["datasets"].values())) < 1100


def test_changing_a_table_changes_no_result():
    result = case("poor balance")
    for name in ("verdicts", "tests", "sensitivity"):
        table = result.table(name)
        table["mine"] = 1
        assert "mine" not in result.table(name)


def test_what_a_workflow_lacks_is_said_in_the_users_terms():
    with pytest.raises(AttributeError, match="This result of RaterDIF has no `matching`"):
        _ = case("raters").matching
    with pytest.raises(dw.DIFError, match="This result has no grouping “urban”"):
        case("moderate").grouping("urban")
    assert (case("moderate").matching, case("moderate").sensitivity, case("moderate").critical_gamma) == (None,) * 3


def test_the_raters_to_review_come_with_their_gaps_as_numbers():
    (listed,) = case("raters").table("review").itertuples()
    assert listed.gap_average == row(case("raters"), "calibrated", item=listed.rater).estimate


def test_a_simulations_chart_keeps_opposite_gaps_apart_and_names_its_panels():
    study = dw.simulate("screen", runs=1, n_jobs=1, dif=[-0.5, 0.5], people=400, items=[8, 10], gap=[0.5, 1.5])
    (points,) = (rows for rows in study.plot().to_dict()["datasets"].values() if "panel" in rows[0])
    assert {np.sign(point["x"]) for point in points} == {-1, 1}
    assert points[0]["panel"] == "items = 8, gap = 0.5"
    assert "for the classical Mantel-Haenszel test" in str(
        dw.simulate("screen", runs=1, n_jobs=1, dif=0).section().blocks[0]
    )
