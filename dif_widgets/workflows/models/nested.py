"""The nested models that both papers fit, and their rows in `result.tests`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

import numpy as np

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.people.groups import Groups
from dif_widgets.data.scoring.items import Item
from dif_widgets.stats.arrays import Floats
from dif_widgets.stats.fit import Fit
from dif_widgets.stats.inference import ChiSquare, Effect, Estimates, likelihood_ratio
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis, Status

from .terms import INTERCEPT, ModelFit, Term, design, summarise

SINGLE_LEVEL = "single_level"  # the nonuniform model without sets or clusters
# Takes the fixed terms, the random terms and the previous fit in the series.
Fitter = Callable[[Floats, Floats | None, Fit | None], Fit]


class Model(StrEnum):
    NULL = "null"
    BASELINE = "baseline"
    UNIFORM = "uniform"
    NONUNIFORM = "nonuniform"


# The two models whose likelihoods test each hypothesis.
STEPS = {
    Hypothesis.UNIFORM: (Model.BASELINE, Model.UNIFORM),
    Hypothesis.NONUNIFORM: (Model.UNIFORM, Model.NONUNIFORM),
    Hypothesis.JOINT: (Model.BASELINE, Model.NONUNIFORM),
}


@dataclass(frozen=True, kw_only=True)
class Terms:
    ability: Term
    groups: list[Term]
    covariates: list[Term] = field(default_factory=list)
    cluster_covariates: list[Term] = field(default_factory=list)

    @cached_property
    def tilts(self) -> list[Term]:
        return [self.ability * group for group in self.groups]

    @cached_property
    def nested(self) -> dict[Model, list[Term]]:
        controls = [*self.covariates, *self.cluster_covariates]
        moderation = [group * trait for group in self.groups for trait in self.cluster_covariates]
        return {
            Model.NULL: [],
            Model.BASELINE: [self.ability, *controls],
            Model.UNIFORM: [self.ability, *self.groups, *controls, *moderation],
            Model.NONUNIFORM: [self.ability, *self.groups, *self.tilts, *controls, *moderation],
        }

    @property
    def size(self) -> int:
        return self.ability.values.size

    @property
    def per_unit(self) -> float:
        """Return the factor that converts a slope on the scaled ability to one on the user's."""
        return self.ability.parts[self.ability.factors]

    def effect(self, estimates: Estimates, hypothesis: Hypothesis, group: int) -> Effect:
        """Return a group's gap at average cluster covariates, or its change per unit of the user's ability."""
        if hypothesis == Hypothesis.UNIFORM:
            return estimates.effect(self.groups[group].name)
        return estimates.effect(self.tilts[group].name).times(self.per_unit)


def group_names(contrasts: Sequence[Contrast]) -> list[str]:
    return [f"group[{contrast.level}]" for contrast in contrasts] if len(contrasts) > 1 else ["group"]


def group_terms(contrasts: Sequence[Contrast], indicators: Floats) -> list[Term]:
    return [Term.plain(name, values) for name, values in zip(group_names(contrasts), indicators, strict=True)]


def intercept_names(item: Item) -> list[str]:
    return [f"{low}|{high}" for low, high in pairwise(item.categories)] if len(item.categories) > 2 else [INTERCEPT]


@dataclass(frozen=True, kw_only=True)
class Series:
    terms: Terms
    fits: dict[Model, Fit]
    sizes: Floats
    intercept_names: Sequence[str]
    random_terms: Sequence[Term]

    @classmethod
    def fit(
        cls, fitter: Fitter, terms: Terms, sizes: Floats, intercepts: Sequence[str], random_terms: Sequence[Term] = ()
    ) -> "Series":
        fits, previous = {}, None
        for model, fixed in terms.nested.items():
            random = design(_random(model, random_terms), terms.size) if random_terms else None
            fits[model] = previous = fitter(design(fixed, terms.size), random, previous)
        return cls(terms=terms, fits=fits, sizes=sizes, intercept_names=intercepts, random_terms=random_terms)

    def summary(self, model: Model) -> ModelFit:
        random = _random(model, self.random_terms)
        return summarise(self.fits[model], self.terms.nested[model], self.sizes, self.intercept_names, random)

    def estimates(self, model: Model) -> Estimates:
        """Return a model's coefficients and their covariance, on the scaled terms."""
        names = [*(term.name for term in self.terms.nested[model]), *self.intercept_names]
        fit = self.fits[model]
        return Estimates(names=names, coef=fit.coef, covs=(fit.cov,))

    def intercepts(self, model: Model) -> Floats:
        return np.array([self.estimates(model)[name] for name in self.intercept_names])

    def test(self, hypothesis: Hypothesis) -> ChiSquare:
        return likelihood_ratio(*(self.fits[model] for model in STEPS[hypothesis]))

    def converged(self, hypothesis: Hypothesis) -> bool:
        return all(self.fits[model].converged for model in {Model.BASELINE, Model.UNIFORM, *STEPS[hypothesis]})

    def effect(self, hypothesis: Hypothesis, group: int) -> Effect:
        return self.terms.effect(self.estimates(Model(hypothesis)), hypothesis, group)

    def rows(self, method: str, item: Item, groups: Groups, alpha: float) -> list[Row]:
        """Return the likelihood-ratio tests. With several focal groups they are omnibus, and Wald contrasts follow."""
        contrasts = groups.contrasts
        rows, scale, several = [], EffectScale.of(item), len(contrasts) > 1
        for hypothesis in STEPS:
            status = Status.OK if self.converged(hypothesis) else Status.NOT_CONVERGED
            overall = Row(subject=item.name, contrast=groups.overall, method=method, effect=hypothesis, status=status)
            overall = overall.tested(self.test(hypothesis))
            estimable = overall.ok and hypothesis != Hypothesis.JOINT
            if several or not estimable:
                rows.append(overall)
            for group, contrast in enumerate(contrasts if estimable else ()):
                effect, row = self.effect(hypothesis, group), overall
                if several:
                    row = replace(overall, contrast=contrast).tested(effect.chi_square, len(contrasts))
                rows.append(row.compared(effect, alpha, scale, len(contrasts)))
        return rows


def _random(model: Model, terms: Sequence[Term]) -> Sequence[Term]:
    """Return a model's random terms: the null model's intercept, or else all of them, so that the models nest."""
    return terms[:1] if model == Model.NULL else terms
