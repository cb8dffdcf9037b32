"""The list of guides."""

from dif_widgets.widgets.model.guide import Guides

from . import multilevel, propensity, raters, screen
from .steps import START, VALUES, data_step, roles_step

GUIDES = Guides(
    by_name={
        "propensity": propensity.GUIDE,
        "multilevel": multilevel.GUIDE,
        "screen": screen.GUIDE,
        "raters": raters.GUIDE,
    },
    first_steps=(START, data_step(), roles_step(), VALUES),
)
