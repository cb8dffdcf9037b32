"""How far apart the groups are on the trait, and each item's gap relative to the test as a whole.

A mean rests on the anchors. Where no majority of the items agrees it rests on all of them, which assumes that their
gaps average out. Its variance has three parts:

    sampling    of people, by the delta method, which includes the error of the anchors' own parameters
    choice      of the anchors, by `ItemComparison.anchor_sd`
    linking     on these items and not others, by a jackknife over the items (Monseur and Berezner, 2007)
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from dif_widgets.stats.arrays import Bools, Floats
from dif_widgets.stats.inference import Effect
from dif_widgets.stats.latent.dif.anchors import Anchors
from dif_widgets.stats.latent.dif.answer_gaps import AnswerGaps, answer_gaps
from dif_widgets.stats.latent.dif.comparison import ItemComparison, Sizes
from dif_widgets.stats.latent.dif.predictions import TINY, predict
from dif_widgets.stats.latent.dif.stages import Stage
from dif_widgets.stats.latent.irt.ascent import is_positive
from dif_widgets.stats.latent.irt.model import Calibration

from .comparison import JointComparison, anchored, gaps_from_others
from .others import each_alone

DIFFERENCE_STEP = 1e-5
RESIDUAL = 1e-3  # a variance's relative error is of the order of its square


@dataclass(frozen=True, kw_only=True)
class Placement:
    """One focal group on the reference's scale, whose mean is 0 and whose SD is 1."""

    mean: Effect
    sd: float
    ignoring_dif: float  # the mean, if every item is taken to be the same in all groups
    link_sd: float  # the part of the mean's error that comes from the choice of anchors and from the items
    own_error: float  # two groups' difference has the sum of their squares as its variance
    relative: list[AnswerGaps]  # each item against all the others


def place_focal(comparison: ItemComparison, sizes: Sizes, tested: Bools) -> Placement:
    """Place the focal group of a comparison of two. Relative gaps are from the `tested` items."""
    tied = comparison.stage.anchored(np.ones_like(tested), None)
    relative = answer_gaps(predict(tied.model.likelihood, tied.fit), Anchors.given(tested), sizes.binary, tied.sampling)
    stage = comparison.stage if comparison.clear_majority else tied
    (mean, sd), ignoring = _standardised(stage.fit, slice(1))[:, 1], _standardised(tied.fit, slice(1))[0, 1]
    by_mean, by_sd = _moment_gradients(stage.fit)
    gradient = by_mean * [[-1], [1]] - mean * by_sd * [[1], [0]]
    sampling, unit = covariance(stage, gradient[None])[0, 0], stage.fit.sds[0]
    link, link_df = _link_variance(comparison, relative, tested, sizes.per_logit(stage.fit))
    effect = _effect(mean, sampling / unit**2, link / unit**2, _df(stage), link_df)
    return Placement(
        mean=effect, sd=sd, ignoring_dif=ignoring, link_sd=link**0.5 / unit, own_error=effect.se, relative=relative
    )


def place_all(joint: JointComparison, sizes: Sizes) -> list[Placement]:
    """Place every group against the average group, which has the mean of their means and the mean of their SDs."""
    tested = joint.tested
    count, every = len(tested), Anchors.given(np.ones_like(tested[0]))
    stage, tied = joint.stage, anchored(joint.stage, [every] * count)
    relative = gaps_from_others(tied, list(map(Anchors.given, tested)), tested, sizes.binary, joint.samplings)
    if not any(own.clear_majority for own in joint.by_group):
        stage = tied
    elif not all(own.clear_majority for own in joint.by_group):
        stage = anchored(stage, [own.linking if own.clear_majority else every for own in joint.by_group])
    means, sds = _standardised(stage.fit, slice(1, None))[:, 1:]
    ignoring, unit = _standardised(tied.fit, slice(1, None))[0, 1:], stage.fit.sds[1:].mean()
    # The shared parameters' error moves all the groups alike, so their means and SDs are taken as independent.
    alone = each_alone(stage, joint.samplings)
    covs = np.array([covariance(own, _moment_gradients(own.fit) * [[0], [1]]) for own in alone]) / unit**2
    per_logit = sizes.per_logit(stage.fit)
    links, link_dfs = np.transpose([_link_variance(*own, per_logit) for own in zip(joint.by_group, relative, tested)])  # noqa: B905
    # Each link's error is that of a difference from the others, of which they bear their part.
    links *= (1 - 1 / count) / unit**2
    # In the average, a group whose error is unknown counts as the least sure of the rest.
    in_average = np.where(np.isnan(covs), covs[np.nan_to_num(covs[:, 0, 0]).argmax()], covs)
    placements = []
    for at, centring in enumerate(np.eye(count) - 1 / count):
        weights = np.column_stack([centring, np.full(count, -means[at] / count)])
        sampling, link = np.einsum("ga,gab,gb->", weights, in_average, weights), centring**2 @ links
        sampling = np.nan if np.isnan(covs[at]).any() else sampling
        placements.append(
            Placement(
                mean=_effect(means[at], sampling, link, _df(alone[at]), link_dfs[at]),
                sd=sds[at],
                ignoring_dif=ignoring[at],
                link_sd=link**0.5,
                own_error=(covs[at, 0, 0] + links[at]) ** 0.5,
                relative=relative[at],
            )
        )
    return placements


