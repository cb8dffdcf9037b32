"""The outline of one analysis, by its workflow. Each is imported when it is first needed."""

from typing import Any

from dif_widgets.workflows.multilevel.options import MultilevelSpec
from dif_widgets.workflows.outcome import Outcome
from dif_widgets.workflows.propensity.options import PropensitySpec
from dif_widgets.workflows.screen.options import ScreenSpec

from .outline import Outline


def outline_of_part(part: Outcome) -> Outline[Any]:
    outline: type[Outline[Any]]
    match part.spec:
        case PropensitySpec():
            from .propensity.outline import PropensityOutline as outline
        case MultilevelSpec():
            from .multilevel.outline import MultilevelOutline as outline
        case ScreenSpec(trends=[_]):
            from .trends.outline import TrendOutline as outline
        case ScreenSpec(matches=True):
            from .background.outline import MatchedOutline as outline
        case ScreenSpec():
            from .screen.outline import ScreenOutline as outline
        case _:
            from .raters.outline import RaterOutline as outline
    return outline(part)
