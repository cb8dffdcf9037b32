"""The IRT likelihood-ratio test (Thissen, Steinberg and Wainer, 1993), with a normal trait in each group."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from scipy.special import chdtrc

from dif_widgets.stats.arrays import Bools, Ints, number
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, RatingModel, item_models
from dif_widgets.stats.latent.irt.likelihood import DEGREE, Likelihood
from dif_widgets.stats.latent.irt.model import IrtFitter, tied
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.stats.reuse import reusable

from .curves import CurvePair, stable

IrtModel = Literal["1PL", "2PL", "3PL"]
TOLERANCE = 1e-3  # in log likelihood, nearly all of which the last step's expected gain makes up
NODES_PER_SD = 1.0
FAR = 10  # a statistic of this many times its degrees of freedom leaves the first fit's information out of date


def with_shared_categories(item: ItemAnswers, groups: Ints) -> ItemAnswers | None:
    """Merge each answer that group 0 or 1 never gives with its neighbour, or its step could not be estimated.

    None if fewer than two answers are left.
    """
    if item.continuous:
        return item
    groups = groups if item.people is None else groups[item.people]
    categories = number(item.points)
    count = int(categories.max()) + 1
    shared = np.bincount(categories * 3 + groups + 1, minlength=3 * count).reshape(count, 3)[:, 1:].all(axis=1)
    if shared.sum() < 2:
        return None
    worth = np.zeros(count, dtype=item.points.dtype)
    worth[categories] = item.points
    return item if shared.all() else replace(item, points=worth[shared][np.maximum(shared.cumsum() - 1, 0)][categories])


@reusable
def likelihood_ratios(
    answers: Answers, anchors: Bools, irt_model: IrtModel, rating_model: RatingModel
) -> Iterator[tuple[ChiSquare, CurvePair] | None]:
    """Yield each item's test and curves: the model that ties only the anchors, against that with this item switched.

    An item's slope and all its steps are freed together. Guessing stays tied. None stands for a fit that ran off.
    """
    correlations = Correlations.of(answers)
    trait = Trait(spacing=correlations.posterior_sd / NODES_PER_SD, flexible=False)
    form = Form(answers, item_models(answers, rating_model, irt_model == "3PL"), trait)
    likelihood, may_differ = Likelihood(form), np.ones(form.size, dtype=bool)
    may_differ[form.slopes] = irt_model != "1PL"
    may_differ[form.floors] = False

    def model(freed: Bools) -> IrtFitter:
        free = tied(form)
        free[1] |= may_differ & np.r_[freed, False][form.item_of]
        return IrtFitter(likelihood, free, weak_priors=False, equal=form.slopes if irt_model == "1PL" else None)

    base_model = model(~anchors)
    base = base_model.fit(correlations.start(form), TOLERANCE / 10)
    information = likelihood.information(base.parameters, DEGREE)
    for item in range(anchors.size):
        switched = anchors ^ (np.arange(anchors.size) == item)
        own = form.positions(item)
        if not switched.any():
            yield None
            continue
        other_model, start = model(~switched), base.coded.copy()
        start[1, own] = 0
        other = other_model.fit(start, TOLERANCE, information)
        narrow, wide, wide_model = (base, other, other_model) if anchors[item] else (other, base, base_model)
        if not (narrow.converged and wide.converged and stable(wide.parameters[:, own[0]])):
            yield None
            continue
        statistic = max(2 * (wide.value - narrow.value), 0.0)
        df = int(may_differ[own].sum())
        far = wide is other and statistic > FAR * df
        curves = CurvePair(
            model=form.models[item],
            points=answers.points[item],
            parameters=wide.parameters[:, own],
            cov=wide_model.covariance(likelihood.information(wide.parameters, DEGREE) if far else information, own),
            focal_traits=trait.nodes,
            focal_shares=wide.shares[1],
        )
        yield ChiSquare(statistic, df, float(chdtrc(df, statistic))), curves
