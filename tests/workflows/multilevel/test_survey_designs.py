"""Replicate weights and lonely strata."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import hadamard

import dif_widgets as dw
from dif_widgets.stats.calibrated.survey import SurveyDesign
from tests.helpers import assert_same_tests, page_text, row

ZONES = 15


def people():
    rng = np.random.default_rng(0)
    zone, half, group = (rng.integers(count, size=3000) for count in (ZONES, 2, 2))
    score, local = rng.normal(size=3000), rng.normal(0, 0.4, (ZONES, 2))[zone, half]
    answer = (score + local * group + rng.logistic(size=3000) > 0) * 1
    columns = {"zone": zone, "half": half, "group": group, "score": score, "answer": answer}
    return pd.DataFrame(columns).assign(weight=rng.uniform(5, 20, 3000), region=rng.integers(6, size=3000))


def gap(data, **design):
    options = {"item": "answer", "group": "group", "focal": 1, "ability": "score", "reliability": 1}
    return row(dw.MultilevelDIF(**options, cluster="region", **{"weights": "weight"} | design).fit(data), "calibrated")


def with_replicates(data, signs):
    """`signs` are zones by replicates: how far each replicate leans to the first half of each zone."""
    factors = 1 + signs[data["zone"]] * (1 - 2 * data[["half"]].to_numpy())
    replicates = pd.DataFrame(factors * data[["weight"]].to_numpy()).add_prefix("r")
    return data.join(replicates), list(replicates)


@pytest.mark.parametrize(
    "signs",
    [np.eye(ZONES), np.hstack([np.eye(ZONES), -np.eye(ZONES)]), hadamard(16)[1:], 0.5 * hadamard(16)[1:]],
    ids=["paired jackknife", "full jackknife", "balanced", "Fay"],
)
def test_replicates_give_the_error_of_the_design_that_they_were_made_from(signs):
    data, names = with_replicates(people(), signs)
    replicated, linearised = gap(data, replicates=names), gap(data, strata="zone", psu="half")
    assert (replicated.estimate, replicated.se, replicated.df) == pytest.approx(
        (linearised.estimate, linearised.se, ZONES)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        partial(dw.MultilevelDIF, item="answer", ability="score", reliability=1, cluster="region"),
        partial(dw.ItemScreen, items=["answer", "second", "third"], ability="score"),
    ],
    ids=["multilevel", "screen"],
)
def test_a_given_multiplier_is_used_and_either_one_is_printed(spec):
    data, names = with_replicates(people(), 0.5 * hadamard(16)[1:])  # Fay's multiplier is 1 / (16 × 0.5²)
    noise = np.random.default_rng(1).logistic(size=(2, len(data)))
    data["second"], data["third"] = (data["score"].to_numpy() + noise > 0) * 1
    options = {"group": "group", "focal": 1, "weights": "weight", "replicates": names}
    # A screen's errors are never below the model's own, so these are large enough to lift them clear of that.
    implied, four, given = (spec(**options, replicate_multiplier=one).fit(data) for one in (None, 4, 9))
    errors = [row(result, "calibrated", item="answer").se for result in (four, given)]
    assert errors[1] == pytest.approx(errors[0] * 1.5, rel=1e-3)
    assert_same_tests(implied, spec(**options, replicate_multiplier=0.25).fit(data))
    assert "16 replicate weights, with a multiplier of 0.25, which is what" in " ".join(implied.notes)
    report = page_text(given.to_report("report.html").read_text("utf-8"))
    assert "multiplier of 9, as given. The weights themselves imply 0.25." in report


def test_replicates_that_cannot_be_right_are_named():
    data, names = with_replicates(people(), np.eye(ZONES))
    with pytest.raises(dw.DataError, match="if these are factors"):
        gap(data.assign(**{name: data[name] / data["weight"] for name in names}), replicates=names)
    with pytest.raises(dw.SpecError, match="need the full sample's weight"):
        gap(data, replicates=names, weights=None)
    with pytest.raises(dw.SpecError, match="`psu` does not apply with replicate weights"):
        gap(data, replicates=names, psu="half")
    with pytest.raises(dw.SpecError, match="`replicate_multiplier` does not apply without replicate weights"):
        gap(data, replicate_multiplier=0.05)
    with pytest.raises(dw.SpecError, match="must be a number above 0"):
        gap(data, replicates=names, replicate_multiplier=0)


def test_a_lonely_unit_is_centred_as_in_r():
    """svytotal's variance, with survey.lonely.psu = "adjust"."""
    values, strata = np.array([[1.0, 4, 2, 9, 5, 7]]), np.array([0, 0, 1, 1, 1, 2])
    design = SurveyDesign(weights=np.ones(6), units=np.arange(6), stratum_of_unit=strata)
    assert design.variance(values, design.units)[0, 0] == pytest.approx(51.44444, abs=1e-5)


def test_a_lonely_stratum_is_noted():
    data = people().query("zone > 1 or half == 0")
    spec = dw.MultilevelDIF(
        item="answer", group="group", focal=1, ability="score", cluster="region", strata="zone", psu="half"
    )
    assert "only one sampling unit in 2 strata" in " ".join(spec.fit(data).notes)
