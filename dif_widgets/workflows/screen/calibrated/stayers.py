"""The change between occasions among the people who answered on all of them.

If those who drop out are unlike those who stay, the occasions' means differ even though nobody has changed.
"""

import numpy as np

from dif_widgets.data.responses import Responses
from dif_widgets.data.shapes.persons import count_people
from dif_widgets.stats.arrays import number
from dif_widgets.thresholds import MIN_GROUP
from dif_widgets.workflows.screen.options import ScreenSpec
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .directions import Directions
from .distances import Distances
from .modelling import measure_groups


def among_stayers(spec: ScreenSpec, responses: Responses, directions: Directions) -> Distances | None:
    """Place the occasions again with only those people, or return None if too few stayed or too few left."""
    assert responses.people is not None
    people = number(responses.people)
    stays = count_people(people, responses.groups.codes, people.max() + 1) == len(responses.groups.names)
    if min(stays.sum(), (~stays).sum()) < MIN_GROUP:
        return None
    study = ScreenStudy(spec=spec, responses=responses.take(np.flatnonzero(stays[people])), notes=())
    measurements = measure_groups(study, directions)
    return Distances(responses=study.responses, scales=directions.scales, measurements=measurements)