def _standardised(fit: Calibration, reference: slice) -> Floats:
    """Return each group's mean and SD, as two rows, in the units of the average of the reference groups."""
    return np.array([fit.means - fit.means[reference].mean(), fit.sds]) / fit.sds[reference].mean()


def _moment_gradients(fit: Calibration) -> Floats:
    """Return the derivatives of each group's mean and SD by its own parameters, as those two by groups by positions."""
    form, nodes = fit.form, fit.form.trait.nodes
    by_share = form.trait.log_density(fit.parameters[:, form.trait_positions])[1] * fit.shares[:, None]
    gradients = np.zeros((2, *fit.coded.shape))
    gradients[0][:, form.trait_positions] = by_share @ nodes
    halved_squares = (nodes - fit.means[:, None]) ** 2 / (2 * fit.sds[:, None])
    gradients[1][:, form.trait_positions] = np.einsum("gpq,gq->gp", by_share, halved_squares)
    return gradients


def covariance(stage: Stage, gradients: Floats) -> Floats:
    """Return the covariance of some functions of a fit, from their gradients by each group's own parameters.

    The information is never formed, as a long test's would be too large. Conjugate gradients need only its product
    with a vector, which is a difference of two gradients. Under a design, the scores are linearised (Binder, 1983).
    It is NaN where a few people or items leave the likelihood without a peak.
    """
    model, fit = stage.model, stage.fit

    def by_slot(coded: Floats) -> Floats:
        return np.bincount(model.slots, coded[model.free]).astype(float)

    def as_coded(slots: Floats) -> Floats:
        coded = np.zeros(model.free.shape)
        coded[model.free] = slots[model.slots]
        return coded

    def information_times(vector: Floats) -> Floats:
        step = DIFFERENCE_STEP / (np.abs(vector).max() + TINY)
        return by_slot(at_fit - model.evaluate(fit.coded + step * as_coded(vector))[1]) / step

    at_fit, wanted = model.evaluate(fit.coded)[1], np.array([by_slot(model.coding.T @ own) for own in gradients])
    shape = (wanted.shape[1],) * 2
    information, guide = (
        LinearOperator(shape, own, dtype=float) for own in (information_times, model.guide(fit.parameters))
    )
    directions = np.array([cg(information, own, rtol=RESIDUAL, maxiter=100, M=guide)[0] for own in wanted])
    if not is_positive(by_model := directions @ wanted.T):
        return np.full_like(by_model, np.nan)
    if stage.sampling is None:
        return by_model
    own_directions = np.stack([model.coding @ as_coded(own) for own in directions], axis=-1)
    return stage.sampling.covariance(model.likelihood.influence(fit.parameters, own_directions))


def _link_variance(
    comparison: ItemComparison, relative: Sequence[AnswerGaps], tested: Bools, per_logit: Floats
) -> tuple[float, float]:
    """Return the variance that the link adds to a difference in the trait, and its degrees of freedom.

    An item's gap is already from the other linking items, so its share of the link times that gap is how far the link
    would move without it. What sampling alone explains of those moves is counted elsewhere, and is taken off.
    With J items, shares w, gaps d, their errors e and slopes a, that is (J - 1) / J Σ w² (d² - e²) / a², or else 0.
    """
    gaps, linking, chosen = relative, tested, 0.0
    if comparison.clear_majority:
        gaps, linking, chosen = comparison.gaps, comparison.linking.of_whole_test, comparison.anchor_sd**2
    if (count := int(linking.sum())) < 2:
        return chosen, np.inf
    values, errors = np.array([(own.average.estimate, own.average.se) for own in gaps])[linking].T
    slopes = (comparison.fit.general_slopes * per_logit)[linking]
    pulls = slopes / errors**2 / np.sum((slopes / errors) ** 2)
    if (jackknife := float(pulls**2 @ (values**2 - errors**2)) * (count - 1) / count) <= 0:
        return chosen, np.inf
    return chosen + jackknife, (count - 1) * (1 + chosen / jackknife) ** 2


def _df(stage: Stage) -> float:
    return stage.sampling.df if stage.sampling else np.inf


def _effect(mean: float, sampling: float, link: float, sampling_df: float, link_df: float) -> Effect:
    """Return a mean with the sum of two variances, and Satterthwaite's degrees of freedom."""
    spread = sampling**2 / sampling_df + link**2 / link_df
    return Effect(float(mean), float(np.sqrt(sampling + link)), (sampling + link) ** 2 / spread if spread else np.inf)
