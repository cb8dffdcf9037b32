from dataclasses import replace

import numpy as np
import pytest

from dif_widgets.stats.arrays import combine, matvec
from dif_widgets.stats.latent.dif.predictions import predict
from dif_widgets.stats.latent.dif.stages import tied_stage
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.form import Form, item_models
from dif_widgets.stats.latent.irt.items import Guessing
from dif_widgets.stats.latent.irt.likelihood import DEGREE, Likelihood
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of
from dif_widgets.stats.latent.irt.summed_likelihood import GRID_STEP, SummedLikelihood
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.thresholds import BAND_WIDTH

PEOPLE = 11_000


def binary_items(rng, count):
    logits = rng.normal(size=PEOPLE) + rng.normal(size=(count, 1)) + rng.logistic(size=(count, PEOPLE))
    return [ItemAnswers(points=points) for points in (logits > 0) * 1]


def form_of(rng, items):
    answers = Answers(items, rng.integers(2, size=PEOPLE), rng.lognormal(0, 0.5, PEOPLE))
    return Form(answers, item_models(answers, "graded"), Trait(spacing=0.4, flexible=True))


@pytest.mark.parametrize("count", [3, 25])
def test_posteriors_on_a_grid_of_sums_give_what_each_persons_own_does(count):
    rng = np.random.default_rng(count)
    form = form_of(rng, binary_items(rng, count))
    parameters = rng.normal(0, 0.2, (2, form.size))
    parameters[:, form.slopes] += np.r_[-1, 4, np.ones(count - 2)]
    summed, plain = likelihood_of(form), Likelihood(form)
    assert type(summed) is SummedLikelihood
    for ours, theirs in zip(summed.evaluate(parameters), plain.evaluate(parameters), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8 * np.abs(theirs).max())
    information, outer = summed.information(parameters, DEGREE), plain.outer(parameters)
    np.testing.assert_allclose(information.outer, outer, rtol=0, atol=1e-8 * outer.max())
    step = rng.normal(0, 1e-6, parameters.shape)
    fall = (plain.evaluate(parameters - step)[1] - plain.evaluate(parameters + step)[1]) / 2
    # The information takes a finite difference of its own, which is good to about one in a million.
    np.testing.assert_allclose(matvec(information.observed, step), fall, rtol=0, atol=1e-6 * np.abs(fall).max())


def test_a_blank_a_rating_or_guessing_leaves_each_person_their_own_posterior():
    rng = np.random.default_rng(0)
    first, *rest = binary_items(rng, 4)
    blank = ItemAnswers(people=np.arange(1, PEOPLE), points=first.points[1:])
    rating = replace(first, points=first.points + rest[0].points)
    whole = form_of(rng, [first, *rest])
    guessed = Form(whole.answers, [Guessing()] * 4, whole.trait)
    for form in (form_of(rng, [blank, *rest]), form_of(rng, [rating, *rest]), guessed):
        assert type(likelihood_of(form)) is Likelihood


def test_complete_answers_are_packed_as_they_are_when_each_item_lists_its_people(monkeypatch):
    monkeypatch.setattr("dif_widgets.stats.latent.irt.blocks.TABLE_PEOPLE", 4000)
    rng = np.random.default_rng(0)
    items = [ItemAnswers(points=rng.integers(width, size=PEOPLE)) for width in [2, 5, 3] * 20]
    listed = [replace(item, people=np.arange(PEOPLE)) for item in items]
    groups, weights = rng.integers(3, size=PEOPLE), rng.lognormal(size=PEOPLE)
    for dense, sparse in zip(*(Answers(own, groups, weights).blocks for own in (items, listed)), strict=True):
        for part in ("group", "people", "weights", "items", "features", "stored", "values"):
            np.testing.assert_array_equal(getattr(dense, part), getattr(sparse, part))


def test_answers_counted_by_the_sum_of_the_others_fall_in_the_bands_that_each_persons_own_posterior_gives():
    rng = np.random.default_rng(0)
    items = binary_items(rng, 12)
    form = form_of(rng, items)
    fit = tied_stage(form.answers).fit
    by_sum, by_person = (predict(kind(fit.form), fit) for kind in (SummedLikelihood, Likelihood))
    assert (by_sum.cells % 2 == by_person.cells % 2).all()
    # Rounding moves an estimate by at most half a step of the grid, which takes some at a band's edge into the next.
    assert np.abs(by_sum.cells // 2 - by_person.cells // 2).max() == 1
    assert (by_sum.cells != by_person.cells).mean() < GRID_STEP / 2 / BAND_WIDTH
    for item, cells in enumerate(by_sum.cells):
        others = combine(form.answers.groups, *(own.points for own in items if own is not items[item]))
        assert combine(others, cells // 2).max() == others.max()
    (ours,), (theirs,) = by_sum.band_counts, by_person.band_counts
    counted = [np.bincount(cells, form.answers.weights, ours.counts[0].size) for cells in by_sum.cells]
    np.testing.assert_allclose(ours.counts.reshape(12, -1), counted, atol=1e-8)
    expected = ((own.chances[:, 0] * own.people).sum(axis=-1) for own in (ours, theirs))
    np.testing.assert_allclose(*expected, rtol=1e-3)
