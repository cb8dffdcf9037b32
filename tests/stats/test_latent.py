"""The marginal-likelihood engine, against brute force and against data with a known truth."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import integrate, stats
from scipy.special import expit, softmax

from dif_widgets.stats.latent.dif import stages
from dif_widgets.stats.latent.dif.comparison import Sizes, compare
from dif_widgets.stats.latent.dif.estimates import Sampling
from dif_widgets.stats.latent.dif.impact import ScoreCurves
from dif_widgets.stats.latent.dif.predictions import predict
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.items import Binary, Continuous, Graded, Guessing, PartialCredit
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.model import coding
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.thresholds import MIN_ERROR_VARIANCE
from dif_widgets.workflows.screen.calibrated.indicators import per_logit

MODELS = [Binary(), Guessing(), Graded(4), PartialCredit(4), Continuous()]


def items_of(table, continuous=()):
    return [
        ItemAnswers(people=np.flatnonzero(~np.isnan(own)), points=own[~np.isnan(own)], continuous=at in continuous)
        for at, own in enumerate(table.T)
    ]


def mixed(flexible=True, weights=None):
    """One item of each model, with blanks, and parameters that are not their maximum."""
    rng = np.random.default_rng(1)
    groups = np.arange(60) % 2
    noisy = rng.normal(size=(60, 1)) + rng.normal(size=(60, 5))
    table = np.column_stack([noisy[:, :2] > 0, np.digitize(noisy[:, 2:4], [-1, 0, 1]), noisy[:, 4]])
    table[:, 1:][rng.random((60, 4)) < 0.2] = np.nan
    answers = Answers(items_of(table, [4]), groups, weights)
    form = Form(answers, MODELS, Trait(spacing=0.1, flexible=flexible))
    parameters = coding(answers) @ Correlations.of(answers).start(form) + rng.normal(0, 0.1, (2, form.size))
    return table, form, parameters


def quiz(seed, people=3000, count=15, gaps=(-0.8, -0.8), guessing=0.0, trait=None, steps=(0,)):
    rng = np.random.default_rng(seed)
    groups = rng.binomial(1, 0.45, people)
    ability = (rng.normal(size=people) if trait is None else trait(rng, people)) - 0.8 * groups
    eta = np.linspace(1, 2, count) * (ability[:, None] - rng.normal(-0.3, 0.6, count))
    eta[:, : len(gaps)] += np.outer(groups, gaps)
    chances = guessing + (1 - guessing) * expit(eta[:, :, None] + np.array(steps))
    return (rng.random((people, count, 1)) < chances).sum(axis=2) * 1.0, groups


def compared(table, groups, weights=None, anchors=None, **options):
    """Every item is taken for a binary one, or for a rating whose gap is in points."""
    count, answers = table.shape[1], Answers(items_of(table), groups, weights)
    binary = answers.widths == 2
    return compare(
        answers,
        Correlations.of(answers),
        sizes=Sizes(binary=binary, smallest=np.where(binary, 0.43, 0.17), per_logit=partial(per_logit, binary=binary)),
        voters=np.ones(count, bool) if anchors is None else anchors,
        given_anchors=anchors is not None,
        **options,
    )


def averages(found, what="estimate"):
    return np.array([getattr(gaps.average, what) for gaps in found.gaps])


def step_gaps(found):
    """Each rating's mean over its steps, in log odds."""
    return [np.mean([gap.estimate for gap in gaps.steps.values()]) for gaps in found.gaps]


def test_the_likelihood_is_the_integral_of_the_textbook_models():
    table, form, parameters = mixed(flexible=False)
    table[:, 4] = (table[:, 4] - np.nanmean(table[:, 4])) / np.nanstd(table[:, 4])

    def chance(item, own, answer, trait):
        eta, extras = own[0] * trait + own[1], own[2:]
        if item < 2:
            guess = expit(extras[0]) if item else 0
            return stats.bernoulli.pmf(answer, guess + (1 - guess) * expit(eta))
        if item == 2:
            at_least = [1, *(expit(eta - step) for step in np.cumsum([0, *np.exp(extras)])), 0]
            return at_least[int(answer)] - at_least[int(answer) + 1]
        if item == 3:
            return softmax(np.cumsum([0 * eta, *(eta + step for step in [0, *extras])], axis=0), axis=0)[int(answer)]
        return stats.norm.pdf(answer, eta, np.sqrt(MIN_ERROR_VARIANCE + np.exp(extras[0])))

    traits, expected = np.linspace(-9, 9, 901), 0
    for person, given in enumerate(table):
        own = parameters[person % 2]
        linear, precision = own[form.trait_positions]
        density = stats.norm.pdf(traits, linear / precision, precision**-0.5)
        for item in np.flatnonzero(~np.isnan(given)):
            density = density * chance(item, own[form.positions(item)], given[item], traits)
        expected += np.log(integrate.simpson(density, x=traits))
    assert Likelihood(form).evaluate(parameters)[0] == pytest.approx(expected, abs=1e-4)


