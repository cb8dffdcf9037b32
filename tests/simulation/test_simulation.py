from dataclasses import replace
from itertools import count

import joblib
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import dif_widgets as dw
from dif_widgets.progress import quiet
from dif_widgets.simulation.multilevel import Survey
from dif_widgets.workflows.dispatch import fit_unchecked
from tests import samples
from tests.cluster import on_dask
from tests.helpers import page_text, pdf_pages, row

SMALL = {"clusters": 10, "size": 40, "dif": [0, -1], "runs": 10}


@pytest.mark.slow
def test_a_seed_gives_the_same_runs_on_one_process_on_two_and_on_a_dask_cluster():
    alone = dw.simulate("multilevel", n_jobs=1, **SMALL).runs
    pd.testing.assert_frame_equal(dw.simulate("multilevel", n_jobs=2, **SMALL).runs, alone, check_exact=True)
    with joblib.parallel_config(backend="multiprocessing"):
        pd.testing.assert_frame_equal(dw.simulate("multilevel", n_jobs=1, **SMALL).runs, alone, check_exact=True)
    with on_dask() as client:
        pd.testing.assert_frame_equal(dw.simulate("multilevel", **SMALL).runs, alone, check_exact=True)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    assert not dw.simulate("multilevel", n_jobs=1, seed=1, **SMALL).runs.equals(alone)


@pytest.mark.slow
def test_the_summary_shows_the_published_series_bias():
    study = dw.simulate("propensity", people=800, gap=[0, 0.7], runs=40, n_jobs=1)
    summary = study.summary.set_index(["method", "gap"])
    published, calibrated = summary.loc["published", 0.7], summary.loc["calibrated", 0.7]
    assert published["bias"] < -10 * published["bias_se"]
    assert abs(calibrated["bias"]) < 3 * calibrated["bias_se"]
    assert published["coverage"] < 0.3 < 0.85 < calibrated["coverage"]
    assert published["flagged_se"] == pytest.approx(np.sqrt(published["flagged"] * (1 - published["flagged"]) / 40))
    for name in ("flagged", "bias", "coverage"):
        assert "vega-lite" in study.plot(name).to_dict()["$schema"]


def test_failed_fits_are_counted():
    summary = dw.simulate("multilevel", clusters=3, size=6, runs=6, n_jobs=1).summary.set_index("method")
    assert summary.loc["calibrated", ["runs", "failed", "flagged"]].tolist() == [6, 6, 0]


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_progress_is_reported_and_can_cancel(n_jobs, monkeypatch):
    monkeypatch.setattr("dif_widgets.progress.monotonic", count().__next__)
    seen = {}

    def progress(stage):
        seen[stage] = None
        if len(seen) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dw.simulate("multilevel", n_jobs=n_jobs, progress=progress, **SMALL | {"runs": 50_000})
    assert list(seen) == [f"Simulated {done} of 100,000 data sets" for done in range(3)]


def test_a_share_has_wilsons_interval_even_when_all_runs_agree():
    study = dw.simulate("multilevel", n_jobs=1, **SMALL | {"dif": [0, -0.5, -4]})
    assert study.summary["flagged"].iloc[-1] == 1
    expected = proportion_confint(study.summary["flagged"] * 10, 10, method="wilson")
    np.testing.assert_allclose(study.interval("flagged"), expected, atol=1e-4)  # z is rounded to 1.96


def test_the_verdicts_of_one_run_count_for_less_when_they_go_together():
    study = dw.simulate("screen", people=300, items=8, studied=4, runs=4, n_jobs=1)
    for shares, trials in (([0.5, 0.5, 0.5, 0.5], 16), ([0, 0, 1, 1], 4)):
        low, _ = replace(study, runs=study.runs.assign(flagged=np.repeat(shares, 2))).interval("flagged")
        assert low[0] == pytest.approx(proportion_confint(trials / 2, trials, method="wilson")[0], abs=1e-4)


@pytest.mark.parametrize(("missingness", "by_score", "by_answer"), [("MCAR", 0, 0), ("MAR", -1, -1), ("MNAR", -1, -1)])
def test_missing_answers_follow_their_cause(missingness, by_score, by_answer):
    whole, holed = (
        Survey(size=1000, missing=share, missingness=missingness).draw(np.random.default_rng(0)) for share in (0, 0.3)
    )
    gone = holed["answer"].isna()
    assert gone.mean() == pytest.approx(0.3, abs=0.001)
    assert [np.sign(round(gone.corr(whole[column]) * 10)) for column in ("score0", "answer")] == [by_score, by_answer]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["writing_result", "survey_result"])
