"""What the wizard asks, as data. A step lists its inputs, and each becomes a control that edits one option."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Any, ClassVar

from dif_widgets.names import Level
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import groupings_in
from dif_widgets.options.trait import ABILITY, TraitWord

from .columns.advice import Holds
from .columns.groupings import with_groupings
from .columns.parts import within

Traits = dict[str, dict[str, Level]]  # by trait, and then by item


def worded(text: str, choices: Mapping[str, Any]) -> str:
    """Return the wizard's own text with the user's word for what is measured in place of “ability”."""
    if not (trait := TraitWord(str(choices.get("trait", ABILITY)))).named:
        return text
    words = {"Ability": trait.title, "ability": trait.name, "equally able people": trait.peers}
    return re.sub(rf"\b({'|'.join(words)})\b", lambda found: words[found[0]], text)


@dataclass(frozen=True, kw_only=True)
class Input:
    """An option that a step asks for. Each subclass has a control; a plain `Input` is drawn by the step's own view."""

    wide: ClassVar[bool] = False  # takes a row of its own

    option: str
    label: str
    hint: str = ""
    folded: bool = False  # under "More options"
    about: str | None = None  # the role whose columns it describes: asked once they are chosen, and anew if they change

    def shown(self, value: Any) -> Any:
        """Return the option's value as its widget holds it."""
        return value

    def meant(self, shown: Any) -> Any:
        """Return the widget's value as the option holds it. None stands for the default."""
        return shown


@dataclass(frozen=True, kw_only=True)
class Menu(Input):
    choices: Mapping[str, Any]  # by their labels

    def shown(self, value: Any) -> str | None:
        wanted = set(map(str, as_tuple(value)))
        return next(
            (label for label, choice in self.choices.items() if set(map(str, as_tuple(choice))) == wanted), None
        )

    def meant(self, shown: str) -> Any:
        return self.choices[shown]


@dataclass(frozen=True, kw_only=True)
class Question(Menu):
    """A menu whose few answers are all in sight."""


@dataclass(frozen=True, kw_only=True)
class Tick(Input):
    def shown(self, value: Any) -> bool:
        return bool(value)


@dataclass(frozen=True, kw_only=True)
class Ticks(Input):
    wide = True
    choices: Mapping[str, Any]  # by their labels

    def shown(self, value: Any) -> list[Any]:
        return [name for name in as_tuple(value) if name in self.choices.values()]


@dataclass(frozen=True, kw_only=True)
class Phrase(Input):
    def shown(self, value: Any) -> str:
        return str(value)

    def meant(self, shown: str) -> str | None:
        return shown.strip() or None


def typed_number(typed: str) -> float | str | None:
    """Return the typed number, None for a blank, or else the text itself for the spec to refuse.

    “1,200” stays text, since its comma may or may not be a decimal mark.
    """
    text = typed.strip()
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return text or None
    if not isfinite(number) or re.fullmatch(r"[-−+]?[1-9]\d{0,2},\d{3}", text):  # JSON has no infinity
        return text
    return int(number) if number.is_integer() else number


@dataclass(frozen=True, kw_only=True)
class Number(Input):
    blank: str = ""  # what an empty box means

    def shown(self, value: Any) -> str:
        if value in (None, "auto"):
            return ""
        return f"{value:.15g}" if isinstance(value, int | float) else str(value)

    def meant(self, shown: str) -> Any:
        return typed_number(shown)


@dataclass(frozen=True, kw_only=True)
class NumberOrRange(Number):
    def shown(self, value: Any) -> str:
        return " to ".join(map(super().shown, as_tuple(value)))

    def meant(self, shown: str) -> Any:
        ends = re.split(r"(?<=\d)\s*(?:to|-|–|;|,\s|\s)\s*", shown.strip().strip("[]()"))
        return list(map(typed_number, ends)) if len(ends) == 2 else typed_number(shown)


@dataclass(frozen=True, kw_only=True)
class Columns(Input):
    """A role, which is given to one column or to several."""

    wide = True
    several: bool = False
    lone: bool = False  # of several, one alone is stored as a name and not as a list
    holds: Holds = Holds.ANYTHING
    ask: str = ""  # what to say while a needed one is not chosen

    @property
    def whole_test(self) -> bool:
        return self.holds is Holds.ANSWERS and self.several and not self.lone

    def meant(self, shown: list[str]) -> Any:
        if len(shown) == 1 and (self.lone or not self.several):
            return shown[0]
        return list(shown) or None

    def changes(self, names: list[str], choices: Mapping[str, Any]) -> dict[str, Any]:
        """Return the changes that give the role to these columns."""
        return {self.option: self.meant(names)} | (within(choices, names) if self.whole_test else {})


@dataclass(frozen=True, kw_only=True)
class GroupColumns(Columns):
    """The groupings, whose crossings and named groups are kept as columns come and go."""

    def changes(self, names: list[str], choices: Mapping[str, Any]) -> dict[str, Any]:
        crossed = [one for one in groupings_in(choices) if len(one) > 1 and set(one) <= set(names)]
        return with_groupings(choices, [*((name,) for name in names), *crossed])


@dataclass(frozen=True, kw_only=True)
class ItemTraits(Input):
    """A table of the items' traits, which may explain their DIF."""

    wide = True

    def shown(self, value: Any) -> Traits:
        return dict(value or {})

    def meant(self, shown: Traits) -> Traits | None:
        return shown or None


class AnswerKey(Input):
    """The answer key, typed or uploaded."""

    wide = True


class BlanksMenu(Menu):
    """How blanks are scored, with the items' order if “not reached” needs it."""

    wide = True


class Groupings(Input):
    """Cut points, crossed groupings and their reference groups."""

    wide = True


class Long(Input):
    """The columns of a table that has a row for each answer."""

    wide = True


class Occasions(Input):
    """The offer to read a table as having a row for each person and occasion."""

    wide = True


class Parts(Input):
    """The table of a test's scales and bundles."""

    wide = True


class Wording(Input):
    """The report's wording for columns and groups."""

    wide = True


class CovariateKinds(Input):
    """Whether each covariate's numbers are amounts or categories."""

    wide = True


COMPARE = Input(
    option="compare",
    label="Use no reference group",
    hint="Each group is set against what the groups agree on, so that one group's odd item is not charged to the rest.",
)
