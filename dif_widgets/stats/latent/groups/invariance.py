"""The configural, metric and scalar models of measurement invariance (Meredith, 1993), for item responses.

    configural   every item has its own parameters in each group, and every trait is standard normal
    metric       slopes are equal, and the traits' variances are free
    scalar       intercepts and steps are equal too, and the traits' means are free

They are fitted by plain maximum likelihood, with a normal trait and no guessing, as other programs fit them.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from dif_widgets.stats.arrays import Bools
from dif_widgets.stats.inference import ChiSquare
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.correlations import Correlations
from dif_widgets.stats.latent.irt.form import Form, RatingModel, item_models
from dif_widgets.stats.latent.irt.joint import JointFitter
from dif_widgets.stats.latent.irt.likelihood import Likelihood
from dif_widgets.stats.latent.irt.trait import Trait

TOLERANCE = 1e-3  # in log likelihood, for each group
NODES_PER_SD = 1.0


@dataclass(frozen=True, kw_only=True)
class InvarianceModel:
    name: str
    llf: float  # NaN if the fit did not converge
    parameters: int
    people: int

    @property
    def aic(self) -> float:
        return 2 * self.parameters - 2 * self.llf

    @property
    def bic(self) -> float:
        return float(np.log(self.people)) * self.parameters - 2 * self.llf

    def against(self, wider: "InvarianceModel") -> ChiSquare:
        """Return the likelihood-ratio test of this model's constraints."""
        statistic, df = float(np.maximum(2 * (wider.llf - self.llf), 0)), wider.parameters - self.parameters
        return ChiSquare(statistic, df, float(chdtrc(df, statistic)) if df > 0 else np.nan)


def invariance_models(answers: Answers, rating_model: RatingModel) -> list[InvarianceModel]:
    """Fit the three models, and return them from the freest. The groups are numbered from 1."""
    correlations, groups = Correlations.of(answers), answers.group_count - 1
    trait = Trait(spacing=correlations.posterior_sd / NODES_PER_SD, flexible=False)
    form = Form(answers, item_models(answers, rating_model), trait)
    likelihood, coded, models = Likelihood(form), correlations.start(form), []
    location, precision = form.trait_positions.tolist()
    of_items = form.item_of < answers.item_count
    slopes = np.isin(np.arange(form.size), form.slopes)
    # A group that was not asked an item has no parameters of its own for it.
    asked = np.pad(correlations.answered[1:] > 0, ((0, 0), (0, 1)))[:, form.item_of]

    def fit(name: str, equal: Bools, free_traits: list[int]) -> None:
        nonlocal coded
        free = np.vstack([equal, asked & ~equal])
        free[1:, free_traits] = True
        found = JointFitter(likelihood, free, weak_priors=False).fit(coded, TOLERANCE * groups)
        coded, count = found.coded, int(free.sum()) - len(free_traits)
        llf = found.value if found.converged else np.nan
        models.append(InvarianceModel(name=name, llf=llf, parameters=count, people=answers.groups.size))

    # Each fit starts from the last. A trait's mean or variance that is then held only sets that group's own scale.
    fit("scalar", of_items, [location, precision])
    fit("metric", slopes, [precision])
    fit("configural", np.zeros_like(slopes), [])
    return models[::-1]
