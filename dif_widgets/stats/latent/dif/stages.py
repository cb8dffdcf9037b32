"""The fits behind a comparison of two groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats, Ints
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, RatingModel, item_models
from dif_widgets.stats.latent.irt.guessing import may_guess, start_with_guessing
from dif_widgets.stats.latent.irt.items import Binary, Graded, Guessing
from dif_widgets.stats.latent.irt.joint import JointFitter
from dif_widgets.stats.latent.irt.likelihood import Information, Likelihood
from dif_widgets.stats.latent.irt.model import Calibration, IrtFitter, tied
from dif_widgets.stats.latent.irt.parted_likelihood import likelihood_of
from dif_widgets.stats.latent.irt.parts import SHIFT, SPREAD
from dif_widgets.stats.latent.irt.trait import Trait
from dif_widgets.thresholds import MAX_JOINT_PARAMETERS, MODEL_GAIN

from .estimates import ItemGaps, Sampling
from .itemwise import ItemwiseFitter, ItemwiseGaps
from .parameter_gaps import Gaps

# In log likelihood. The tests take one more Newton step, so the search can stop early.
ROUGH, FINE = 0.1, 0.02
# Which people are in a sample depends on the order of the rows, so a fit that began there must end closer to the top.
AFTER_A_SAMPLE = 2e-4
NODES_PER_SD = 0.8


@dataclass(frozen=True, kw_only=True)
class Stage:
    model: IrtFitter
    fit: Calibration
    sampling: Sampling | None

    @cached_property
    def gaps(self) -> Gaps | ItemwiseGaps:
        if isinstance(self.model, ItemwiseFitter):
            return ItemwiseGaps(self.model, self.fit, self.sampling)
        return Gaps(self.model, self.fit, self.sampling)

    @cached_property
    def tests(self) -> ItemGaps:
        """Return the gaps of the items, and after them those of the parts that are free to move, in their order."""
        form = self.fit.form
        moving = form.part_positions[self.model.free[1, form.part_positions[:, SHIFT]]]
        positions = np.vstack([np.column_stack([form.slopes, form.intercepts]), moving[:, [SPREAD, SHIFT]]])
        return ItemGaps(lines=self.gaps.estimate(positions), trait_sd=float(np.sqrt((self.fit.sds**2).mean())))

    def anchored(
        self,
        anchors: Bools,
        guide: Information | None,
        difference: float = 0,
        shifts: Mapping[int, float] | None = None,
    ) -> "Stage":
        """Fit again, from the start that `anchoring` gives."""
        model, start = self.anchoring(anchors, difference, shifts)
        return Stage(model=model, fit=model.fit(start, final_tolerance(model.form), guide), sampling=self.sampling)

    def anchoring(
        self, anchors: Bools, difference: float = 0, shifts: Mapping[int, float] | None = None
    ) -> tuple[IrtFitter, Floats]:
        """Return the model with these anchors, and a start that moves `difference` from the items' gaps to the traits.

        The parts in `shifts` are free to move, and each takes that much more from its items' gaps.
        """
        form, start, shifts = self.fit.form, self.fit.coded.copy(), shifts or {}
        start[1, form.intercepts] -= self.fit.general_slopes * difference
        start[1, form.trait_positions[0]] += difference
        for part, shift in shifts.items():
            start[1, form.intercepts] -= self.fit.slopes * shift * (form.parts == part)
            start[1, form.part_positions[part, SHIFT]] += shift
        start[1, np.delete(form.part_positions, list(shifts), axis=0)[:, [SHIFT, SPREAD]]] = 0
        start[1, form.slopes[anchors]] = start[1, form.intercepts[anchors]] = 0
        return _model(self.model.likelihood, anchors, moving=list(shifts)), start

    def with_parts(self, parts: Ints, correlations: Correlations) -> "Stage":
        """Fit a first stage again, with a trait for each of these parts."""
        plain = self.fit.form
        form = Form(plain.answers, plain.models, plain.trait, parts)
        start = np.insert(self.fit.coded, [plain.starts[-1]] * form.part_positions.size, 0, axis=1)
        start[0] += correlations.allowance_for_parts(form)
        model = _model(likelihood_of(form), None)
        return Stage(model=model, fit=model.fit(start, ROUGH), sampling=self.sampling)


def final_tolerance(form: Form) -> float:
    return AFTER_A_SAMPLE if form.answers.sample else FINE


def _model(
    likelihood: Likelihood, anchors: Bools | None, fit_floor: bool = False, moving: Sequence[int] = ()
) -> IrtFitter:
    """Return the model that ties the anchors.

    Without anchors, every item's intercept gap is free and stands in for the groups' difference. The binary items share
    one floor for guessing, which is held where it starts unless `fit_floor` is set. With a floor each, they would use
    it to follow any misfit, on tests where nobody can guess.
    """
    form, free = likelihood.form, tied(likelihood.form)
    free[0, form.floors] = fit_floor
    if anchors is None:
        free[1:, form.intercepts], free[1:, form.trait_positions[0]] = True, False
    else:
        free[1:, form.slopes[~anchors]] = free[1:, form.intercepts[~anchors]] = True
        free[1:, form.part_positions[list(moving)]] = True
    return fitter(likelihood, free)


def fitter(likelihood: Likelihood, free: Bools) -> IrtFitter:
    """Return the kind of fitter that suits the numbers of groups and items."""
    form = likelihood.form
    kind = IrtFitter if form.size <= MAX_JOINT_PARAMETERS or form.part_count else ItemwiseFitter
    if len(free) > 2 and not form.answers.has_reference:
        kind = JointFitter
    return kind(likelihood, free, weak_priors=True, equal=form.floors)


def first_stage(
    answers: Answers,
    correlations: Correlations,
    anchors: Bools | None = None,
    rating_model: RatingModel = "graded",
    sampling: Sampling | None = None,
) -> Stage:
    """Fit a model with no guessing, from the start that the correlations give."""
    trait = Trait(spacing=correlations.posterior_sd / NODES_PER_SD, flexible=True)
    form = Form(answers, item_models(answers, rating_model), trait)
    model = _model(likelihood_of(form), anchors)
    fit = model.fit(correlations.start(form), ROUGH if anchors is None else final_tolerance(form))
    return Stage(model=model, fit=fit, sampling=sampling)


def _with_partial_credit_if_better(graded: Stage, correlations: Correlations) -> Stage:
    """Try partial credit, starting from the graded fit's traits and its items that are not ratings."""
    before, to_beat = graded.fit.form, graded.fit.value + MODEL_GAIN
    form = Form(before.answers, item_models(before.answers, "partial_credit"), before.trait)
    ratings = np.array([*(isinstance(model, Graded) for model in before.models), False])
    start = np.where(ratings[form.item_of], correlations.start(form), graded.fit.coded)
    model = _model(likelihood_of(form), None)
    fit = model.fit(start, FINE, to_beat=to_beat)
    return replace(graded, model=model, fit=fit) if fit.value > to_beat else graded


