"""The fits behind a comparison of two groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dif_widgets.stats.arrays import Bools, Floats

from .answers import Answers
from .correlations import Correlations
from .estimates import ItemGaps, Sampling
from .form import Form, RatingModel, item_models
from .gaps import Gaps
from .guessing import start_with_guessing
from .items import Graded
from .itemwise import MAX_JOINT_PARAMETERS, ItemwiseGaps, ItemwiseModel
from .likelihood import Likelihood
from .model import Calibration, Model, tied
from .trait import Trait

# In log likelihood. The tests take one more Newton step, so the search can stop early.
ROUGH, FINE = 0.1, 0.02
# Which people are in a sample depends on the order of the rows, so a fit that began there must end closer to the top.
AFTER_A_SAMPLE = 2e-4
NODES_PER_SD = 0.8


@dataclass(frozen=True, kw_only=True)
class Stage:
    model: Model
    fit: Calibration
    sampling: Sampling | None

    @cached_property
    def gaps(self) -> Gaps | ItemwiseGaps:
        if isinstance(self.model, ItemwiseModel):
            return ItemwiseGaps(self.model, self.fit, self.sampling)
        return Gaps(self.model, self.fit, self.sampling)

    @cached_property
    def tests(self) -> ItemGaps:
        lines = self.gaps.estimate(np.column_stack([self.fit.form.slopes, self.fit.form.intercepts]))
        return ItemGaps(lines=lines, trait_sd=float(np.sqrt((self.fit.sds**2).mean())))

    def anchored(self, anchors: Bools, difference: float = 0) -> "Stage":
        """Fitted again with these anchors, after moving `difference` from the items' gaps to the groups' traits."""
        form, start = self.fit.form, self.fit.coded.copy()
        start[1, form.intercepts] -= self.fit.slopes * difference
        start[1, form.trait_positions[0]] += difference
        start[1, form.slopes[anchors]] = start[1, form.intercepts[anchors]] = 0
        model = _model(self.model.likelihood, anchors)
        return Stage(
            model=model, fit=model.fit(start, _final_tolerance(form), self.gaps.information), sampling=self.sampling
        )


def _final_tolerance(form: Form) -> float:
    return AFTER_A_SAMPLE if form.answers.sample else FINE


def _model(likelihood: Likelihood, anchors: Bools | None) -> Model:
    """Without anchors, every item's intercept gap is free and stands in for the groups' difference."""
    form, free = likelihood.form, tied(likelihood.form)
    if anchors is None:
        free[1, form.intercepts], free[1, form.trait_positions[0]] = True, False
    else:
        free[1:, form.slopes[~anchors]] = free[1:, form.intercepts[~anchors]] = True
    return (Model if form.size <= MAX_JOINT_PARAMETERS else ItemwiseModel)(likelihood, free, weak_priors=True)


def first_stage(
    answers: Answers,
    correlations: Correlations,
    anchors: Bools | None,
    rating_model: RatingModel,
    guessing_gain: float,
    sampling: Sampling | None,
    partial_credit_gain: float = np.inf,
) -> Stage:
    """With partial credit for graded ratings, or with guessing, if that adds its gain to the penalised likelihood."""
    trait = Trait(spacing=correlations.posterior_sd / NODES_PER_SD, flexible=True)

    def fitted(form: Form, start: Floats, to_beat: float = -np.inf) -> Stage:
        model = _model(Likelihood(form), anchors)
        fit = model.fit(start, ROUGH if anchors is None else _final_tolerance(form), to_beat=to_beat)
        return Stage(model=model, fit=fit, sampling=sampling)

    form = Form(answers, item_models(answers, rating_model), trait)
    plain = fitted(form, correlations.start(form))
    if rating_model == "graded" and partial_credit_gain < np.inf and Graded in map(type, form.models):
        form = Form(answers, item_models(answers, "partial_credit"), trait)
        credited = fitted(form, correlations.start(form))
        if credited.fit.value > plain.fit.value + partial_credit_gain:
            plain, rating_model = credited, "partial_credit"
    if guessing_gain == np.inf or not (answers.widths == 2).any():
        return plain
    form = Form(answers, item_models(answers, rating_model, guessing=True), trait)
    guessed = fitted(form, start_with_guessing(plain.fit, form), plain.fit.value + guessing_gain)
    return guessed if guessed.fit.value > plain.fit.value + guessing_gain else plain


def tied_stage(answers: Answers, rating_model: RatingModel = "graded") -> Stage:
    """To measure people: every item is the same in all groups, of which there may be any number, and nobody guesses."""
    everything = np.ones(answers.item_count, dtype=bool)
    return first_stage(answers, Correlations.of(answers), everything, rating_model, np.inf, None)
