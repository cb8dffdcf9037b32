"""The numerics of many groups."""

import numpy as np
import pytest
from scipy.special import expit

from dif_widgets.stats.latent.dif.skips import skip_counts, skip_gap
from dif_widgets.stats.latent.dif.stages import tied_stage
from dif_widgets.stats.latent.groups.agreement import in_line
from dif_widgets.stats.latent.groups.means import covariance
from dif_widgets.stats.latent.groups.shrinkage import shrunken
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers


def answers(first_code):
    rng = np.random.default_rng(0)
    groups = np.repeat(range(3), [900, 600, 400])
    trait = rng.normal(np.array([0, -0.8, 0.5])[groups], np.array([1, 1.3, 0.8])[groups])
    given = rng.random((12, groups.size)) < expit(1.4 * (trait - np.linspace(-1.5, 1.5, 12)[:, None]))
    return Answers([ItemAnswers(points=own * 1) for own in given], groups + first_code)


def test_the_joint_fit_is_the_one_that_has_a_reference():
    """Their priors on the traits' shapes differ a little."""
    plain, joint = tied_stage(answers(0)).fit, tied_stage(answers(1)).fit
    assert joint.converged
    ours = (joint.means[1:] - joint.means[1]) / joint.sds[1], joint.sds[1:] / joint.sds[1]
    theirs = (plain.means - plain.means[0]) / plain.sds[0], plain.sds / plain.sds[0]
    np.testing.assert_allclose(ours, theirs, atol=0.02)
    np.testing.assert_allclose(joint.coded[1:, joint.form.trait_positions[:2]].sum(axis=0), 0, atol=1e-8)


def test_conjugate_gradients_give_the_inverse_information():
    stage = tied_stage(answers(0))
    positions = np.r_[stage.fit.form.slopes[0], stage.fit.form.trait_positions[:2]]
    gradients = np.zeros((3, 3, stage.fit.form.size))
    gradients[range(3), 1, positions] = 1
    information = stage.model.likelihood.information(stage.fit.parameters, degree=24)
    direct = stage.model.covariance(information, positions)[3:6, 3:6]
    np.testing.assert_allclose(np.diag(covariance(stage, gradients)), np.diag(direct), rtol=0.002)


@pytest.mark.parametrize(
    ("distances", "expected"),
    [
        ([0, 0, 2], [1, 1, 0]),
        ([2, 2], [1, 1]),
        ([1.5, 1.6, 1.5, 1.7], [1, 1, 1, 1]),
        ([0, 0.3, 0, 3, 3], [1, 1, 1, 0, 0]),
    ],
)
def test_which_groups_are_in_line(distances, expected):
    distances = np.array(distances, dtype=float)[:, None]
    assert in_line(distances, np.ones(distances.shape, dtype=bool))[:, 0].tolist() == expected


def test_pooling_steadies_noisy_gaps_and_keeps_clear_ones():
    rng = np.random.default_rng(0)
    truth = np.where(rng.random(2000) < 0.1, rng.normal(0, 2, 2000), 0)
    errors = np.tile([0.2, 1.0], 1000)
    estimates = rng.normal(truth, errors)
    found = shrunken(estimates, errors)
    assert np.std((found.means - truth)[1::2]) < 0.6 * np.std((estimates - truth)[1::2])
    clear = (errors < 1) & (np.abs(truth) > 2)
    np.testing.assert_allclose(found.means[clear], estimates[clear], rtol=0.05)
    assert found.chances.mean() == pytest.approx((np.abs(truth) >= 1).mean(), abs=0.015)


def test_skipping_against_everyones_counts_is_that_against_the_others():
    rng = np.random.default_rng(0)
    bands, focal, weights = rng.integers(5, size=900), rng.random(900) < 0.3, rng.random(900)
    blank = rng.random(900) < 0.1 + 0.1 * focal
    direct = skip_gap(blank, 2 * bands + focal, weights, None)
    counted = skip_gap(blank[focal], 2 * bands[focal] + 1, weights[focal], None, skip_counts(blank, bands, weights, 5))
    assert (counted.estimate, counted.se) == pytest.approx((direct.estimate, direct.se))
