"""People's scores. All data here are simulated."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import dif_widgets as dw
from dif_widgets.cli import main
from dif_widgets.present.catalogue import all_tables
from dif_widgets.present.outlines import outline_of
from dif_widgets.workflows.screen.scores import scale

ITEMS = [f"q{number}" for number in range(14)]
LONG = {"person": "id", "long": {"item": "variable", "response": "value"}}
DROP_BIASED = dict.fromkeys(ITEMS[:3], "drop")


def people(size=3000, groups="AB", biased=3, dif=-1.2, steps=1):
    """Group B is half an SD lower, and finds the first few items harder."""
    rng = np.random.default_rng(1)
    group = rng.choice(list(groups), size)
    trait = rng.normal(size=size) - 0.5 * (group == "B") + 0.5 * (group == "C")
    eta = rng.uniform(1.2, 1.9, len(ITEMS)) * (trait[:, None] - rng.uniform(-0.8, 0.8, len(ITEMS)))
    eta[:, :biased] += dif * (group == "B")[:, None]
    answers = (rng.random((*eta.shape, 1)) < expit(eta[..., None] + np.linspace(-3, 3, steps + 2)[1:-1])).sum(axis=2)
    about = {
        "id": [f"{number:05}" for number in rng.permutation(size)],
        "g": group,
        "sex": rng.choice(["F", "M"], size),
    }
    return pd.DataFrame(answers, columns=ITEMS).assign(**about, trait=trait)


def fit(data, **options):
    return dw.ItemScreen(**{"items": ITEMS, "group": "g", "focal": "B", "methods": []} | options).fit(data)


def biases(scores, data):
    """How much lower group B scores than members of A with the same trait, allowing for DIF and ignoring it."""
    terms = np.column_stack([data["g"] == "B", data["trait"], np.ones(len(data))])
    kept = data["g"].isin(["A", "B"]) & scores["theta"].notna()
    return np.linalg.lstsq(terms[kept], scores.loc[kept, ["theta", "theta_ignoring_dif"]], rcond=None)[0][0]


def assert_fair(scores, data):
    allowing, ignoring = biases(scores, data)
    assert scores.index.equals(data.index)
    assert abs(allowing) < 0.07
    assert ignoring < allowing - 0.08


@pytest.fixture(scope="module")
def data():
    return people().set_axis(np.arange(3000)[::-1] * 2)


@pytest.fixture(scope="module")
def result(data):
    return fit(data, cut_score=7)


def test_scores_lose_the_bias_and_know_their_error(result, data):
    scores = result.scores()
    assert list(scores) == ["theta", "se", "theta_ignoring_dif"]
    assert_fair(scores, data)
    assert ((scores["theta"] - data["trait"]) / scores["se"])[data["g"] == "A"].std() == pytest.approx(1, abs=0.06)


def test_the_same_answers_earn_the_same_score_in_every_group(result, data):
    for scores, items in [
        (result.scores()["theta_ignoring_dif"], ITEMS),
        (result.scores(DROP_BIASED)["theta"], ITEMS[3:]),
    ]:
        patterns = data.assign(score=scores).groupby(items)
        assert (patterns["g"].nunique() == 2).sum() > 20
        assert (patterns["score"].max() - patterns["score"].min()).max() < 1e-9


def test_only_dropping_changes_the_scores(result):
    scores = result.scores()
    assert result.scores({"q0": "keep", "Q1": {"decision": "revise", "comment": "Reword."}}).equals(scores)
    assert result.scores({"Q0": "drop"})["se"].mean() > scores["se"].mean()
    with pytest.raises(dw.DIFError, match="“q99”, which was not examined"):
        result.scores({"q99": "drop"})
    with pytest.raises(dw.DIFError, match="Every item is dropped"):
        result.scores(dict.fromkeys(ITEMS, "drop"))
    with pytest.raises(dw.DIFError, match="only one scale"):
        result.scores(scale="Algebra")


def test_nothing_is_fitted_until_it_is_wanted(data, monkeypatch):
    monkeypatch.setattr(scale, "scoring_models", lambda *_, **__: pytest.fail("The scores were fitted."))
    result = fit(data)
    assert str(result)
    assert len(result.table("item_parameters")) == 28
    assert "score_changes" not in all_tables(outline_of(fit(people(biased=0)).outcome))


@pytest.mark.slow
def test_the_report_counts_who_crosses_and_holds_no_score(result, data):
    scores, table = result.scores(), result.table("score_changes")
    cut = scores["theta_ignoring_dif"].nlargest((data[ITEMS].sum(axis=1) >= 7).sum()).min()
    rising = (scores["theta_ignoring_dif"] < cut) & (scores["theta"] >= cut) & (data["g"] == "B")
    assert table["cross_up"][1] == pytest.approx(rising.sum(), abs=2)
    assert rising.sum() > 40
    assert not table[["beyond_se", "cross_up", "cross_down"]].isin([1, 2, 3, 4]).any(axis=None)
    assert min(bar["people"] for bar in result.plot("score_changes").to_dict()["datasets"].popitem()[1]) >= 5
    assert max(map(len, all_tables(outline_of(result.outcome)).values())) < 100


def test_a_few_who_cross_are_hidden():
    table = fit(people(400, biased=1, dif=-2), cut_score=12).table("score_changes")
    assert table["cross_up"].isna().any()
    assert not table.filter(like="cross").isin([1, 2, 3, 4]).any(axis=None)


def test_item_fit_shows_an_item_that_does_not_rise(data):
    peaked = np.random.default_rng(0).random(len(data)) < expit(2 - 3 * (data["trait"] - 0.3) ** 2)
    misfit = fit(data.assign(q13=peaked * 1)).table("item_parameters").groupby("item")["rmsd"].max()
    assert misfit["q13"] > 0.1 > 0.04 > misfit.drop("q13").max()


@pytest.mark.parametrize("options", [{"focal": ["B", "C"], "reference": "A"}, {"focal": None, "compare": "all"}])
def test_several_groups_share_one_scale(options):
    data = people(6000, "ABC" if options["focal"] else "ABCD")
    result = fit(data, **options)
    scores = (result.grouping("g") if not options["focal"] else result).scores()
    assert_fair(scores, data)
    means = scores["theta"].groupby(data["g"]).mean()
    true = data["trait"].groupby(data["g"]).mean()
    assert means["C"] - means["A"] == pytest.approx(0.85 * (true["C"] - true["A"]), abs=0.05)  # EAP shrinks
    assert (means["A"] if options["focal"] else means.mean()) == pytest.approx(0, abs=0.03)


def test_booklets_blanks_and_rows_left_out(tmp_path):
    data = people(6000)
    data[ITEMS] = data[ITEMS].mask((np.arange(14) - np.arange(6000)[:, None]) % 3 == 0)
    data.loc[0, "g"], data.loc[1, ITEMS[1:]], data.loc[1, "q0"] = None, np.nan, 1
    result = fit(data)
    assert_fair(result.scores(), data)
    assert result.scores({"q0": "drop"})["theta"].isna().tolist() == [True, True, *[False] * 5998]
    notes = pd.read_csv(result.to_scores(tmp_path / "scores.csv", {"q0": "drop"}))["note"]
    assert notes.dropna().tolist() == ["This row was left out of the analysis.", "No item that counts was answered."]


def test_reversed_ratings_count_the_right_way():
    data = people(steps=4)
    turned = fit(data.assign(q0=4 - data["q0"], q5=4 - data["q5"])).scores()
    assert_fair(turned, data)
    np.testing.assert_allclose(turned, fit(data).scores(), atol=1e-3)


def test_weights_shape_the_model(data):
    heavy = np.arange(len(data)) % 2 == 0
    spoilt = data.assign(q3=data["q3"].where(heavy, 1), w=np.where(heavy, 1, 1e-6))
    np.testing.assert_allclose(fit(spoilt, weights="w").scores()[heavy], fit(data[heavy]).scores(), atol=0.01)


def test_each_scale_has_its_score(data, tmp_path):
    result = fit(data, scales={"Algebra": ITEMS[:9], "Shapes": ITEMS[9:]})
    assert_fair(result.scores(scale="algebra"), data)
    shapes = result.scores(scale="q10")
    assert shapes["theta"].equals(shapes["theta_ignoring_dif"])
    assert shapes["theta"].round(9).nunique() <= 32
    with pytest.raises(dw.SpecError, match="one of “Algebra” or “Shapes”"):
        result.scores()
    with pytest.raises(dw.SpecError, match="Did you mean “Shapes”"):
        result.scores(scale="Shape")
    written = pd.read_csv(result.to_scores(tmp_path / "scores.csv"))
    np.testing.assert_allclose(written.query("scale == 'Shapes'")["theta"], shapes["theta"], atol=1e-4)


def test_a_flagged_bundle_is_allowed_for():
    data = people(biased=4, dif=-0.8)
    result = fit(data, bundles={"Passage": ITEMS[:4]})
    assert result.outcome.flagged_bundles
    assert not result.outcome.flagged_items()
    assert_fair(result.scores(), data)


def test_an_external_score_links_the_groups_and_counts_for_nobody():
    data = people(biased=10, dif=-0.9)
    data["exam"] = data["trait"] + np.random.default_rng(0).normal(0, 0.3, len(data))
    scores = fit(data, ability="exam").scores()
    assert_fair(scores, data)
    assert scores["theta"].groupby([data[name] for name in ["g", *ITEMS]]).std().max() < 1e-9


def test_unmatched_people_are_scored_too(data):
    income = np.random.default_rng(0).normal(size=len(data)) + (data["g"] == "B")
    scores = fit(data.assign(income=income), covariates=["income"]).scores()
    assert scores.notna().all(axis=None)
    assert_fair(scores, data)


def test_a_group_with_no_fair_majority_has_no_fair_score():
    data = people(6000, "ABC", biased=7)
    with pytest.raises(dw.DataError, match="No clear majority"):
        fit(data, reference="A").scores()
    with pytest.warns(UserWarning, match="“g = B” has no `theta`"):
        scores = fit(data, focal=["B", "C"], reference="A").scores()
    assert scores["theta"].isna().equals(data["g"] == "B")
    assert scores["theta_ignoring_dif"].notna().all()


def test_long_files_and_their_audits(result, data, tmp_path):
    long = data.melt(["id", "g", "sex"], ITEMS).sample(frac=1, random_state=0)
    expected = result.scores().set_axis(data["id"]).loc[long["id"]]
    audit = fit(long, group=["g", "sex"], focal={"g": "B"}, **LONG)
    for scores in (fit(long, **LONG).scores(), audit.grouping("g").scores()):
        assert scores.index.equals(long.index)
        np.testing.assert_allclose(scores, expected, atol=1e-3)
    with pytest.raises(AttributeError, match="Choose `result"):
        audit.scores()
    written = pd.read_csv(audit.to_scores(tmp_path / "scores.csv"), dtype={"id": str})
    assert list(written) == ["id", "analysis", "theta", "se", "theta_ignoring_dif"]
    assert len(written) == 2 * len(data)
    by_id = written.query("analysis == 'g'").set_index("id")["theta"]
    np.testing.assert_allclose(by_id[expected.index], expected["theta"], atol=1e-3)


def test_occasions_have_a_score_each_and_people_count_once(data, tmp_path):
    again = data.assign(wave=2, q13=1 - data["q13"].where(data["sex"] == "F", 1 - data["q13"]))
    waves = pd.concat([data.assign(wave=1), again])
    result = fit(waves, person="id", occasion="wave")
    assert result.scores().index.equals(waves.index)
    assert result.table("score_changes")["people"].sum() == len(data)
    assert {"id", "wave"} <= set(pd.read_csv(result.to_scores(tmp_path / "scores.csv")))


def test_a_trend_has_no_scores_and_leaves_the_rest_of_an_audit_its_own(data, tmp_path):
    aged = data.assign(age=np.random.default_rng(0).integers(20, 70, len(data)))
    audit = fit(aged, group=["g", "age"], focal={"g": "B"}, trends=["age"])
    with pytest.raises(dw.DataError, match="compare its `bands` instead"):
        audit.grouping("age").scores()
    written = pd.read_csv(audit.to_scores(tmp_path / "scores.csv"))
    assert written.groupby("analysis")["theta"].count().to_dict() == {"age": 0, "g": len(data)}


@pytest.mark.slow
@pytest.mark.usefixtures("_own_folder")
def test_the_command_line_writes_ids_as_given_and_only_when_asked(result, data, capsys):
    data.assign(id=["=1+1", *data["id"][1:]]).to_csv("formula.csv", index=False)
    data.to_csv("data.csv", index=False)
    result.spec.save("spec.json")
    assert main(["run", "spec.json", "data.csv", "--scores", "scores.csv"]) == 0
    written = pd.read_csv("scores.csv", dtype={"id": str})
    assert list(written) == ["row", "id", "theta", "se", "theta_ignoring_dif"]
    assert written["id"].tolist() == data["id"].tolist()
    np.testing.assert_allclose(written.iloc[:, 2:], result.scores(), atol=1e-4)
    assert main(["run", "spec.json", "formula.csv", "--scores", "other.csv"]) == 0
    assert pd.read_csv("other.csv")["id"][0] == "'=1+1"
    assert main(["run", "spec.json", "data.csv", "--scores", "data.csv"]) == 1
    dw.MultilevelDIF(item="q0", group="g", focal="B", ability="trait", cluster="sex").save("other.json")
    assert main(["run", "other.json", "data.csv", "--scores", "none.csv"]) == 1
    assert "--scores is for a screen" in capsys.readouterr().err


def test_an_items_paragraph_accounts_for_its_points_in_the_review():
    """Group B shuns the top answer, so one step's gap runs against the others'."""
    data = people(800, biased=1, dif=1.3, steps=4)
    shuns = (data["g"] == "B") & (data["q0"] == 4) & (np.arange(len(data)) % 2 == 0)
    result = fit(data.assign(q0=data["q0"] - shuns))
    said = result.section("items").blocks[1].text
    assert f"do not cancel, that is {result.table('review')['harm'][0]:.2f} points." in said
