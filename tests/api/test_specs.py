import copy
import json
import pickle
import subprocess
import sys
from dataclasses import FrozenInstanceError
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import dif_widgets as dw
from tests.samples import CONTRACEPTION, SURVEY_EXAMPLE, WRITING


def test_import_loads_no_heavy_library():
    probe = "import sys, dif_widgets; print(*{'numpy', 'pandas', 'altair', 'ipywidgets'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout == "\n"


@pytest.mark.parametrize(
    "spec", [dw.MultilevelDIF(**SURVEY_EXAMPLE), dw.PropensityDIF(**WRITING, method="pair", seed=2**60 + 1)]
)
def test_a_spec_survives_saving_and_copying(spec):
    assert dw.load_spec(spec.save("analysis.json")) == spec
    assert pickle.loads(pickle.dumps(spec)) == copy.deepcopy(spec) == spec
    assert eval(f"dw.{spec!r}") == spec
    with pytest.raises(FrozenInstanceError):
        spec.alpha = 0.1


def test_a_version_1_file_opens():
    assert dw.load_spec(Path(__file__).with_name("spec_v1.json")) == dw.MultilevelDIF(**SURVEY_EXAMPLE)


def test_numpy_and_pandas_values_become_plain():
    spec = dw.PropensityDIF(
        **WRITING | {"focal": np.int64(1), "ability": pd.Index(["a", "b"]), "max_ratio": np.int32(4)}
    )
    assert json.loads(json.dumps(spec.options())) == WRITING | {"focal": 1, "ability": ["a", "b"], "max_ratio": 4}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "ful"}, "Did you mean “full”"),
        ({"covariate": ["race"]}, "no option `covariate`. Did you mean “covariates”"),
        ({"method": "pair", "max_ratio": 3}, "`max_ratio` does not apply to pair matching"),
        ({"ratio": 2}, "`ratio` does not apply to full matching"),
        ({"sets": "set", "caliper": 0.2}, "`caliper` does not apply to ready-made"),
        ({"reliability": 0.8}, "`reliability` does not apply with several ability scores"),
        ({"max_ratio": 2.5}, "`max_ratio` must be a whole number"),
        ({"alpha": 5}, "`alpha` must be between 0 and 0.5"),
        ({"focal": float("nan")}, "`focal` must be a number, text"),
        ({"focal": ["a", "b"]}, "one focal group"),
        ({"ability": ["read", "write"]}, "“write” cannot be both the item and an ability score"),
        ({"covariates": ["race", "gender"]}, "“gender” cannot be both the group and a covariate"),
        ({"covariates": []}, "at least one background column"),
        ({"missing": {"wirte": [99]}}, "“wirte”, which is not used in this analysis. Did you mean “write”"),
        ({"missing": [99]}, "codes by column"),
        ({"categorical": ["read"]}, "not a covariate"),
        ({"other": [2]}, "`other` does not apply without `target`"),
    ],
)
def test_bad_options_are_named(changes, message):
    with pytest.raises(dw.SpecError, match=message):
        dw.PropensityDIF(**WRITING | changes)


def test_absent_options_are_named():
    with pytest.raises(dw.SpecError, match="needs `cluster`"):
        dw.MultilevelDIF(**{name: value for name, value in CONTRACEPTION.items() if name != "cluster"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{oops", "not valid JSON"),
        ('{"item": "a"}', "not a saved analysis"),
        ('{"format": "dif-widgets spec", "version": 4}', "Upgrade dif-widgets"),
        ('{"format": "dif-widgets spec", "version": 1, "workflow": "Other"}', "workflow in saved.json is “Other”"),
    ],
)
def test_bad_spec_files_are_named(content, message):
    Path("saved.json").write_text(content)
    with pytest.raises(dw.ReadError, match=message):
        dw.load_spec("saved.json")
