"""Starting a model with guessing from one without it."""

import numpy as np
from scipy.special import expit, logit

from dif_widgets.stats.arrays import Floats
from dif_widgets.thresholds import TYPICAL_GUESSING

from .blocks import runs
from .form import Form
from .items import Guessing
from .model import Calibration


def start_with_guessing(plain: Calibration, form: Form) -> Floats:
    """Return coded parameters of `form`, with one floor, whose curves lie close to the plain fit's."""
    coded = np.zeros((len(plain.coded), form.size))
    coded[:, runs(form.starts, plain.form.sizes)] = plain.coded
    items = np.flatnonzero([isinstance(model, Guessing) for model in form.models])
    slopes = form.slopes[items]
    intercepts = form.intercepts[items]
    nodes = form.trait.nodes
    shares = plain.shares.mean(axis=0)
    right = expit(coded[0, slopes, None] * nodes + coded[0, intercepts, None])
    # Guessing can be no more than the chance of the weakest people. Their harmonic mean stands in for that.
    guess = np.clip(np.median(0.5 / ((1 / np.maximum(right, 0.01)) @ shares)), 0.01, TYPICAL_GUESSING)
    knows = np.clip((right - guess) / (1 - guess), 1e-3, 1 - 1e-9)
    weights = shares * knows**2 * (1 - knows) / np.maximum(right, guess)  # the information about each logit
    weights /= weights.sum(axis=1, keepdims=True)
    centred = nodes - (weights @ nodes)[:, None]
    coded[0, slopes] = (weights * centred * logit(knows)).sum(axis=1) / (weights * centred**2).sum(axis=1)
    coded[0, intercepts] = (weights * logit(knows)).sum(axis=1) - coded[0, slopes] * (weights @ nodes)
    coded[0, intercepts + 1] = logit(guess)
    return coded
