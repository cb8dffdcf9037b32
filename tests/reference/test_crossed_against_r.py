"""The crossed models' agreement with lme4, glmmTMB and ordinal. crossed.R made crossed.json."""

import json
from pathlib import Path

import numpy as np
import pytest

import dif_widgets as dw
from dif_widgets.data.disclosure import MIN_SHOWN
from tests import samples

R = json.loads(Path(__file__).with_name("crossed.json").read_text())
LECTURES = {"person": "d", "rater": "s", "group": "service", "focal": 1}


def assert_agrees(model, expected):
    """The searches stop within 1e-4 of the maximum, which is about a seventieth of a standard error."""
    errors = np.array(list(expected["se"].values()))
    assert model.converged
    assert model.llf == pytest.approx(expected["llf"], abs=1e-3)
    assert np.abs((model.params.to_numpy() - list(expected["coef"].values())) / errors).max() < 0.02
    assert model.bse.tolist() == pytest.approx(errors, rel=0.01)
    assert model.person_variance == pytest.approx(expected["person"], rel=5e-3)
    assert model.cov_re.to_numpy() == pytest.approx(np.array(expected["unit"]), abs=3e-3, rel=0.01)


@pytest.mark.parametrize(
    ("name", "options"), [("lectures", {"score": "y", "kind": "continuous"}), ("liked", {"score": "liked"})]
)
def test_lecture_ratings(name, options):
    result = dw.RaterDIF(**LECTURES | options).fit(samples.lectures())
    for model in ("severity", "varying"):
        assert_agrees(result.models[model], R[name][model])
    assert result.models["varying"].singular == (name == "liked")  # there the correlation is 1


@pytest.mark.slow
def test_severity_is_the_opposite_of_lme4s_conditional_modes():
    raters = dw.RaterDIF(**LECTURES, score="y", kind="continuous").fit(samples.lectures()).table("raters")
    linked = raters["pool"] == 1
    modes = np.array(R["lectures"]["severity"]["modes"])[linked]
    expected = np.where(raters["marks"][linked] >= MIN_SHOWN, modes.mean() - modes, np.nan)
    assert raters["severity"][linked].tolist() == pytest.approx(expected, abs=1e-3, nan_ok=True)


def test_several_tasks_and_focal_groups():
    spec = dw.RaterDIF(score="mark", person="person", rater="rater", task="task", group="group", focal=[1, 2])
    for name, model in spec.fit(samples.marked_tasks()).models.items():
        assert_agrees(model, R["tasks"][name])
        assert model.scale == pytest.approx(R["tasks"][name]["scale"], rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "answer"), [("verbal", "yes"), ("verbal_do", "yes"), ("verbal_ordinal", "answer")])
def test_random_items(name, answer):
    long = samples.verbal_ratings()
    data = long.pivot(index=["id", "male"], columns="item", values=answer).reset_index("male")
    traits = {"do": long.groupby("item")["do"].first().to_dict()} if name == "verbal_do" else {}
    spec = dw.ItemScreen(items=data.columns[1:], group="male", focal=1, methods=["crossed"], item_traits=traits)
    assert_agrees(spec.fit(data).models["crossed"], R[name])