def test_a_power_curve_is_about_as_precise_as_the_users_own_analysis(name, request):
    result = request.getfixturevalue(name)
    study = dw.simulate(result, runs=4, n_jobs=1)
    own, runs = row(result, "calibrated"), study.runs.query("method == 'calibrated'")
    size = (runs["ci_high"] - runs["ci_low"]).median() * abs(study.summary["true_size"].min() / study.designs[-1].dif)
    assert size == pytest.approx((own.ci_high - own.ci_low) * own.effect_size / own.estimate, rel=0.3)
    assert "Is the sample big enough? DIF of about" in " ".join(
        pdf_pages(result.to_report("report.pdf", simulation=study))
    )


def test_several_settings_can_vary_at_once():
    study = dw.simulate(
        "multilevel", clusters=8, size=[30, 60], missingness=["MCAR", "MNAR"], missing=0.2, runs=2, n_jobs=1
    )
    assert study.summary[["size", "missingness"]].drop_duplicates().shape == (4, 2)
    assert [block["type"] for block in study.section().to_json()["blocks"]] == [
        "text",
        "figure",
        "figure",
        "figure",
        "table",
    ]


@pytest.mark.parametrize(
    ("design", "settings", "message"),
    [
        ("multilevl", {}, "Did you mean “multilevel”"),
        ("multilevel", {"cluster": 5}, "no setting `cluster`. Did you mean “clusters”"),
        ("multilevel", {"icc": [0.1, 1.5]}, "`icc` must be at least 0 and below 1"),
        ("multilevel", {"size": (10, 20)}, "use a list to vary it"),
        ("propensity", {"people": 10**8}, "limit is 2,000,000"),
        ("raters", {"people": 1_500_000}, "has 3,000,000 rows"),
        ("propensity", {"runs": 0}, "`runs` must be a whole number"),
    ],
)
def test_bad_settings_are_named(design, settings, message):
    with pytest.raises(dw.SpecError, match=message):
        dw.simulate(design, **settings)


def test_failures_lead_the_reading_and_guessing_has_no_single_true_gap():
    hopeless = dw.simulate("multilevel", clusters=2, size=3, dif=[0, -1], runs=3, n_jobs=1).section().blocks[0].text
    assert hopeless.startswith("100% of the simulated data sets were untestable")
    assert "false alarm" not in hopeless
    assert dw.simulate("multilevel", dif=-0.8, guessing=0.25, runs=2, n_jobs=1).summary["bias"].isna().all()


@pytest.mark.slow
def test_stakeholders_are_spared_the_simulations_terms(writing_result):
    study = dw.simulate("propensity", people=300, dif=[0, -1], runs=2, n_jobs=1)
    for audience, technical in (("stakeholder", False), ("analyst", True)):
        report = writing_result.to_report("report.html", audience=audience, simulation=study)
        text = page_text(report.read_text(encoding="utf-8"))
        assert "rate of false alarms" in text
        assert [term in text for term in ("Monte Carlo", "Coverage", "Bias", "seed", "2 conditions")] == [technical] * 5
        assert ("for the published" in text) == technical


def test_dif_in_both_directions_is_told_apart_and_judged_by_the_harder():
    study = dw.simulate("multilevel", n_jobs=1, **SMALL | {"dif": [-1, 0, 1], "runs": 2})
    assert study.section().blocks[-1].page.iloc[::2, 0].tolist() == ["-2.35", "0", "2.35"]
    one_way = replace(study, runs=study.runs.assign(flagged=(study.runs["condition"] == 0) * 1.0))
    assert one_way.detectable == np.inf


def test_a_column_may_be_called_self(pupils):
    spec = dw.PropensityDIF(**samples.WRITING | {"item": "self"})
    study = dw.simulate(spec.fit(pupils.rename(columns={"write": "self"})), runs=1, n_jobs=1)
    assert not study.runs["failed"].any()


def test_another_focal_group_that_is_untestable_does_not_spoil_the_curve():
    design = Survey(clusters=10, size=60)
    data = design.draw(np.random.default_rng(0))
    data.loc[:6, "group"] = 2
    result = dw.MultilevelDIF(**design.spec().options() | {"focal": [1, 2]}).fit(data)
    assert (result.verdicts["dif"] == "untestable").tolist() == [False, True]
    assert not dw.simulate(result, runs=2, n_jobs=1).runs.query("method == 'calibrated'")["failed"].any()


def test_a_simulated_survey_is_scored_as_a_whole_analysis_of_it_would_be():
    design = Survey(clusters=10, size=60, kind="ordinal", dif=-1.0)
    data = design.draw(np.random.default_rng(0))
    whole = fit_unchecked(design.spec(), data)
    scores = design.analyse(design.spec(), data, quiet)
    uniform = [whole.only.row(method, "uniform", whole.findings[0].contrast) for method in ("multilevel", "calibrated")]
    assert [(score.estimate, score.ci_low) for score in scores] == [(own.estimate, own.ci_low) for own in uniform]
    assert scores[1].flagged == whole.findings[0].flagged
