import numpy as np
import pandas as pd
import pytest

from dif_widgets.stats import batches
from dif_widgets.stats.arrays import Blocks
from tests import designs


def tied_exam(rng):
    spec, data = designs.exam(rng)
    return spec, data.round(dict.fromkeys(spec.covariates, 0))


@pytest.mark.parametrize(
    "make",
    [
        designs.exam,
        tied_exam,
        lambda rng: designs.exam(rng, 9000),  # too many sets for the exact jackknife
        lambda rng: designs.exam(rng, reliabilities=(0.8,)),
        lambda rng: designs.survey(rng, reliabilities=(0.8,) * 4, weighted=True),
        lambda rng: designs.survey(rng, reliabilities=(0.8,) * 4, kind="continuous"),
    ],
)
def test_the_size_of_a_batch_changes_no_result(make, monkeypatch):
    spec, data = make(np.random.default_rng(1))
    whole = spec.fit(data).tests
    monkeypatch.setattr(batches, "BATCH", 97)
    pd.testing.assert_frame_equal(spec.fit(data).tests, whole, rtol=1e-6)


@pytest.mark.parametrize("count", [5, 900])
def test_short_and_long_blocks_are_summed_and_spread(count):
    rng = np.random.default_rng(0)
    labels, values = np.sort(rng.integers(count, size=2000)), rng.normal(size=(3, 2000))
    by_label = pd.DataFrame(values.T).groupby(labels)
    assert Blocks(labels).sum(values) == pytest.approx(by_label.sum().to_numpy().T)
    assert Blocks(labels).centre(values) == pytest.approx(values - by_label.transform("mean").to_numpy().T)