def test_gradient_information_and_scores_are_the_likelihoods_derivatives():
    _, form, parameters = mixed(weights=np.linspace(0.5, 2, 60))
    likelihood = Likelihood(form)
    gradient, observed = likelihood.evaluate(parameters)[1], likelihood.information(parameters, 10).observed
    for group, position in np.ndindex(parameters.shape):
        nudge = np.zeros(parameters.shape)
        nudge[group, position] = 1e-5
        up, down = likelihood.evaluate(parameters + nudge), likelihood.evaluate(parameters - nudge)
        assert gradient[group, position] == pytest.approx((up[0] - down[0]) / 2e-5, abs=1e-6)
        assert observed[group, position] == pytest.approx((down[1] - up[1])[group] / 2e-5, abs=2e-3)
    influence = likelihood.influence(parameters, np.tile(np.eye(form.size), (2, 1, 1)))
    assert influence.sum(axis=1) == pytest.approx(gradient.sum(axis=0))


def test_each_persons_likelihood_adds_up_to_the_whole():
    _, form, parameters = mixed()
    likelihood = Likelihood(form)
    marginal = (np.exp(likelihood.by_person(parameters)) * form.shares(parameters)[form.answers.groups]).sum(axis=1)
    assert np.log(marginal).sum() == pytest.approx(likelihood.evaluate(parameters)[0])


def test_a_large_minority_of_biased_items_is_kept_out_of_the_anchors():
    found = compared(*quiz(1, 6000, gaps=[-0.9] * 6))
    assert found.clear_majority
    assert not found.anchors[:6].any()
    assert averages(found) == pytest.approx([-0.9] * 6 + [0] * 9, abs=0.25)
    assert np.diff(found.fit.means) / found.fit.sds[0] == pytest.approx(-0.8, abs=0.08)


def test_two_equal_camps_are_no_majority():
    assert not compared(*quiz(2, 8000, 16, gaps=[-1.2] * 8)).clear_majority


@pytest.mark.parametrize("guessing", [0, 0.2])
def test_guessing_is_found_only_where_there_is_some(guessing):
    found = compared(*quiz(3, 4000, 25, guessing=guessing))
    assert found.guessing == bool(guessing)
    assert expit(found.fit.coded[0, found.fit.form.floors]) == pytest.approx([0.2] * 25 * bool(guessing), abs=0.04)


@pytest.mark.slow
@pytest.mark.parametrize("guessing", [0, 0.05, 0.2])
def test_the_score_test_for_a_floor_chooses_as_fitting_one_would(monkeypatch, guessing):
    tests = [quiz(seed, 1500, guessing=guessing) for seed in range(4)]
    chosen = [compared(*test).guessing for test in tests]
    monkeypatch.setattr("dif_widgets.stats.latent.dif.stages.may_guess", lambda plain, model: True)
    assert chosen == [compared(*test).guessing for test in tests]


@pytest.mark.slow
def test_a_trait_with_a_floor_raises_no_false_alarms():
    def floored(rng, people):
        return np.where(rng.random(people) < 0.4, -5, rng.exponential(size=people) - 1)

    found = compared(*quiz(4, 20_000, 7, gaps=[-0.8], trait=floored, steps=(0, -1.5, -3)))
    assert step_gaps(found) == pytest.approx([-0.8] + [0] * 6, abs=0.13)


@pytest.mark.slow
def test_a_category_that_one_group_never_uses():
    table, groups = quiz(5, steps=(2, 0, -2, -6))
    table[groups == 1] = np.minimum(table[groups == 1], 3)
    assert step_gaps(compared(table, groups)) == pytest.approx([-0.8] * 2 + [0] * 13, abs=0.25)


