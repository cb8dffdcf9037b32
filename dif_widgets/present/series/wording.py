"""The words for one analysis's item, ability, units and models."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.responses import Responses
from dif_widgets.errors import listing, quoted
from dif_widgets.options.kinds import Kind
from dif_widgets.options.trait import TraitWord
from dif_widgets.present.document.blocks import Block
from dif_widgets.present.document.numbers import confidence
from dif_widgets.workflows.models.nested import SINGLE_LEVEL, Model
from dif_widgets.workflows.series.calibration import CalibratedTest
from dif_widgets.workflows.series.findings import SeriesFinding
from dif_widgets.workflows.series.outcome import Analysis, SeriesOutcome

MODEL_TITLES: dict[str, str] = {
    Model.NULL: "Null",
    Model.UNIFORM: "Uniform",
    Model.NONUNIFORM: "Nonuniform",
    SINGLE_LEVEL: "Single level",
}


@dataclass(frozen=True, kw_only=True)
class Units:
    """How one kind of item is spoken of."""

    family: str  # of its models
    model: str  # the unit of their coefficients
    standard: str  # of its size
    bound: str  # a size in words
    answer: str  # the unit of a gap in the expected answer
    per_answer: float = 1.0  # so many of that unit make one point or step
    does: str  # what a group does; {group} and {target} are filled in
    exceeds: str  # what the group does whose gap is positive
    raised: str = ""  # what an odds ratio is the odds of


UNITS = {
    Kind.BINARY: Units(
        family="logistic",
        model="log odds",
        standard="ETS delta",
        bound="an ETS delta of {:g}",
        answer="percentage points",
        per_answer=100,
        does="the {group} group's chance of {target} is",
        exceeds="answers {target} more readily",
        raised="{target}",
    ),
    Kind.ORDINAL: Units(
        family="cumulative-logit",
        model="log odds",
        standard="ETS delta",
        bound="an ETS delta of {:g}",
        answer="scale steps",
        does="on the scale that ends at {target}, the {group} group answers",
        exceeds="answers nearer to {target}",
        raised="an answer nearer to {target}",
    ),
    Kind.CONTINUOUS: Units(
        family="linear",
        model="points",
        standard="standard deviations",
        bound="{:g} standard deviations",
        answer="points",
        does="the {group} group scores",
        exceeds="scores higher",
    ),
}
# The mean of several raters' yes/no marks is continuous, but it is still the share of one answer.
SHARE_OF_MARKS = replace(
    UNITS[Kind.CONTINUOUS],
    answer="percentage points",
    per_answer=100,
    does="the {group} group's share of {target} marks is",
    exceeds="is given {target} more often",
)


@dataclass(frozen=True)
class SeriesWording(ABC):
    """The words for one item of a result. Each workflow's subclass has its paper's own."""

    result: SeriesOutcome
    analysis: Analysis

    published_method: ClassVar[str]
    model_numbers: ClassVar[dict[str, int]]
    blocks: ClassVar[str]  # what the random intercepts belong to
    comparator: ClassVar[str]  # the name of the single-level rows
    comparator_does: ClassVar[str]  # the same, to open a sentence; {trait} is filled in
    counts_residual_df: ClassVar[bool]  # in the table of models, in place of the people

    @property
    @abstractmethod
    def series_described(self) -> str:
        """Describe the series, to follow the words that say what ability is."""

    @property
    @abstractmethod
    def curves_described(self) -> str: ...

    @property
    @abstractmethod
    def models_note(self) -> str: ...

    @property
    def model_checks(self) -> list[Block]:
        return []

    @property
    def forest_models(self) -> tuple[str, ...]:
        """Return the models whose group coefficient joins the chart of estimates."""
        return ()

    @property
    def curves_axis(self) -> str:
        return self.ability_axis

    @property
    def exceeds(self) -> str:
        """Return what the group with the positive gap does, in terms of the answers, which need not be good ones."""
        return self.units.exceeds.format(target=self.target)

    @property
    def responses(self) -> Responses:
        return self.result.responses

    @property
    def trait(self) -> TraitWord:
        return self.result.spec.measured

    @property
    def categorical(self) -> bool:
        return self.analysis.item.categorical

    @property
    def units(self) -> Units:
        item = self.analysis.item
        return SHARE_OF_MARKS if item.categories and not item.categorical else UNITS[item.kind]

    @property
    def item(self) -> str:
        return quoted(self.analysis.item.title)

    @property
    def groups(self) -> tuple[str, ...]:
        return self.responses.groups.names

    @property
    def several_groups(self) -> bool:
        return len(self.groups) > 2

    @property
    def overall(self) -> Contrast:
        """Return the contrast of the rows that test all the groups."""
        return self.responses.groups.overall

    @property
    def calibrations(self) -> list[CalibratedTest]:
        """Return the item's tests: none if it is untestable, and several if its groups could not share one model."""
        distinct = {id(one.calibration): one.calibration for one in self.analysis.findings if one.calibration}
        return list(distinct.values())

    @property
    def confidence(self) -> str:
        return confidence(self.result.spec.alpha)

    @property
    def target(self) -> str:
        return quoted(self.analysis.item.categories[-1]) if self.analysis.item.categories else ""

    @property
    def summed(self) -> bool:
        return not isinstance(self.result.spec.ability, str)

    def titles(self, names: Sequence[str]) -> str:
        """Return these columns' titles, quoted and listed."""
        return listing(quoted(self.responses.columns[name].title) for name in names)

    def measured_by(self, finding: SeriesFinding) -> str:
        """Return the scores that a tested finding takes as ability."""
        assert finding.calibration
        return self.titles(finding.calibration.ability.names)

    @property
    def ability_columns(self) -> str:
        titles = self.titles(self.analysis.ability.names)
        return f"{titles} without the item" if self.result.spec.includes_item else titles

    @property
    def ability_axis(self) -> str:
        title = self.responses.columns[self.analysis.ability.names[0]].title
        if self.summed:
            return f"{self.trait.title} (sum of z-scores)"
        return f"{title}, without the item" if self.result.spec.includes_item else title

    def model_title(self, name: str) -> str:
        return self.trait.title if name == Model.BASELINE else MODEL_TITLES[name]

    def model_label(self, name: str) -> str:
        return f"Model {self.model_numbers[name]}" if name in self.model_numbers else self.model_title(name)

    def whose(self, contrast: Contrast, form: str = ": {}") -> str:
        """Name the focal group in this form, or return an empty string if there is only one."""
        return form.format(contrast.name) if self.several_groups else ""
