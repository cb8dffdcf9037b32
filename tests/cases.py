"""One result for each branch of the prose."""

from functools import cache

import numpy as np

import dif_widgets as dw
from dif_widgets.workflows.screen.registry import METHODS
from tests import designs, samples
from tests.helpers import multilevel

AWKWARD = {"write": "<b>x</b>", "gender": "$a_1 #r {{7*7}}", "read": "a.b", "math": "my score", "ses": 'né 社会 \\ "q"'}
AWKWARD_LEVELS = {"male": "=1+1 </script> 男", "female": "*é* [a](b) `c` 'd\\"}


def _simulated(design, seed=0, **settings):
    spec, data = design(np.random.default_rng(seed), **settings)
    return spec.fit(data)


def awkward_data():
    data = samples.writing()
    return data.assign(gender=data["gender"].map(AWKWARD_LEVELS)).rename(columns=AWKWARD)


def awkward_spec():
    write, gender, read, math, ses = AWKWARD.values()
    return dw.PropensityDIF(
        item=write, group=gender, focal=AWKWARD_LEVELS["male"], ability=[read, math], covariates=[ses, "prog"]
    )


def _separated():
    women = samples.contraception()
    return multilevel(women.assign(use=women["use"].mask(women["urban"] == "Y", "N")))


CASES = {
    "no DIF": lambda: _simulated(designs.survey, seed=2),
    "too little data": lambda: _simulated(designs.survey, clusters=8, size=25),
    "moderate": lambda: _simulated(designs.survey, dif=0.52),
    "negligible": lambda: dw.MultilevelDIF(**samples.SURVEY_EXAMPLE).fit(dw.datasets.health_survey()),
    "crossing": lambda: _simulated(designs.exam, tilt=-0.6),
    "measurement error": lambda: _simulated(designs.exam, seed=2, gap=0.9, reliabilities=(0.7,)),
    "false alarm": lambda: _simulated(designs.exam, seed=1, gap=0.5),
    "masked": lambda: _simulated(designs.exam, seed=1, gap=0.6, dif=0.3),
    "varying": lambda: _simulated(designs.survey, clusters=11, size=1000, dif_spread=0.4),
    "sorted": lambda: _simulated(designs.survey, clusters=200, size=20, sorting=1),
    "untestable": _separated,
    "poor balance": lambda: dw.PropensityDIF(**samples.LALONDE, method="pair").fit(samples.lalonde()),
    "between": lambda: _simulated(designs.survey, between=True),
    "weighted": lambda: _simulated(designs.survey, weighted=True, dif=-0.6),
    "ordinal groups": lambda: dw.MultilevelDIF(
        item="A5", group="band", focal=["middle", "older"], ability="rest", cluster="education", covariates=["gender"]
    ).fit(samples.personality()),
    "explained": lambda: dw.MultilevelDIF(
        item="mAch",
        group="minrty",
        focal="Yes",
        ability="ses",
        cluster="school",
        random_slopes=["ability", "group"],
        cluster_covariates=["sector"],
    ).fit(samples.schools()),
    "tasks": lambda: dw.PropensityDIF(**samples.WRITING | {"item": ["write", "passed"]}).fit(samples.writing()),
    "sets alone": lambda: dw.PropensityDIF(**samples.WRITING | {"covariates": [], "sets": "set"}).fit(
        samples.writing()
    ),
    "screen": lambda: _simulated(
        designs.quiz, dif=[-0.9, 0.7], items=60, purify=True, methods=METHODS.keys() - {"multilevel"}
    ),
    "clean screen": lambda: _simulated(designs.quiz, gap=0, people=20_000),
    "screen of ratings": lambda: dw.ItemScreen(items=[f"N{n}" for n in range(1, 6)], group="band", focal=[1, 2]).fit(
        samples.neuroticism()
    ),
    "small screen": lambda: _simulated(designs.quiz, people=45, gap=2, cluster="school"),
    "raters": lambda: dw.RaterDIF(**samples.MARKED_ESSAYS).fit(dw.datasets.marked_essays()),
    "pools of raters": lambda: _simulated(
        designs.panel, people=900, raters=8, pools=3, dif=-0.8, tasks=2, shape="ordinal"
    ),
    "few passes": lambda: _simulated(designs.panel, people=200, shape="binary"),
    "rated task": lambda: dw.PropensityDIF(**samples.ESSAY_TASK).fit(dw.datasets.marked_essays()),
    "item traits": lambda: dw.ItemScreen(**samples.verbal_traits()).fit(samples.verbal()),
    "awkward names": lambda: awkward_spec().fit(awkward_data()),
}


@cache
def case(name):
    return CASES[name]()
