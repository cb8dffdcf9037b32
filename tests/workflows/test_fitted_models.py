"""Every fitted model answers as the results of statsmodels do. The data are simulated."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.iolib.summary2 import summary_col

import dif_widgets as dw
from tests import samples

BOTH = "group = 0, ability:group = 0"


def people(size=600):
    rng = np.random.default_rng(0)
    ability, group, school = rng.normal(50, 10, size), rng.integers(2, size=size), rng.integers(20, size=size)
    score = (ability - 50) / 10 - 0.5 * group + rng.normal(0, 0.6, 20)[school] + rng.logistic(size=size)
    columns = {"ability": ability, "group": group, "school": school, "score": score, "yes": (score > 0) * 1}
    return pd.DataFrame(columns).assign(grade=np.digitize(score, [-1, 1]), weight=rng.uniform(1, 5, size))


def models(item, data=None, **options):
    roles = {"group": "group", "focal": 1, "ability": "ability", "reliability": 1, "cluster": "school"}
    return dw.MultilevelDIF(item=item, **roles | options).fit(people() if data is None else data).models


@pytest.mark.parametrize(("item", "fitter"), [("yes", smf.logit), ("score", smf.ols)])
def test_a_plain_regression_gives_what_statsmodels_gives(item, fitter):
    ours = models(item)["single_level"]
    theirs = fitter(f"{item} ~ ability * group", people()).fit(disp=0, use_t=False)
    assert ours.cov_params().to_numpy() == pytest.approx(theirs.cov_params().to_numpy(), rel=1e-5)
    assert ours.conf_int(0.1).to_numpy() == pytest.approx(theirs.conf_int(0.1).to_numpy(), rel=1e-5)
    assert ours.tvalues.to_numpy() == pytest.approx(theirs.tvalues.to_numpy(), rel=1e-5)
    assert ours.wald_test(BOTH).pvalue == pytest.approx(theirs.wald_test(BOTH, scalar=True).pvalue, rel=1e-4)
    gaps = (model.t_test("group + 60 * ability:group").summary_frame().to_numpy() for model in (ours, theirs))
    assert next(gaps) == pytest.approx(next(gaps), rel=1e-4)


def test_a_mixed_models_contrast_is_the_gap_after_centring_there():
    data = people()
    gap = models("yes")["nonuniform"].t_test("group + 60 * ability:group")
    centred = models("yes", data.assign(ability=data["ability"] - 60))["nonuniform"]
    assert (gap.effect.item(), gap.sd.item()) == pytest.approx((centred.params["group"], centred.bse["group"]), 1e-4)


def crossed():
    options = {"score": "mark", "person": "person", "rater": "rater", "task": "task", "group": "group"}
    return dw.RaterDIF(**options, focal=1, reference=0).fit(samples.marked_tasks()).models


@pytest.mark.parametrize(
    ("fit", "name", "shown"),
    [
        (lambda: models("grade"), "uniform", ["Cumulative logit mixed model", "0|1", "Var(intercept)", "P>|z|"]),
        (lambda: models("score"), "null", ["Linear mixed model", "Var(residual)", "ICC"]),
        (lambda: models("yes", weights="weight"), "survey_uniform", ["Design-based", "Design df", "P>|t|"]),
        (crossed, "severity", ["Linear mixed model", "Var(person)", "No. observations"]),
    ],
    ids=["ordinal", "linear", "survey", "crossed"],
)
def test_every_kind_of_model_agrees_with_its_own_summary(fit, name, shown):
    fitted = fit()
    for model in fitted.values():
        each = model.t_test(list(model.params.index))
        assert np.ravel(each.pvalue) == pytest.approx(model.pvalues.to_numpy())
        assert each.conf_int() == pytest.approx(model.conf_int().to_numpy())
        assert list(model.cov_params()) == list(model.params.index)
    text = fitted[name].summary().as_text()
    assert [words for words in shown if words not in text] == []
    assert "nan" not in text
    side_by_side = summary_col(list(fitted.values()), model_names=list(fitted)).tables[0]
    assert side_by_side.loc[fitted[name].params.index[0], name] == f"{fitted[name].params.iloc[0]:.4f}"


def test_a_groups_name_stays_text_in_html_and_latex():
    data = people().assign(group=np.resize(["a", r"<b>\x{", "50% & up"], 600))
    model = models("yes", data, focal=[r"<b>\x{", "50% & up"], reference="a")["uniform"]
    summary = model.summary()
    assert "<b>" not in summary._repr_html_()
    assert r"group[\textless{}b$>$\textbackslash{}x\{]" in summary._repr_latex_()
    assert r"group[50\% \& up]" in summary.as_latex()
    assert r"group[<b>\x{]" in summary.as_text()
    assert model.t_test("group[50% & up]").effect.item() == model.params["group[50% & up]"]


def test_a_model_that_did_not_converge_says_so_and_tests_nothing():
    data = people()
    model = models("yes", data.assign(yes=data["yes"] * (1 - data["group"])))["single_level"]
    assert "did not converge" in model.summary().as_text()
    assert model.conf_int().isna().all(axis=None)
    with pytest.raises(dw.DataError, match="did not converge"):
        model.wald_test(BOTH)
