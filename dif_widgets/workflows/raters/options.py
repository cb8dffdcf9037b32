"""The options of the rater workflow."""

from collections.abc import Sequence
from dataclasses import dataclass

from dif_widgets.options import checks as check
from dif_widgets.options.base import Chosen, Spec
from dif_widgets.options.fields import Role, option
from dif_widgets.options.roles import RATER
from dif_widgets.options.trait import QUALITY, check_trait


@dataclass(frozen=True, kw_only=True, repr=False)
class RaterSpec(Spec):
    score: str | Sequence[str] = option(
        check.one_or_several(check.name), role=Role(meaning="the mark", title="Marks", examined=True, may_be_blank=True)
    )
    person: str = option(check.name, role=Role(meaning="the person's ID", title="Person"))
    rater: str = option(check.name, role=RATER)
    task: str | None = option(check.optional(check.name), None, Role(meaning="the task", title="Task"))
    trait: str = option(check_trait, QUALITY)

    @classmethod
    def option_names(cls) -> list[str]:
        return list(dict.fromkeys(["score", "person", "rater", "task", *super().option_names()]))

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        return super().inapplicable(chosen) | {"long": "to ratings, which have a row each already"}