def best_first_stage(
    answers: Answers,
    correlations: Correlations,
    rating_model: RatingModel | None,
    guessing: bool | None,
    sampling: Sampling | None,
) -> Stage:
    """Fit with no anchors.

    Partial credit and guessing, if not given, are used if they add MODEL_GAIN to the log likelihood.
    """
    plain = first_stage(answers, correlations, None, rating_model or "graded", sampling)
    if rating_model is None and Graded in map(type, plain.fit.form.models):
        plain = _with_partial_credit_if_better(plain, correlations)
    if guessing is False or Binary not in map(type, plain.fit.form.models):
        return plain
    models = [Guessing() if isinstance(model, Binary) else model for model in plain.fit.form.models]
    likelihood = Likelihood(Form(answers, models, plain.fit.form.trait))
    model = _model(likelihood, None, fit_floor=True)
    if not (guessing or may_guess(plain.fit, model)):
        return plain
    to_beat = -np.inf if guessing else plain.fit.value + MODEL_GAIN
    start = start_with_guessing(plain.fit, likelihood.form)
    guessed = model.fit(start, final_tolerance(likelihood.form), to_beat=to_beat)
    return replace(plain, model=_model(likelihood, None), fit=guessed) if guessed.value > to_beat else plain


def tied_stage(answers: Answers) -> Stage:
    """Fit a model to measure people: every item is the same in all groups, however many, and nobody guesses."""
    return first_stage(answers, Correlations.of(answers), np.ones(answers.item_count, dtype=bool))
