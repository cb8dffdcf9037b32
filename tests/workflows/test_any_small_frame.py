"""Any small table gives a result whose report can be written, or a DIFError. Nothing else may escape."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, reject, settings
from hypothesis import strategies as st

import dif_widgets as dw
from dif_widgets.export.spreadsheet import as_workbook
from dif_widgets.options.drafts import applicable
from dif_widgets.present.document.blocks import Figure
from dif_widgets.present.outlines import outline_of
from tests.pupils import ITEMS, SCORES, multilevel, propensity, pupils, screen

EXAMPLES = 100
FEWEST_FITS = 50  # of those examples. Without a floor, refusing everything would pass.
UNFORMATTED = re.compile(r"(?i:\bnan\b|\binf\b)|<NA>")
THREE_GROUPS = {"group": "region", "focal": ["North", "East"]}
USED = ["sex", "school", "age", "region", "task", "rating", "q0", "q3", "a0", "a1", "weight", "size", "id"]


def _first(values, column):
    return pd.Series([*values, *column[len(values) :]][: len(column)], dtype=object).infer_objects()


# Each gives a column's new values, from the sound table, that column's name and a random generator.
SPOILERS = {
    "constant": lambda data, name, rng: data[name][0],
    "constant but one": lambda data, name, rng: data[name].where(data.index == 1, data[name][0]),
    "constant in a group": lambda data, name, rng: data[name].where(data["sex"] == "F", data[name][0]),
    "constant in clusters": lambda data, name, rng: data.groupby("school")[name].transform("first"),
    "the group": lambda data, name, rng: (data["sex"] == "F") * 1,
    "the cluster": lambda data, name, rng: data["school"],
    "the ability": lambda data, name, rng: data["a0"],
    "against ability": lambda data, name, rng: -data["a0"],
    "a step in ability": lambda data, name, rng: (data["a0"] > 50) * 1,
    "ability and group": lambda data, name, rng: data["a0"] + 5 * (data["sex"] == "F"),
    "row numbers": lambda data, name, rng: data.index,
    "two values": lambda data, name, rng: rng.integers(2, size=len(data)),
    "three values": lambda data, name, rng: rng.integers(3, size=len(data)),
    "noise": lambda data, name, rng: rng.normal(size=len(data)),
    "huge": lambda data, name, rng: data["a1"] * rng.choice([1e12, 1e200]),
    "tiny": lambda data, name, rng: data["a1"] * rng.choice([1e-12, 1e-200]),
    "offset": lambda data, name, rng: data["a1"] + 1e12,
    "blank": lambda data, name, rng: np.nan,
    "half blank": lambda data, name, rng: data[name].mask(rng.random(len(data)) < 0.5),
    "blank in a group": lambda data, name, rng: data[name].mask(data["sex"] == "F"),
    "odd cells": lambda data, name, rng: _first(
        [[np.inf, "?", None, 10**30, b"x", 1j, (1, 2)][rng.integers(7)]], data[name]
    ),
    "lists": lambda data, name, rng: _first([[1], {"a": 1}, np.arange(2)], data[name]),
    "arrow lists": lambda data, name, rng: pd.array([[1]] * len(data), dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
    "dates": lambda data, name, rng: pd.to_datetime(data["age"], unit="D"),
    "durations": lambda data, name, rng: pd.to_timedelta(data["age"], unit="s"),
    "intervals": lambda data, name, rng: pd.cut(data["a1"], 3),
    "text": lambda data, name, rng: data[name].astype(str),
    "categories": lambda data, name, rng: pd.Categorical(data[name], ordered=bool(rng.integers(2))),
    "nullable": lambda data, name, rng: data[name].convert_dtypes().mask(data.index == 0),
    "arrow": lambda data, name, rng: data[name].convert_dtypes(dtype_backend="pyarrow").mask(data.index == 0),
    "narrow": lambda data, name, rng: data["rating"].astype(
        rng.choice(["int8", "uint8", "float16", "float32", "bool"])
    ),
}


def sound_table(size, seed, dif, schools):
    sound = pupils(size, dif=dif, seed=seed)
    sound["school"] %= schools
    weights = np.random.default_rng(seed).uniform(0.5, 2, size)
    return sound.assign(weight=weights, size=100 + sound["school"] ** 2, id=sound.index)


@st.composite
def tables(draw):
    size, seed = draw(st.sampled_from([80, 150, 60, 120, 40, 100, 24, 12, 5, 1])), draw(st.integers(0, 1000))
    sound = sound_table(size, seed, dif=draw(st.sampled_from([0, -3])), schools=draw(st.sampled_from([6, 2, 3, 24])))
    rng = np.random.default_rng(seed)
    changes = draw(st.dictionaries(st.sampled_from(USED), st.sampled_from(list(SPOILERS)), max_size=3))
    return sound.assign(**{name: SPOILERS[how](sound, name, rng) for name, how in changes.items()})


def options(**choices):
    shared = {"ability": [SCORES, "a0", SCORES[:2]], "person": ["id"], "distinct_people": [True]}
    return st.fixed_dictionaries(
        {}, optional={name: st.sampled_from(some) for name, some in (shared | choices).items()}
    )


SPECS = {
    propensity: options(
        item=["q3", "rating", ["task", "q3"]],
        method=["pair"],
        exact=[["school"]],
        caliper=[0.1],
        distance=["mahalanobis"],
        covariates=[["region"], ["age"]],
        min_share=[0],
    )
    | options(sets=["school"], item=["q3"], reliability=[0.5, 1], includes_item=[True]),
    multilevel: options(
        item=["task", "rating"],
        random_slopes=[["group"], ["ability"], ["ability", "group"]],
        covariates=[["age", "region"]],
        cluster_covariates=[["size"]],
    )
    | options(item=["task", "rating"], weights=["weight"], psu=["school"], strata=["region"], reliability=[0.5, 1])
    | options(item=["task", "rating"], random_slopes=[["group"]]).map(lambda chosen: chosen | THREE_GROUPS),
    screen: options(items=[ITEMS[:4], ["q0", "q3", "rating", "task"]], cluster=["school"], weights=["weight"])
    | options(
        items=[ITEMS[:4], ["q0", "q3", "rating"]],
        methods=[["sibtest", "standardization"], ["lord", "raju", "irt_lr"]],
        rule=["ets"],
        purify=[True],
        irt_model=["1PL", "3PL"],
        rating_model=["partial_credit"],
        cut_score=[2],
    ),
}


def with_options(spec, chosen):
    """Return the spec with those options that apply. A draw whose options contradict each other does not count."""
    try:
        return type(spec)(**applicable(type(spec), spec.options() | chosen))
    except dw.SpecError:
        reject()


def texts_in(content):
    if isinstance(content, dict | list | tuple):
        for part in content.values() if isinstance(content, dict) else content:
            yield from texts_in(part)
    else:
        yield str(content)


def write_out(result):
    """Return every sentence and cell that a reader would see, one to a line. The charts are not drawn."""
    parts = [repr(result), result.notes, result.verdicts["reason"].tolist()]
    for name in outline_of(result.outcome).builders():
        blocks = result.section(name).blocks
        parts += [[block.caption, block.alt] if isinstance(block, Figure) else block.to_json() for block in blocks]
    return "\n".join(texts_in(parts))


@pytest.mark.parametrize("cell", [np.nan, "nan", "(nan)", "−inf to 2", "nan%", "p = NaN.", pd.NA])
def test_the_search_sees_an_unformatted_number_anywhere(cell):
    assert UNFORMATTED.search("\n".join(texts_in([{"rows": [["Financial information", cell]]}])))
    assert not UNFORMATTED.search("Financial information")


@pytest.mark.slow
@pytest.mark.parametrize("spec", SPECS)
def test_a_result_or_a_dif_error(spec):
    fitted = []

    @settings(
        max_examples=EXAMPLES, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
    )
    @given(data=tables(), chosen=SPECS[spec])
    def fit(data, chosen):
        try:
            result = with_options(spec(), chosen).fit(data)
        except dw.DIFError:
            return
        assert len(result.verdicts)
        assert not [line for line in write_out(result).splitlines() if UNFORMATTED.search(line)]
        assert as_workbook(result.outcome)
        fitted.append(set(result.verdicts["dif"]) != {"untestable"})

    fit()
    assert len(fitted) >= FEWEST_FITS
    assert sum(fitted) >= FEWEST_FITS / 2


@pytest.mark.slow
@pytest.mark.parametrize("spec", SPECS)
@settings(max_examples=15, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(seed=st.integers(0, 1000), drawn=st.data())
def test_a_sound_table_is_never_refused(spec, seed, drawn):
    result = with_options(spec(), drawn.draw(SPECS[spec])).fit(sound_table(300, seed, dif=0, schools=24))
    assert set(result.verdicts["dif"]) != {"untestable"}


@pytest.mark.parametrize("slopes", [["group"], ["ability"], ["ability", "group"]])
@pytest.mark.parametrize("seed", range(3))
def test_an_item_that_equals_the_group_is_untestable_with_random_slopes(slopes, seed):
    data = pupils(80, seed=seed).assign(
        school=lambda rows: rows["school"] % 8, q3=lambda rows: (rows["sex"] == "F") * 1
    )
    result = multilevel(random_slopes=slopes, ability=SCORES if seed % 2 else "a0").fit(data)
    assert result.verdicts["dif"].tolist() == ["untestable"]
    assert "Separation" in write_out(result)


@pytest.mark.parametrize("column", ["sex", "task", "a0", "region"])
def test_list_valued_cells_are_named(column):
    data = pupils(80)
    with pytest.raises(dw.DataError, match=f"“{column}” has cells that hold several values, such as the list in row 2"):
        propensity().fit(data.assign(**{column: _first([data[column][0], [1, 2]], data[column])}))


@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_numbers_beyond_computing_are_named(unit):
    with pytest.raises(dw.DataError, match="“task” has numbers of the order"):
        propensity().fit(pupils(80).assign(task=lambda rows: rows["task"] * unit))
