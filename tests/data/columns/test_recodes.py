"""Value labels follow the rows, and are dropped with the codes that they described."""

import json
import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dif_widgets as dw
from dif_widgets.data.columns.codebook import attach, entry_of

AREAS = {1: "City", 2: "Town", 3: "Village", 9: "Refused"}


def people(with_id=True):
    """Sorted, and in groups of one size, so that neither order nor counts give a swap away."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(2, size=(300, 12))).add_prefix("q").assign(area=np.repeat([1.0, 2, 3], 100))
    if with_id:
        data = data.assign(id=[f"p{n}" for n in range(300)], score=rng.normal(size=300))
    return attach(data, {"area": {"label": "Area", "values": list(AREAS.items())}}, {})


def labels(data):
    return dict(entry_of(data, "area").get("values", []))


HARMLESS = {
    "nothing": lambda data: data,
    "filter": lambda data: data[data["q0"] == 1],
    "one group left out": lambda data: data[data["area"] != 1],
    "sort": lambda data: data.sort_values(["q1", "q2"]),
    "sample": lambda data: data.sample(frac=0.8, random_state=1),
    "resample": lambda data: data.sample(frac=1, replace=True, random_state=1),
    "reset the index": lambda data: data.reset_index(drop=True),
    "index by a column": lambda data: data.set_index("q11", drop=False),
    "stack": lambda data: pd.concat([data, data], ignore_index=True),
    "integers": lambda data: data.astype({"area": "Int8"}),
    "categories": lambda data: data.astype({"area": "category"}),
    "text": lambda data: data.astype({"area": str}),
    "blank some": lambda data: data.assign(area=data["area"].mask(data["q3"] + data["q4"] == 2)),
    "rescale another": lambda data: data.assign(q5=data["q5"] + 0.5),
    "reverse another": lambda data: data.assign(q0=1 - data["q0"]),
}


# With no ID, no index and another column recoded, the rows cannot be recognised.
KNOWABLE = [
    case for case in product(HARMLESS, [True, False], [True, False]) if case != ("reverse another", True, False)
]


@pytest.mark.parametrize(("step", "reset", "with_id"), KNOWABLE)
def test_steps_that_keep_the_codes_keep_the_labels(step, reset, with_id):
    data = HARMLESS[step](people(with_id))
    assert labels(data.sample(frac=1, random_state=2).reset_index(drop=True) if reset else data) == AREAS


@pytest.mark.parametrize("with_id", [True, False])
@pytest.mark.parametrize("after", [lambda data: data, lambda data: data.sort_values("area", ignore_index=True)])
@pytest.mark.parametrize(
    ("recode", "left"),
    [
        (lambda area: (area == 2) * 1, []),
        (lambda area: area - 1, []),
        (lambda area: area.map(AREAS), []),
        (lambda area: 4 - area, [2]),
        (lambda area: area.replace({1: 2, 2: 1}), [3]),
        (lambda area: area.replace(3, 2), [1]),
    ],
)
def test_a_recode_drops_the_labels_of_the_codes_it_changed(recode, left, after, with_id):
    data = people(with_id)
    data["area"] = recode(data["area"])
    assert labels(after(data)) == {code: AREAS[code] for code in left}
    assert entry_of(data, "area")["label"] == "Area"


def test_a_change_in_place_is_noticed():
    data = people()
    data.loc[data["area"] == 3, "area"] = 1
    assert labels(data) == {2: "Town"}


@pytest.mark.slow
@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(list(HARMLESS)), max_size=4), st.permutations([1, 2, 3]), st.booleans(), st.booleans())
def test_a_label_is_never_on_the_wrong_people(steps, new_codes, with_id, reset):
    data, recode = people(with_id), dict(zip([1, 2, 3], new_codes, strict=True))
    data["area"] = data["area"].map(recode)
    for step in steps:
        data = HARMLESS[step](data)
    data = data.sample(frac=0.9, random_state=3, ignore_index=True) if reset else data
    assert set(labels(data)) & set(data["area"].astype(float)) <= {old for old, new in recode.items() if old == new}


def test_labels_are_checked_after_parquet_and_pickle():
    data = people()
    swapped = data.assign(area=4 - data["area"])
    for table, expected in ((data, AREAS), (swapped, {})):
        table.to_parquet("data.parquet")
        assert labels(dw.read_data("data.parquet")) == labels(pickle.loads(pickle.dumps(table))) == expected


def test_rows_that_were_dropped_do_not_travel_with_the_labels():
    some = people()[["area"]].head(3)
    assert "p299" not in json.dumps(some.attrs)
    assert len(pickle.dumps(some)) < 1500


def test_a_parquet_file_of_version_0_1_keeps_its_labels():
    data = pd.DataFrame({"area": [1, 2]})
    data.attrs = {"dif_widgets": {"columns": {"area": {"values": [[1, "City"], [2, "Town"]]}}, "source": {}}}
    data.to_parquet("data.parquet", index=False)
    assert labels(dw.read_data("data.parquet")) == {1: "City", 2: "Town"}


def test_an_index_that_another_column_bears_out_keeps_the_labels():
    data = people().drop(columns="id")
    data = attach(data, {"area": {"values": list(AREAS.items())}}, {})
    assert labels(data.assign(score=data["score"] * 2, q0=1 - data["q0"]).iloc[::2]) == AREAS


def test_a_reset_index_is_not_believed_although_the_column_looks_the_same():
    couples = pd.DataFrame({"home": np.arange(200) // 2, "area": [1, 2] * 100, "id": np.arange(200)})
    data = attach(couples, {"area": {"values": list(AREAS.items())}}, {})
    assert labels(data.assign(area=3 - data["area"]).sort_values(["home", "area"], ignore_index=True)) == {}
