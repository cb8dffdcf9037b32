"""The options of the multilevel workflow."""

from collections.abc import Sequence
from dataclasses import dataclass

from dif_widgets.options import checks as check
from dif_widgets.options.background import COLUMNS
from dif_widgets.options.fields import Role, option
from dif_widgets.options.roles import CLUSTER, ITEM
from dif_widgets.options.survey import SurveySpec
from dif_widgets.workflows.series.options import SeriesSpec


@dataclass(frozen=True, kw_only=True, repr=False)
class MultilevelSpec(SurveySpec, SeriesSpec):
    item: str = option(check.name, role=ITEM)
    cluster: str = option(check.name, role=CLUSTER)
    random_slopes: Sequence[str] = option(check.several(check.one_of("ability", "group")), ())
    cluster_covariates: Sequence[str] = option(
        COLUMNS, (), Role(meaning="a cluster covariate", title="Cluster covariates")
    )
