"""Agreement with R on real data. reference.R made reference.json; no test needs R itself."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.stats.mixed.quadrature import fit_by_quadrature
from dif_widgets.stats.mixed.random_terms import RandomTerms
from dif_widgets.stats.regression.logit import expand
from tests import samples
from tests.helpers import multilevel, propensity, row

R = json.loads(Path(__file__).with_name("reference.json").read_text())
PERSONALITY = {"ability": "rest", "cluster": "education"}
SCHOOLS = {"group": "sx", "focal": "Female", "ability": "ses"}
SURVEY = SCHOOLS | {"cluster": "region", "weights": "weight", "strata": "stratum", "psu": "unit"}
R_NAMES = {"one": "livch[1]", "two": "livch[2]", "more": "livch[3+]", "public": "sector[Public]"}
R_NAMES |= {level: f"group[{level}]" for level in ("middle", "older")}

FITS = {
    "contraception": lambda: multilevel(samples.contraception()),
    "slope": lambda: multilevel(samples.contraception(), random_slopes=["group"]),
    "covariates": lambda: multilevel(samples.contraception(), covariates=["livch"]),
    "ordinal": lambda: dw.MultilevelDIF(item="A5", group="gender", focal=2, **PERSONALITY).fit(samples.personality()),
    "three_groups": lambda: dw.MultilevelDIF(item="agrees", group="band", focal=["middle", "older"], **PERSONALITY).fit(
        samples.personality()
    ),
    "schools": lambda: dw.MultilevelDIF(item="mAch", cluster="school", **SCHOOLS).fit(samples.schools()),
    "cluster_covariate": lambda: dw.MultilevelDIF(
        item="mAch", cluster="school", random_slopes=["ability", "group"], cluster_covariates=["sector"], **SCHOOLS
    ).fit(samples.schools()),
    "survey_binary": lambda: dw.MultilevelDIF(item="passed", **SURVEY).fit(samples.clustered_survey()),
    "survey_continuous": lambda: dw.MultilevelDIF(item="mAch", **SURVEY).fit(samples.clustered_survey()),
    "survey_ordinal": lambda: dw.MultilevelDIF(item="grade", **SURVEY).fit(samples.clustered_survey()),
    "matched": lambda: propensity(samples.writing(), sets="set"),
    "unmatched": lambda: propensity(samples.writing(), method="pair"),
    "conditional": lambda: propensity(samples.writing(), item="passed", sets="set"),
}


@pytest.mark.parametrize("case", FITS)
def test_models(case):
    models = FITS[case]().models
    for name, expected in R[case].items():
        model = models[name]
        for r_term, estimate in expected["params"].items():
            term, error = ":".join(R_NAMES.get(part, part) for part in r_term.split(":")), expected["bse"][r_term]
            # R's optimisers stop within about a hundredth of a standard error, and its Hessians are numerical.
            assert model.params[term] == pytest.approx(estimate, abs=0.01 * error), (name, term)
            assert model.bse[term] == pytest.approx(error, rel=0.01), (name, term)
        if "llf" in expected:
            assert model.llf == pytest.approx(expected["llf"], abs=0.005)
        if "cov_re" in expected:
            assert (model.aic, model.bic) == pytest.approx((expected["aic"], expected["bic"]), abs=0.01)
            assert model.cov_re.to_numpy().ravel() == pytest.approx(expected["cov_re"], rel=0.01, abs=1e-3)
        assert model.converged


@pytest.mark.parametrize("case", ["survey_binary", "survey_continuous"])
def test_survey_regression_is_svyglm_to_six_digits(case):
    result = FITS[case]()
    for name, expected in R[case].items():
        for part, values in expected.items():
            assert getattr(result.models[name], part).to_dict() == pytest.approx(values, rel=1e-6, abs=0)
    exact = replace(result.spec, reliability=1).fit(result.outcome.responses.data)
    verdict, expected = row(exact, "calibrated"), R[case]["survey_uniform"]
    assert (verdict.estimate, verdict.se) == pytest.approx(
        (expected["params"]["group"], expected["bse"]["group"]), rel=1e-6
    )


@pytest.mark.parametrize(
    ("case", "columns"), [("contraception", "use district age urban"), ("households", "answer household ability group")]
)
def test_quadrature_is_glmer_with_25_points(case, columns):
    answer, cluster, ability, group = columns.split()
    data, expected = getattr(samples, case)().sort_values(cluster), R["quadrature"][case]
    yes, focal = (data[name].isin(["Y", 1]).to_numpy(float) for name in (answer, group))
    trials = expand(np.array([1 - yes, yes])).with_terms(np.array([data[ability], focal]))
    fit = fit_by_quadrature(trials, RandomTerms(np.ones((1, yes.size))), data[cluster].factorize()[0], trials.start)
    terms = ["ability", "group", "intercept"]
    errors = np.array([expected["bse"][term] for term in terms])
    assert (np.abs(fit.coef - [expected["params"][term] for term in terms]) < 0.01 * errors).all()
    assert np.sqrt(np.diag(fit.cov)) == pytest.approx(errors, rel=0.01)
    assert fit.llf == pytest.approx(expected["llf"], abs=0.005)


def test_model_0_of_the_multilevel_paper():
    spec = dw.MultilevelDIF(item="answer", group="group", focal=1, ability="score", cluster="education")
    null = spec.fit(samples.nsduh_counts()).models["null"]
    assert round(null.params["intercept"], 2) == -1.03
    # glmer on the 11 rows of counts. On 43,671 single rows its numerical Hessian gives the paper's 0.15.
    assert null.bse["intercept"] == pytest.approx(0.15615, rel=1e-3)
    assert (round(null.cov_re.iloc[0, 0], 2), round(null.icc, 3)) == (0.25, 0.071)
    assert (round(null.deviance), round(null.bic), null.nobs) == (56455, 56477, 43671)


def test_nakagawa_r_squared(women):
    # lme4's fit, by Nakagawa's formulas.
    uniform = multilevel(women).models["uniform"]
    assert (uniform.icc, uniform.r2_marginal, uniform.r2_conditional) == pytest.approx(
        (0.05501, 0.02624, 0.07981), abs=2e-4
    )


def test_cluster_effects(women):
    effects = multilevel(women).table("cluster_effects")
    large = women.groupby("district").size() >= 5
    for column, values in R["cluster_effects"].items():
        assert effects[column].tolist() == pytest.approx(np.array(values)[large], abs=1e-3)


def test_mantel_haenszel(women):
    mh = row(multilevel(women), "mh")
    assert mh.statistic == pytest.approx(R["mh"]["statistic"])
    assert np.exp([mh.estimate, mh.ci_low, mh.ci_high]) == pytest.approx([R["mh"]["odds_ratio"], *R["mh"]["interval"]])
    assert (mh.effect_size, mh.magnitude) == (pytest.approx(2.35 * np.log(R["mh"]["odds_ratio"])), "C")


def test_check_of_proportional_odds():
    test = FITS["ordinal"]().outcome.proportional_odds["group"]
    assert (test.statistic, test.df) == (pytest.approx(R["proportional_odds"]["group"], abs=0.01), 4)


MAHALANOBIS = {"distance": "mahalanobis", "covariates": ["age", "educ", "re74"]}
MATCHINGS = {
    "full": {"max_ratio": 8},
    "pair": {"method": "pair"},
    "one_to_two": {"method": "pair", "ratio": 2},
    "exact": {"max_ratio": 10, "exact": ["married"]},
    "caliper_full": {"max_ratio": 400, "caliper": 0.05},
    "caliper_pair": {"method": "pair", "caliper": 0.1},
    "mahalanobis_pair": {"method": "pair", **MAHALANOBIS},
    "mahalanobis_full": {"max_ratio": 4, **MAHALANOBIS},
}


@pytest.mark.parametrize("case", MATCHINGS)
def test_matching_reaches_optmatch_s_optimum(case):
    matching, expected = (
        dw.PropensityDIF(**samples.LALONDE | MATCHINGS[case]).match(samples.lalonde()),
        R["matchings"][case],
    )
    assert matching.subclass.notna().sum() == expected["matched"]
    assert matching.total_distance == pytest.approx(expected["total"], rel=1e-5)  # optmatch rounds its distances


def test_weights_and_balance_follow_matchit():
    expected = R["balance"]
    matching = dw.PropensityDIF(**samples.LALONDE, sets="set").match(samples.lalonde().assign(set=expected["sets"]))
    assert matching.weights.tolist() == pytest.approx(expected["weights"])
    for column in ("smd_before", "smd_after", "variance_ratio_before", "variance_ratio_after"):
        assert matching.balance[column].to_numpy() == pytest.approx(
            np.array(expected[column], dtype=float), abs=1e-6, nan_ok=True
        )


def test_rosenbaum_bounds_follow_sensitivityfull(pupils):
    expected = json.loads(Path(__file__).with_name("senfm.json").read_text())
    bounds = propensity(pupils.assign(set=expected["sets"]), sets="set", alternative="less").sensitivity.set_index(
        "gamma"
    )
    ours, theirs = bounds.loc[[1.0, 1.2, 1.5, 2.0], "p_value_raw"].tolist(), list(expected["p_values"].values())
    assert ours[:3] == pytest.approx(theirs[:3], rel=1e-8)
    # At 2, some sets have two worst cases with one mean. The method takes the larger variance; R leaves it to rounding.
    assert theirs[3] < ours[3] < 1.001 * theirs[3]
