"""The models of invariance and the groups' means agree with mirt's. invariance.R made invariance.json."""

import json
from pathlib import Path

import pytest
from scipy.stats import chi2

import dif_widgets as dw
from tests import samples

R = json.loads(Path(__file__).with_name("invariance.json").read_text())
RATINGS = [f"N{number}" for number in range(1, 6)]


def screen(case, **options):
    if case == "binary":
        data = samples.worries()
        return dw.ItemScreen(items=data.columns[:10], group="group", focal=1, guessing=False, **options).fit(data)
    if case == "two_groups":
        return dw.ItemScreen(items=RATINGS, group="gender", focal=2, rating_model="graded").fit(samples.neuroticism())
    options = options or {"focal": [1, 2], "reference": 0, "methods": []}
    return dw.ItemScreen(items=RATINGS, group="band", rating_model=case, **options).fit(samples.neuroticism())


@pytest.mark.slow
@pytest.mark.parametrize("case", list(R))
def test_the_three_models(case):
    table = screen(case).table("invariance").set_index("model")
    assert table.index.tolist() == list(R[case])
    for model, theirs in R[case].items():
        ours = table.loc[model]
        assert ours["parameters"] == theirs["parameters"]
        # The two programs integrate on different nodes.
        assert ours["log_likelihood"] == pytest.approx(theirs["llf"], abs=0.01)
        assert (ours["aic"], ours["bic"]) == pytest.approx((theirs["aic"], theirs["bic"]), abs=0.02)
    for wider, model in (("configural", "metric"), ("metric", "scalar")):
        statistic = 2 * (R[case][wider]["llf"] - R[case][model]["llf"])
        df = R[case][wider]["parameters"] - R[case][model]["parameters"]
        assert tuple(table.loc[model, ["statistic", "df"]]) == pytest.approx((statistic, df), abs=0.02)
        assert table.loc[model, "p_value"] == pytest.approx(chi2.sf(statistic, df), rel=0.02)


@pytest.mark.slow
def test_means_that_ignore_dif_are_the_scalar_models():
    """Ours let each trait depart from the normal, which moves a mean by about a hundredth."""
    means, sds = (R["graded"]["scalar"][name] for name in ("means", "sds"))
    pair = screen("two_groups").table("group_means")["mean_ignoring_dif"]
    assert pair.tolist() == pytest.approx(R["two_groups"]["scalar"]["means"], abs=0.02)
    from_average = [(mean - sum(means) / 3) / (sum(sds) / 3) for mean in means]
    ours = screen("graded", compare="all").table("group_means")["mean_ignoring_dif"]
    assert ours.tolist() == pytest.approx(from_average, abs=0.02)
