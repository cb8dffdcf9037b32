"""A design made from a user's own raters, allocation and fitted model, for asking how much power they had."""

from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from dif_widgets.data.ratings import Marks
from dif_widgets.errors import SpecError, counted
from dif_widgets.options import checks as check
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import option
from dif_widgets.options.kinds import Kind
from dif_widgets.simulation.design import PowerCurve, focal_group_named
from dif_widgets.simulation.marking import RaterDesign
from dif_widgets.simulation.screening import studied_among
from dif_widgets.stats.arrays import Blocks, Floats, Ints
from dif_widgets.stats.latent.irt.blocks import runs
from dif_widgets.verdict.scales import EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.models.crossed import CrossedModelFit
from dif_widgets.workflows.models.nested import group_names
from dif_widgets.workflows.raters.outcome import RaterOutcome
from dif_widgets.workflows.raters.tasks import centred

# A power curve runs to this many of the typical rater's standard errors. Adjusted tests need about four.
CURVE = np.linspace(0, 6, 5)
MAX_GAP = 1.5  # in SDs of the marks
PILOT_MARKS = 200_000


@dataclass(frozen=True, kw_only=True)
class OwnMarking:
    """A user's allocation and crossed model. A latent mark is turned into the real mark of the same rank."""

    about: str
    marks: Marks
    sorted_points: Floats
    model: CrossedModelFit
    gap: float  # between the groups, on the model's scale
    studied: Ints
    scale: EffectScale
    alpha: float
    ranks: Floats = field(default_factory=lambda: np.empty(0))  # latent marks without DIF, sorted
    worth: float = 1.0  # in marks, of one latent unit

    def latent(self, rng: Generator, marks: Marks) -> tuple[Floats, Floats]:
        """Draw each mark's latent value, and its script's quality in SDs."""
        quality = rng.normal(size=marks.people.max() + 1)[marks.people]
        model = self.model
        severity = np.sqrt(model.cov_re.iloc[0, 0]) * rng.normal(size=marks.raters.max() + 1)[marks.raters]
        errors = np.sqrt(model.scale) * rng.normal(size=marks.size) if model.linear else rng.logistic(size=marks.size)
        return np.sqrt(model.person_variance) * quality + self.gap * marks.groups - severity + errors, quality

    def graded(self, latent: Floats) -> Floats:
        positions = np.searchsorted(self.ranks, latent) * self.marks.size // (self.ranks.size + 1)
        return self.sorted_points[positions]

    def calibrated(self) -> "OwnMarking":
        """Return the model with `ranks` and `worth` set from a pilot sample."""
        rng = np.random.default_rng(0)
        draws = ceil(PILOT_MARKS / self.marks.size)
        pilot = np.concatenate([self.latent(rng, self.marks)[0] for _ in range(draws)])
        ranked, step = replace(self, ranks=np.sort(pilot)), 0.25 * pilot.std()
        rise = ranked.graded(pilot + step) - ranked.graded(pilot - step)
        return replace(ranked, worth=float(rise.mean() / (2 * step)))


@dataclass(frozen=True, kw_only=True)
class OwnPanel(RaterDesign):
    model: OwnMarking = field(repr=False)
    people: int | None = option(check.whole(30), None)  # drawn from the user's with replacement, with their raters

    @property
    def rows(self) -> int:
        return self.people or self.model.marks.size

    @property
    def studied_items(self) -> list[str]:
        return list(map(str, self.model.studied))

    @property
    def scale(self) -> EffectScale:
        return self.model.scale

    @property
    def has_one_gap(self) -> bool:
        return not (self.dif or self.tilt)

    @property
    def copied(self) -> str:
        return self.model.about

    def spec(self, **options: Any) -> Spec:
        kind = Kind.CONTINUOUS if self.model.model.linear else Kind.ORDINAL
        return super().spec(**{"kind": kind, "alpha": self.model.alpha} | options)

    def draw(self, rng: Generator) -> pd.DataFrame:
        model, marks = self.model, self.model.marks
        if self.people:
            blocks = Blocks(marks.people)
            drawn = rng.integers(blocks.count, size=self.people)
            marks = marks.take(runs(blocks.starts[drawn], blocks.sizes[drawn]))
            marks = replace(marks, people=np.repeat(np.arange(self.people), blocks.sizes[drawn]))
        latent, quality = model.latent(rng, marks)
        latent += np.isin(marks.raters, model.studied) * marks.groups * (self.dif + self.tilt * quality) / model.worth
        columns = {"person": marks.people, "group": marks.groups, "rater": marks.raters}
        return pd.DataFrame(columns | {"mark": model.graded(latent)})


def like(result: RaterOutcome) -> PowerCurve:
    """Return a power curve for the first focal group in which raters could be tested."""
    study, groups = result.study, result.responses.groups
    tested = [finding for finding in result.findings if finding.gaps]
    one_task = len(study.tasks) == 1
    model = (result.models if one_task else result.variation.in_marks)["severity"]
    if not (tested and model.converged):
        raise SpecError("No rater could be tested, so there is no fitted model to simulate from.")
    code = min(groups.code_of(finding.contrast) for finding in tested)
    errors = {one.subject: one.rows[Hypothesis.UNIFORM].se for one in tested if groups.code_of(one.contrast) == code}
    names = list(errors)
    chosen = studied_among(np.array(list(errors.values())), len(errors))
    studied = [study.raters.index(names[at]) for at in chosen]
    count = chosen.size
    marks = study.marks if one_task else centred(study.compared).averaged()
    marks = marks.take(np.isin(marks.groups, [0, code]))
    about = (
        f"This is for {focal_group_named(result.responses, code)}. Each run keeps this analysis's own people and "
        "who marked whom, and draws new marks from the model fitted to them. The rates are for "
        f"{counted(count, 'rater')} given a gap against that group."
    )
    marking = OwnMarking(
        about=about,
        marks=replace(marks, groups=np.minimum(marks.groups, 1)),
        sorted_points=np.sort(marks.points),
        model=model,
        gap=float(model.params[group_names(groups.contrasts)[code - 1]]),
        studied=np.array(studied),
        scale=study.scale,
        alpha=result.spec.alpha,
    )
    widest = min(CURVE[-1] * float(np.median(list(errors.values()))), MAX_GAP / study.scale.factor)
    return PowerCurve(design=OwnPanel(model=marking.calibrated()), gaps=(0.0 - CURVE / CURVE[-1] * widest).tolist())
