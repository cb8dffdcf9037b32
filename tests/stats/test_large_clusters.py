import numpy as np
import pytest

from dif_widgets.stats.mixed import laplace
from dif_widgets.stats.mixed.cells import collapse


@pytest.mark.parametrize("cuts", [[0], [-1, 0, 1]])
def test_a_mixed_model_is_the_same_whether_or_not_its_clusters_are_taken_one_at_a_time(cuts, monkeypatch):
    rng = np.random.default_rng(0)
    clusters, ability = np.sort(rng.integers(12, size=900)), rng.normal(size=900)
    levels, slopes = rng.normal([[0], [1]], 0.6, (2, 12))[:, clusters]
    answers = np.digitize(levels + slopes * ability + rng.logistic(size=900), cuts)
    cells = collapse(answers, True, clusters, [ability])
    terms, fits = np.vstack([np.ones(900), ability])[:, cells.rows], []
    for large_block in (1, np.inf):
        monkeypatch.setattr(laplace, "LARGE_BLOCK", large_block)
        fits.append(cells.fit_for_sandwich(terms[1:], terms))
    assert all(fit.converged for fit in fits)
    for part in ("coef", "cov", "influence"):
        np.testing.assert_allclose(*(getattr(fit, part) for fit in fits), atol=1e-10)