def test_swapping_the_groups_and_shuffling_change_only_the_sign():
    table, groups = quiz(6, 1000)
    rows, columns = np.random.default_rng(0).permutation(1000), np.arange(15)[::-1]
    first, second = compared(table, groups), compared(table[rows][:, columns], 1 - groups[rows])
    assert averages(second)[columns] == pytest.approx(-averages(first), abs=1e-5)
    assert averages(second, "se")[columns] == pytest.approx(averages(first, "se"), rel=1e-5)


def test_an_item_keyed_the_other_way_in_one_group_has_opposite_slopes():
    table, groups = quiz(7)
    table[:, 8] = np.abs(table[:, 8] - groups)
    found = compared(table, groups)
    assert found.gaps[8].change.statistic < -10
    assert not found.anchors[8]


def test_an_item_has_the_same_gap_whether_or_not_it_is_an_anchor():
    table, groups = quiz(8, count=6, gaps=[-0.3])
    tied, freed = (compared(table, groups, anchors=np.arange(6) >= first) for first in (0, 1))
    assert averages(tied)[0] == pytest.approx(averages(freed)[0], abs=0.02)
    assert averages(tied, "se")[0] == pytest.approx(averages(freed, "se")[0], rel=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("anchors", [2, 12])
def test_the_answers_give_the_models_own_estimates_and_errors_where_it_is_right(anchors):
    found = compared(*quiz(8, 20_000), anchors=np.arange(15) >= 15 - anchors)
    by_model = found.stage.tests
    assert averages(found) == pytest.approx(by_model.shifts, abs=0.03)
    assert averages(found, "se") == pytest.approx(by_model.shift_ses, rel=0.06)


def test_a_prediction_is_the_items_curve_under_the_posterior_from_the_other_answers():
    table, groups = quiz(2, 300, 5, steps=(1, -1))
    table[::4, 1] = np.nan
    stage = compared(table, groups).stage
    fit, form = stage.fit, stage.fit.form
    (bands,) = predict(stage.model.likelihood, fit).band_counts
    log = form.tables(fit.parameters).log
    above = np.exp(form.tables(fit.coded[:1]).log[0, 4:6])[::-1].cumsum(axis=0)[::-1]
    for group in (0, 1):
        own = table[(groups == group) & ~np.isnan(table[:, 1])]
        others = sum(log[group, 3 * item + own[:, item].astype(int)] for item in (0, 2, 3, 4))
        posteriors = softmax(others + log[group, -1], axis=1)
        people = bands.people[1, group]
        assert people.sum() == pytest.approx(len(own))
        assert bands.ability[1, group] @ people == pytest.approx((posteriors @ form.trait.nodes).sum())
        assert bands.chances[1, :, group] @ people == pytest.approx(above @ posteriors.sum(axis=0))


def test_copies_of_people_in_one_cluster_add_no_precision():
    table, groups = quiz(9, 1500)

    def covariance(influence):
        totals = influence.reshape(len(influence), 1500, 4).sum(axis=2)
        return np.cov(totals) * 1500

    anchors, sampling = np.arange(15) > 1, Sampling(covariance=covariance, df=1499)
    copied = compared(np.repeat(table, 4, axis=0), np.repeat(groups, 4), anchors=anchors, sampling=sampling)
    assert averages(copied, "se") == pytest.approx(averages(compared(table, groups, anchors=anchors), "se"), rel=0.06)


@pytest.mark.slow
@pytest.mark.parametrize("guessing", [0, 0.2])
@pytest.mark.parametrize("sampling", [None, Sampling(covariance=lambda rows: 3 * rows @ rows.T, df=50)])
def test_item_by_item_fits_come_close_to_the_joint_ones(monkeypatch, sampling, guessing):
    table, groups = quiz(10, count=60, guessing=guessing)
    joint = compared(table, groups, sampling=sampling)
    monkeypatch.setattr(stages, "MAX_JOINT_PARAMETERS", 0)
    apart = compared(table, groups, sampling=sampling)
    assert (apart.stage.tests.lines.cov, apart.guessing) == (None, bool(guessing))
    assert averages(apart) == pytest.approx(averages(joint), abs=0.04)
    assert averages(apart, "se") == pytest.approx(averages(joint, "se"), rel=0.05)
    if not guessing:
        assert apart.stage.tests.shifts == pytest.approx(joint.stage.tests.shifts, abs=0.04)
        assert apart.stage.tests.shift_ses == pytest.approx(joint.stage.tests.shift_ses, rel=0.05)


def test_two_traits_show_in_the_residual_correlations():
    (table, groups), other = quiz(11), quiz(12, count=10, gaps=[])[0]
    assert compared(table, groups).dimensions.over_chance < 1.2
    two = compared(np.hstack([table, other]), groups).dimensions
    assert two.strength > 0.3
    assert np.abs(two.pattern[15:]).min() > np.abs(two.pattern[:15]).max()


def test_impact_is_what_the_same_people_would_have_scored_without_the_gaps():
    (table, groups), fair = quiz(13, 40_000, gaps=[-1, -1, 0.6]), quiz(13, 40_000, gaps=[])[0]
    table[::2, 1] = fair[::2, 1] = np.nan
    found, everything = compared(table, groups), np.ones(15, bool)
    curves = ScoreCurves(
        fit=found.fit,
        gaps=found.stage.tests,
        differing=~found.anchors,
        moving=np.arange(0),
        leeway=np.zeros(0),
        anchor_sd=0,
    )
    impact = curves.impact(everything, cut=6.5)
    scores, fair_scores = np.nansum(table[groups == 1], axis=1), np.nansum(fair[groups == 1], axis=1)
    assert impact.signed.estimate == pytest.approx((scores - fair_scores).mean(), abs=2.5 * impact.signed.se)
    assert impact.pass_change.estimate == pytest.approx((scores > 6.5).mean() - (fair_scores > 6.5).mean(), abs=0.003)
    assert impact.signed.se < 0.02
    assert impact.unsigned.estimate > abs(impact.signed.estimate)
    assert impact.items_each == pytest.approx(14.5, abs=0.02)
    assert replace(curves, differing=~everything).impact(everything).unsigned.estimate == 0


def test_calibration_recovers_each_groups_trait():
    rng = np.random.default_rng(14)
    groups = np.arange(15_000) % 3
    ability = np.array([0, -1, 0.5])[groups] + np.array([1, 1.3, 0.8])[groups] * rng.normal(size=groups.size)
    table = np.digitize(2 * ability[:, None] + rng.logistic(size=(groups.size, 8)), [-3, -1, 1, 3]) * 1.0
    fit = stages.tied_stage(Answers(items_of(table), groups)).fit
    assert (fit.means - fit.means[0]) / fit.sds[0] == pytest.approx([0, -1, 0.5], abs=0.06)
    assert fit.sds / fit.sds[0] == pytest.approx([1, 1.3, 0.8], abs=0.06)


def test_complete_items_are_stored_without_their_first_category():
    table = np.array([[0, 2, 1], [1, 0, np.nan], [1, 1, 0]])
    (block,) = Answers(items_of(table), np.zeros(3, dtype=int)).blocks
    indicators = np.vstack([table[:, item] == point for item, width in enumerate((2, 3, 2)) for point in range(width)])
    assert len(block.stored) == 6
    assert np.array_equal(block.values, np.vstack([indicators, np.ones(3)])[:, block.people])


@pytest.mark.slow
@pytest.mark.parametrize("guessing", [0, 0.25])
def test_a_start_from_a_sample_and_smaller_tables_reach_the_same_answer(monkeypatch, guessing):
    table, groups = quiz(3, people=12_000, guessing=guessing)
    table[::3, 5] = np.nan
    plain = compared(table, groups)
    assert plain.fit.form.answers.sample is None
    for name, people in {
        "answers.SAMPLE_PEOPLE": 2000,
        "blocks.BLOCK_PEOPLE": 200,
        "blocks.TABLE_PEOPLE": 5000,
    }.items():
        monkeypatch.setattr(f"dif_widgets.stats.latent.irt.{name}", people)
    sampled = compared(table, groups)
    assert sampled.fit.form.answers.sample
    assert (sampled.guessing, list(sampled.anchors)) == (plain.guessing, list(plain.anchors))
    # A search stops once it has less than FINE to gain, which is this many standard errors from the maximum.
    assert np.abs((averages(sampled) - averages(plain)) / averages(plain, "se")).max() < np.sqrt(2 * stages.FINE)
    apart = averages(compared(table[::-1], groups[::-1])) - averages(sampled)
    assert np.abs(apart / averages(plain, "se")).max() < np.sqrt(2 * stages.AFTER_A_SAMPLE)
