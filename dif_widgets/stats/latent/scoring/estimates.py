"""Each person's posterior mean and SD (EAP; Bock and Mislevy, 1982), under one standard normal prior for everyone.

A group's own distribution never enters, so the same answers to the same curves earn the same score in every group.
"""

from dataclasses import replace

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.latent.irt.form import Form
from dif_widgets.stats.latent.irt.model import Calibration
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of


def origin_and_unit(fit: Calibration) -> tuple[float, float]:
    """Return the reference group's mean and SD. Without one, the groups' means and their SDs are averaged."""
    groups = slice(1) if fit.form.answers.has_reference else slice(1, None)
    present = fit.form.answers.totals[groups, -1] > 0
    return float(fit.means[groups][present].mean()), float(fit.sds[groups][present].mean())


def posterior_scores(form: Form, parameters: Floats, counted: Bools, origin: float = 0, unit: float = 1) -> Floats:
    """Return everyone's score and then its standard error, in `unit`s from `origin`, on the `counted` items alone.

    Someone who answered none of those has NaN.
    """
    answers = form.answers
    if not form.part_count:  # a part's trait is tied to the nodes that it was fitted on
        # Those suit the usual person, and are too coarse for the people whom the items measure best.
        form = Form(answers, form.models, replace(form.trait, spacing=np.diff(form.trait.nodes)[0] / 2))
    tables, traits = form.tables(parameters), (form.trait.nodes - origin) / unit
    tables.log[:, :-1] *= np.repeat(counted, answers.widths)[:, None]
    tables.log[:, -1] = -(traits**2) / 2
    found = np.full((2, answers.groups.size), np.nan)
    for block, _, posterior, _ in likelihood_of(form).posteriors(tables):
        mean = traits @ posterior
        sd = np.sqrt(np.maximum(traits**2 @ posterior - mean**2, 0))
        measured = counted[block.items] @ answers.scored(block)[0] > 0
        found[:, block.people[measured]] = mean[measured], sd[measured]
    return found


def scores_by(fit: Calibration, counted: Bools) -> Floats:
    """Return everyone's score and then its standard error, in the reference group's standard units."""
    return posterior_scores(fit.form, fit.parameters, counted, *origin_and_unit(fit))
