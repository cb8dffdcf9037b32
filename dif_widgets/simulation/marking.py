"""What the designs for raters share."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from dif_widgets.data.reading import unchecked_responses
from dif_widgets.options.base import Spec
from dif_widgets.progress import Progress, working_on
from dif_widgets.verdict.vocabulary import CALIBRATED
from dif_widgets.workflows.raters.fit import judge
from dif_widgets.workflows.raters.options import RaterSpec
from dif_widgets.workflows.raters.prepare import prepare

from .design import Score
from .screening import ScreenDesign


@dataclass(frozen=True, kw_only=True)
class RaterDesign(ScreenDesign):
    """A design for raters. A run's score is the share of its studied raters that are flagged."""

    methods: ClassVar[dict[str, str]] = {CALIBRATED: "Verdict"}
    analysis_options: ClassVar[tuple[str, ...]] = ("alpha",)

    def spec(self, **options: Any) -> Spec:
        return RaterSpec(score="mark", person="person", rater="rater", group="group", focal=1, **options)

    def analyse(self, spec: Spec, data: pd.DataFrame, progress: Progress) -> list[Score]:
        """Score the verdicts without the crossed models, which take most of a fit's time and have no say in them."""
        assert isinstance(spec, RaterSpec)
        with working_on(progress, "Comparing the raters"):
            findings, _ = judge(prepare(spec, unchecked_responses(spec, data)))
        return [self._score(CALIBRATED, findings)]
