"""The outline that propensity and multilevel reports share."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import ClassVar, TypeVar

import pandas as pd

from dif_widgets.errors import counted
from dif_widgets.present.document.blocks import Block, Figure, Heading, Points, Text
from dif_widgets.present.outline import Brief, Builders, Named, Outline
from dif_widgets.present.sections.first_page import DROPPED
from dif_widgets.thresholds import DELTA_BOUNDS, DELTA_PER_LOGIT, SD_BOUNDS
from dif_widgets.workflows.series.outcome import SeriesOutcome

from . import answer, paper, reliability
from .calibrations import Description, described
from .comparison import comparison
from .models import curve_figures, models
from .verdict_prose import verdict
from .wording import SeriesWording

Own = TypeVar("Own", bound=SeriesOutcome)
KINDS = (
    "Uniform DIF is a gap that is the same at every level of {trait}; nonuniform DIF is one that changes with {trait}. "
    "The published models can report DIF where there is none, so the verdict rests on a calibrated test and the "
    "published series is shown beside it."
)
SIZES_IN_SDS = "A gap in scores is negligible below {:g} standard deviations, and large from {:g}.".format(*SD_BOUNDS)
SIZES_IN_DELTA = (
    f"Gaps in log odds are sized on the ETS delta scale ({DELTA_PER_LOGIT:g} times the log odds ratio): negligible "
    f"below {DELTA_BOUNDS[0]:g}, and large from {DELTA_BOUNDS[1]:g} if also significantly above {DELTA_BOUNDS[0]:g}."
)
FAIR_ABILITY = (
    "The {trait} measure must itself be fair to the groups, and must capture what the item is meant to measure. "
    "A bias that it shares with the item cannot be seen."
)
EACH_ITEM = "The false-alarm rate applies to each item on its own: among many items, a few will be flagged by chance."


class SeriesOutline(Outline[Own]):
    wording: ClassVar[type[SeriesWording]]
    method: ClassVar[str]  # {trait} is filled in

    @abstractmethod
    def data(self) -> list[Block]: ...

    @abstractmethod
    def before_models(self) -> Builders: ...

    @abstractmethod
    def after_tests(self) -> Builders: ...

    @abstractmethod
    def models_for_a_paper(self) -> str: ...

    def own_limits(self) -> list[str]:
        return []

    @cached_property
    def wordings(self) -> list[SeriesWording]:
        return [self.wording(self.result, analysis) for analysis in self.result.analyses]

    @property
    def examined(self) -> str:
        """Name only the tasks that this result holds, which may be one of several that were fitted."""
        titles = [analysis.item.title for analysis in self.result.analyses]
        return counted(len(titles), self.noun) if len(titles) > 1 else titles[0]

    @property
    def _descriptions(self) -> list[Description]:
        return [
            described(words.responses, calibration) for words in self.wordings for calibration in words.calibrations
        ]

    def each_item(self, build: Callable[[SeriesWording], list[Block]]) -> Callable[[], list[Block]]:
        if len(self.wordings) == 1:
            return lambda: build(self.wordings[0])
        return lambda: [
            block for words in self.wordings for block in (Heading(words.analysis.item.title), *build(words))
        ]

    def sections(self) -> Builders:
        return {
            "answer": ("The answer", lambda: answer.answer(self.result, self.wordings)),
            "data": ("Data", self.data),
            "method": ("Method", self._method),
            **self.before_models(),
            "models": ("The published model series", self.each_item(models)),
            "tests": ("The test behind the verdict", self.each_item(comparison)),
            **self.after_tests(),
            "limits": ("Limits", self._limits),
        }

    def conclusions(self) -> list[Block]:
        return answer.conclusions(self.result, self.wordings)

    def about(self, item: str) -> list[Block]:
        words = next(words for words in self.wordings if words.analysis.item.name == item)
        verdicts = [verdict(words, finding) for finding in words.analysis.findings]
        return [*verdicts, *answer.first_page_chart(words)]

    def brief(self, charts: int) -> Brief:
        how = " ".join(dict.fromkeys(one.in_brief for one in self._descriptions))
        curves = {words.analysis.item.title: curve_figures(words)[0] for words in self.wordings[:charts]}
        return Brief(how=how or "The comparison could not be made.", curves=curves)

    def methods_paragraph(self) -> str:
        return " ".join([self.models_for_a_paper(), *dict.fromkeys(one.for_a_paper for one in self._descriptions)])

    def results_paragraphs(self) -> list[str]:
        return list(map(paper.results, self.wordings))

    def tables(self) -> dict[str, pd.DataFrame]:
        curves = [reliability.curves(words).assign(item=words.analysis.item.name) for words in self.wordings]
        return {"reliability": pd.concat(curves, ignore_index=True)} if any(map(len, curves)) else {}

    def chart(self, name: str, item: str | None) -> Figure:
        return (self if item is None else type(self)(self.result.task(item))).find(Figure, name)

    def one_of(self, blocks: list[Named]) -> Named:
        if len(blocks) > 1:
            raise self.result.choose_a_task()
        return blocks[0]

    def _method(self) -> list[Block]:
        sizes = dict.fromkeys(SIZES_IN_DELTA if words.categorical else SIZES_IN_SDS for words in self.wordings)
        method, kinds = (text.format(trait=self.result.spec.measured) for text in (self.method, KINDS))
        return [Text(method), Text(" ".join([kinds, *sizes, "Anything in between is moderate."]))]

    def _limits(self) -> list[Block]:
        points = [
            FAIR_ABILITY.format(trait=self.result.spec.measured),
            *dict.fromkeys(limit for one in self._descriptions for limit in one.limits),
            *self.own_limits(),
        ]
        if self.result.responses.losses:
            points.append(DROPPED)
        return [Points([*points, EACH_ITEM])]
