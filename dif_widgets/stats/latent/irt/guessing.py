"""From a model without guessing to one with it: whether that is worth fitting, and where to start."""

from copy import copy

import numpy as np
from scipy.special import expit, logit

from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import ONE_SIDED_Z, TYPICAL_GUESSING

from .ascent import solver
from .blocks import runs
from .form import Form
from .items import Guessing
from .model import Calibration, IrtFitter

SMALL_FLOOR = 1e-3  # stands in for none, whose logit is infinite


def _with_floor(plain: Calibration, form: Form, floor: float) -> Floats:
    coded = np.zeros((len(plain.coded), form.size))
    coded[:, runs(form.starts, plain.form.sizes)] = plain.coded
    coded[0, form.floors] = logit(floor)
    return coded


def may_guess(plain: Calibration, model: IrtFitter) -> bool:
    """Return whether a one-sided score test (Rao, 1948) finds a floor at 5%, so that `model` is worth fitting.

    To be kept, a floor must add far more to the likelihood than that. The test takes one Newton step, while a search
    for a floor of zero, whose logit is infinite, takes many. It needs the whole information matrix.
    """
    if type(model) is not IrtFitter:
        return True
    coded, floors, no_prior = _with_floor(plain, model.form, SMALL_FLOOR), model.form.floors, copy(model)
    no_prior.prior_precision = model.prior_precision.copy()
    no_prior.prior_precision[0, floors] = 0
    gradient = np.bincount(model.slots, no_prior.evaluate(coded)[1][model.free])
    (slot,) = model.slots[np.flatnonzero(model.free) == floors[0]]
    information = no_prior.curvature(model.likelihood.rough.outer(model.coding @ coded))
    covariances = solver(information)(np.eye(gradient.size)[slot])
    # A step in the logit of so small a floor changes the floor by that share of itself.
    return bool(1 + covariances @ gradient > ONE_SIDED_Z * np.sqrt(covariances[slot]))


def start_with_guessing(plain: Calibration, form: Form) -> Floats:
    """Return coded parameters of `form`, with one floor, whose curves lie close to the plain fit's."""
    items = np.flatnonzero([isinstance(model, Guessing) for model in form.models])
    nodes, shares = form.trait.nodes, plain.shares.mean(axis=0)
    right = expit(plain.slopes[items, None] * nodes + plain.coded[0, plain.form.intercepts[items], None])
    # Guessing can be no more than the chance of the weakest people. Their harmonic mean stands in for that.
    guess = np.clip(np.median(0.5 / ((1 / np.maximum(right, 0.01)) @ shares)), 0.01, TYPICAL_GUESSING)
    knows = np.clip((right - guess) / (1 - guess), 1e-3, 1 - 1e-9)
    weights = shares * knows**2 * (1 - knows) / np.maximum(right, guess)  # the information about each logit
    weights /= weights.sum(axis=1, keepdims=True)
    centred = nodes - (weights @ nodes)[:, None]
    coded, slopes, intercepts = _with_floor(plain, form, guess), form.slopes[items], form.intercepts[items]
    coded[0, slopes] = (weights * centred * logit(knows)).sum(axis=1) / (weights * centred**2).sum(axis=1)
    coded[0, intercepts] = (weights * logit(knows)).sum(axis=1) - coded[0, slopes] * (weights @ nodes)
    return coded
