"""The data and calibrations that the IRT methods share, from one round of purification to the next."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.options.kinds import Kind
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.latent.classical.likelihood_ratio import IrtModel, with_shared_categories
from dif_widgets.stats.latent.classical.linking import OwnScale, calibrate_apart
from dif_widgets.stats.latent.irt.answers import Answers
from dif_widgets.stats.latent.irt.blocks import ItemAnswers
from dif_widgets.stats.latent.irt.form import RatingModel
from dif_widgets.workflows.screen.calibrated.indicators import given_answers
from dif_widgets.workflows.screen.prepare import ScreenStudy

MAX_IRT_ITEMS = 200
NO_SHARED_ANSWERS = "The groups share fewer than two of its answers."


@dataclass(frozen=True, kw_only=True)
class IrtPair:
    """The reference and one focal group, with a normal trait and no weights."""

    responses: Responses
    items: dict[int, ItemAnswers]  # by item index: those in the model
    obstacles: list[str]  # for each item
    irt_model: IrtModel
    rating_model: RatingModel

    @property
    def item_indices(self) -> Ints:
        return np.array(list(self.items), dtype=np.int64)

    @property
    def problem(self) -> str:
        if (fewest := 2 if self.irt_model == "1PL" else 3) <= len(self.items) <= MAX_IRT_ITEMS:
            return ""
        needed = f"{fewest} to {MAX_IRT_ITEMS} testable items"
        return f"The {self.irt_model} model needs {needed}, and has {len(self.items):,}."

    @cached_property
    def together(self) -> Answers:
        return Answers(list(self.items.values()), self.responses.groups.codes)

    @cached_property
    def apart(self) -> list[OwnScale]:
        codes = self.responses.groups.codes
        groups = [Answers(list(self.items.values()), np.where(codes == code, 0, -1)) for code in (0, 1)]
        return calibrate_apart(self.together, groups, self.irt_model, self.rating_model)


class IrtModels:
    def __init__(self, study: ScreenStudy, included: Bools) -> None:
        self.study, self.included = study, included

    @cached_property
    def pairs(self) -> list[IrtPair]:
        return [self._pair(code) for code in self.study.responses.groups.focal_codes]

    def _pair(self, focal_code: int) -> IrtPair:
        responses, spec = self.study.pair(focal_code), self.study.spec
        obstacles, items = self.study.obstacles(responses), {}
        for index, item in enumerate(responses.items):
            if self.included[index] and not obstacles[index]:
                given = given_answers(replace(item, worth=np.arange(2.0)) if item.kind == Kind.BINARY else item)
                if shared := with_shared_categories(given, responses.groups.codes):
                    items[index] = shared
                else:
                    obstacles[index] = NO_SHARED_ANSWERS
        return IrtPair(
            responses=responses,
            items=items,
            obstacles=obstacles,
            irt_model=cast(IrtModel, spec.irt_model),
            rating_model=cast(RatingModel, spec.rating_model or "graded"),
        )
