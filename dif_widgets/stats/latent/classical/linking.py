"""Calibrating each group apart and linking their scales, as Lord's and Raju's tests need."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import least_squares

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, RatingModel, item_models
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.model import Calibration, IrtFitter, tied
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.stats.reuse import reusable

from .curves import CurvePair, stable
from .likelihood_ratio import TOLERANCE, IrtModel

# A Wald test needs the maximum and its information more exactly than a likelihood ratio does.
WALD_TOLERANCE = 1e-9
WALD_DEGREE = 6
SPACING = 0.2


@dataclass(frozen=True, kw_only=True)
class OwnScale:
    """One group's calibration, on a standard normal trait of its own."""

    fit: Calibration
    covs: list[Floats]  # of each item's parameters


@reusable
def calibrate_apart(
    pair: Answers, groups: list[Answers], irt_model: IrtModel, rating_model: RatingModel
) -> list[OwnScale]:
    """Calibrate each group on its own scale.

    With one parameter every slope is 1. With three, guessing is held at its value in the `pair` (Lord, 1980).
    """
    models = item_models(pair, rating_model, irt_model == "3PL")
    trait = Trait(spacing=min(SPACING, Correlations.of(pair).posterior_sd), flexible=False)
    form = Form(pair, models, trait)
    guesses = form.floors
    held = np.empty(0)
    if guesses.size:
        together = IrtFitter(Likelihood(form), tied(form), weak_priors=False)
        held = together.fit(Correlations.of(pair).start(form), TOLERANCE).coded[0, guesses]
    scales = []
    for answers in groups:
        form = Form(answers, models, trait)
        free, start = tied(form), Correlations.of(answers).start(form)
        free[0, guesses], start[0, guesses] = False, held
        if irt_model == "1PL":
            free[0, form.slopes], start[0, form.slopes] = False, 1
        model = IrtFitter(Likelihood(form), free, weak_priors=False)
        fit = model.fit(start, WALD_TOLERANCE)
        cov = model.covariance(model.likelihood.information(fit.parameters, WALD_DEGREE), np.arange(form.size))
        own = (form.positions(item) for item in range(len(models)))
        scales.append(OwnScale(fit=fit, covs=[cov[np.ix_(positions, positions)] for positions in own]))
    return scales


def link(reference: OwnScale, focal: OwnScale, anchors: Bools, irt_model: IrtModel) -> list[CurvePair | None]:
    """Return each item's two curves on the reference group's trait, or None for an item whose slope ran off."""
    form = reference.fit.form
    converged = reference.fit.converged and focal.fit.converged
    usable = np.array([stable(slopes) for slopes in np.column_stack([reference.fit.slopes, focal.fit.slopes])])
    if not (converged and (anchors & usable).any()):
        return [None] * usable.size
    mean, sd = (_equal_means if irt_model == "1PL" else _haebara)(reference.fit, focal.fit, anchors & usable)

    def pair(item: int) -> CurvePair:
        own = form.positions(item)
        change = np.eye(own.size)
        change[:2, 0] = 1 / sd, -mean / sd
        return CurvePair(
            model=form.models[item],
            points=form.answers.points[item],
            parameters=np.stack([reference.fit.coded[0, own], change @ focal.fit.coded[0, own]]),
            cov=block_diag(reference.covs[item], change @ focal.covs[item] @ change.T),
            focal_traits=mean + sd * form.trait.nodes,
            focal_shares=focal.fit.shares[0],
        )

    return [pair(item) if usable[item] else None for item in range(usable.size)]


def _equal_means(reference: Calibration, focal: Calibration, anchors: Bools) -> tuple[float, float]:
    """Return the focal group's mean and SD that give the anchors the same mean difficulty in both groups."""
    form, gaps = reference.form, np.zeros(anchors.size)
    for batch in form.batches:
        first, second = (fit.coded[0, batch.positions] for fit in (reference, focal))
        steps = batch.model.steps(second[:, 2:]) - batch.model.steps(first[:, 2:])
        gaps[batch.items] = second[:, 1] - first[:, 1] + steps.mean(axis=1)
    return float(gaps[anchors].mean()), 1.0


def _haebara(reference: Calibration, focal: Calibration, anchors: Bools) -> tuple[float, float]:
    """Return the focal group's mean and SD that bring the anchors' expected scores closest in the reference group."""
    form, nodes = reference.form, reference.form.trait.nodes
    target = form.moments(reference.coded[0], nodes)[0]

    def misfit(trait: Floats) -> Floats:
        curves = form.moments(focal.coded[0], (nodes - trait[0]) / np.exp(trait[1]))[0]
        return ((curves - target)[anchors] * np.sqrt(reference.shares[0])).ravel()

    mean, log_sd = least_squares(misfit, [0.0, 0.0]).x
    return float(mean), float(np.exp(log_sd))
