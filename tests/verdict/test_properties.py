"""What must hold for any data, in every workflow."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests import samples
from tests.helpers import assert_same_tests, row
from tests.helpers import propensity as on_writing
from tests.pupils import ITEMS, multilevel, propensity, pupils, screen

ANALYSES = {
    "matched": propensity,
    "matched, one score": lambda **changes: propensity(ability="a0", **changes),
    "matched, pass or fail": lambda **changes: propensity(item="q3", **changes),
    "clustered": lambda **changes: multilevel(covariates=["age", "region"], **changes),
    "clustered, ratings": lambda **changes: multilevel(item="rating", ability=ITEMS[4:], **changes),
    "screen": lambda **changes: screen(methods=[], **changes),
}
OPPOSITE = {"focal": "reference", "reference": "focal"}
drawn = st.builds(pupils, size=st.integers(400, 900), dif=st.floats(-1.2, 1.2), seed=st.integers(0, 10**6))
every_analysis = pytest.mark.parametrize("make", ANALYSES.values(), ids=ANALYSES)
few = settings(max_examples=5, deadline=None, derandomize=True, database=None, phases=[Phase.generate])


def deciding(result):
    return result.tests.query("method == 'calibrated' and effect != 'joint'").set_index(["item", "effect"]).sort_index()


def in_errors(first, second):
    """How far apart two sets of estimates are."""
    return ((first["estimate"] - second["estimate"]).abs() / first["se"]).max()


@pytest.mark.slow
@every_analysis
@few
@given(data=drawn)
def test_swapping_the_groups_flips_the_sign(make, data):
    girls, boys = (make(focal=focal).fit(data) for focal in "FM")
    assert in_errors(deciding(girls), deciding(boys).assign(estimate=lambda tests: -tests["estimate"])) < 0.05
    assert girls.verdicts[["dif", "magnitude"]].equals(boys.verdicts[["dif", "magnitude"]])
    assert girls.verdicts["favours"].replace(OPPOSITE).equals(boys.verdicts["favours"])


@pytest.mark.slow
@every_analysis
@few
@given(data=drawn)
def test_the_order_of_rows_and_columns_changes_nothing(make, data):
    spec = make()
    lists = {name: value[::-1] for name, value in spec.options().items() if isinstance(value, list | tuple)}
    first = spec.fit(data)
    second = type(spec)(**spec.options() | lists).fit(data.sample(frac=1, random_state=0).iloc[:, ::-1])
    assert in_errors(deciding(first), deciding(second)) < 0.01
    verdicts = [
        result.verdicts.set_index("item").sort_index()[["dif", "magnitude", "favours"]] for result in (first, second)
    ]
    pd.testing.assert_frame_equal(*verdicts)


@every_analysis
@few
@given(data=drawn)
def test_the_tests_agree_with_the_verdicts(make, data):
    result = make().fit(data)
    tests = deciding(result)
    for verdict in result.verdicts.itertuples():
        test = tests.loc[verdict.item, "nonuniform" if verdict.dif == "nonuniform" else "uniform"]
        assert test["magnitude"] == verdict.magnitude
        if verdict.dif in ("uniform", "nonuniform"):
            assert test["p_adjusted"] < 0.05
            assert test["ci_low"] * test["ci_high"] > 0
        if verdict.dif == "uniform":
            assert verdict.favours == ("focal" if test["estimate"] > 0 else "reference")


@pytest.mark.parametrize("method", ["full", "pair"])
def test_the_order_of_the_background_columns_does_not_decide_among_ties(method):
    options = {"item": "science", "ability": ["read", "math", "socst"], "method": method}
    orders = (["race", "ses", "schtyp", "prog"], ["prog", "schtyp", "ses", "race"], ["ses", "prog", "race", "schtyp"])
    first, *others = (on_writing(samples.writing(), covariates=order, **options) for order in orders)
    for other in others:
        assert_same_tests(first, other)


@pytest.mark.parametrize("item", ["task", "q3"])
@pytest.mark.parametrize("method", ["full", "pair"])
def test_the_verdict_hardly_depends_on_the_seed(item, method):
    data = pupils(500, -0.4)
    specs = (propensity(item=item, method=method, seed=seed) for seed in range(6))
    gaps = pd.DataFrame(row(spec.fit(data), "calibrated") for spec in specs)
    assert np.ptp(gaps["estimate"]) < 0.1 * gaps["se"].mean()
