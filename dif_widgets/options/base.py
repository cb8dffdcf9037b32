"""What every spec shares: the options about groups and codes, which options apply, and their checking."""

from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache, partial
from typing import Any, ClassVar, Self

from dif_widgets.errors import SpecError, did_you_mean, listing
from dif_widgets.names import Level, spelled_in

from . import checks as check
from .conflicts import refuse_misshapen_levels, refuse_out_of_scope, refuse_two_roles
from .fields import Role, Scope, names_in, option
from .groupings import LEVELS, check_bands, check_group, check_levels, groupings_in, must_name_groups, name_of
from .kinds import Kind
from .trait import ABILITY, TraitWord, check_trait

# In a screen's `missing` and `valid`, this stands for every item.
ALL_ITEMS = "*"
LEADING_OPTIONS = ("item", "items", "group", "focal", "reference", "ability", "cluster", "covariates")
Chosen = Mapping[str, Any]  # options by name, from a spec or from a wizard's unfinished choices

Levels = Level | Sequence[Level]


@dataclass(frozen=True, kw_only=True, repr=False)
class Spec:
    """The options of an analysis: frozen, keyword-only, plain JSON, and the only home of the defaults."""

    kinds: ClassVar[tuple[Kind, ...]] = tuple(Kind)  # of item that the workflow can model
    max_focal_groups: ClassVar[int] = 8  # in one model

    group: str | Sequence[str | Sequence[str]] = option(check_group, role=Role(meaning="the group", title="Group"))
    focal: Levels | Mapping[str, Levels] | None = option(check_levels, None)
    reference: Levels | Mapping[str, Levels] | None = option(check_levels, None)
    bands: Mapping[str, Sequence[float]] = option(check_bands, {})
    target: Levels | None = option(check.optional(LEVELS), None)
    other: Sequence[Level] = option(check.several(check.level), ())
    kind: str | None = option(check.optional(check.one_of(*Kind)), None)
    order: Sequence[Level] = option(check.several(check.level), ())
    missing: Mapping[str, Sequence[Level]] = option(check.codes_by_column, {})
    valid: Mapping[str, Sequence[Level]] = option(check.codes_by_column, {})
    person: str | None = option(
        check.optional(check.name), None, Role(meaning="the person's ID", title="Person", may_be_blank=True)
    )
    long: Mapping[str, str] | None = option(check.optional(check.long_form), None)
    labels: Mapping[str, Any] = option(
        check.by_column(check.wording, 'wording by column, such as {"q1": "Fractions"}'), {}
    )
    trait: str = option(check_trait, ABILITY)
    distinct_people: bool = option(check.flag, False)
    alpha: float = option(check.number(lambda value: 0 < value < 0.5, "between 0 and 0.5"), 0.05)

    def __new__(cls, *unnamed: object, **given: object) -> Self:
        known = cls.option_names()
        if unnamed:
            raise SpecError(f'{cls.__name__} takes its options by name, as in item="answer".')
        if unknown := [name for name in given if name not in known]:
            raise SpecError(f"{cls.__name__} has no option `{unknown[0]}`.{did_you_mean(unknown[0], known)}")
        if absent := [name for name in known if name not in given and name not in cls.defaults()]:
            raise SpecError(f"{cls.__name__} needs {listing(f'`{name}`' for name in absent)}.", absent[0])
        return super().__new__(cls)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self.options()), ()

    def __post_init__(self) -> None:
        for part in fields(self):
            object.__setattr__(self, part.name, part.metadata["check"](part.name, getattr(self, part.name)))
        chosen = vars(self)
        refuse_two_roles(chosen, self.roles(), partial(self.may_share, chosen))
        refuse_misshapen_levels(chosen)
        refuse_out_of_scope(chosen, self.scopes(chosen))
        for name, situation in self.inapplicable(chosen).items():
            if getattr(self, name) != self.defaults()[name]:
                raise SpecError(f"`{name}` does not apply {situation}.", name)
        for name, problem in self.lacking(chosen).items():
            raise SpecError(problem, name)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options().items())})"

    # What the options are

    @classmethod
    def option_names(cls) -> list[str]:
        """Return the options' names, with the item first and the settings last."""
        names = [part.name for part in fields(cls)]
        return list(dict.fromkeys([*(name for name in LEADING_OPTIONS if name in names), *names]))

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        empty: dict[str, Any] = {part.name: {} for part in fields(cls) if part.default_factory is dict}
        return empty | {part.name: part.default for part in fields(cls) if part.default is not MISSING}

    @classmethod
    @cache
    def roles(cls) -> Mapping[str, Role]:
        """Return the role of each option that names columns."""
        roles = {part.name: part.metadata["role"] for part in fields(cls)}
        return {name: roles[name] for name in cls.option_names() if roles[name]}

    # Which options apply. A spec refuses what breaks these rules, and the wizard sets it aside.

    @classmethod
    def inapplicable(cls, chosen: Chosen) -> dict[str, str]:
        """Return the options that have no meaning beside the others, each with the situation that rules it out."""
        idle = {}
        if chosen.get("target") is None:
            idle["other"] = "without `target`, the answer of interest"
        if chosen.get("kind") in (Kind.ORDINAL, Kind.CONTINUOUS):
            idle |= dict.fromkeys(["target", "other"], f"to an item whose `kind` is {chosen['kind']}")
        if chosen.get("target") is not None or chosen.get("kind") in (Kind.BINARY, Kind.CONTINUOUS):
            idle["order"] = "unless the item is ordinal"
        if Kind.ORDINAL not in cls.kinds:
            idle["order"] = "to this workflow, which needs scores as numbers"
        if chosen.get("person") is not None:
            idle["distinct_people"] = "when `person` says which rows are one person"
        if chosen.get("rater") is not None:
            idle["long"] = "to ratings, which have a row each already"
        return idle

    @classmethod
    def lacking(cls, chosen: Chosen) -> dict[str, str]:
        """Return the options that have a default but that the others make necessary, each with what to do."""
        needed = {}
        if chosen.get("focal") is None and must_name_groups(chosen):
            needed["focal"] = "Say which group is of concern (`focal`), or give `group` as a list to compare them all."
        if chosen.get("long") and chosen.get("person") is None:
            needed["person"] = "With a row for each answer, name the column that identifies people (`person`)."
        return needed

    @classmethod
    def scopes(cls, chosen: Chosen) -> dict[str, Scope]:
        """Return the options that speak of columns which other options have chosen."""
        used = list(cls.columns_in(chosen))
        if "items" in cls.roles():
            used.append(ALL_ITEMS)
        used += (chosen.get("long") or {}).values()
        groupings = Scope(columns=list(map(name_of, groupings_in(chosen))), meaning="one of the groupings")
        return (
            dict.fromkeys(["missing", "valid", "labels"], Scope(columns=used, meaning="used in this analysis"))
            | {"bands": Scope(columns=names_in(chosen.get("group")), meaning="a column of groups")}
            | {name: groupings for name in ("focal", "reference") if isinstance(chosen.get(name), Mapping)}
        )

    @classmethod
    def may_share(cls, chosen: Chosen, first: str, second: str) -> bool:
        """Return whether one column may have both these roles, which are in the order of `roles`."""
        # A grouping is background for the others.
        return first == "group" and cls.roles()[second].background and len(groupings_in(chosen)) > 1

    @classmethod
    def columns_in(cls, chosen: Chosen) -> dict[str, str]:
        used: dict[str, str] = {}
        for role in cls.roles():
            for column in names_in(chosen.get(role)):
                used.setdefault(column, role)
        return used

    # What was chosen

    @property
    def measured(self) -> TraitWord:
        """Return `trait` with the phrases that name it."""
        return TraitWord(self.trait)

    @property
    def columns(self) -> dict[str, str]:
        """Return every column that the analysis uses, with the first option that names it."""
        return self.columns_in(vars(self))

    @property
    def file_columns(self) -> list[str] | None:
        """Return the columns to load, or None for a long file, where only the data show which names are items."""
        return None if self.long else list(self.columns)

    @property
    def examined(self) -> tuple[str, ...]:
        """Return the columns that hold the answers under study."""
        return tuple(column for name, role in self.roles().items() if role.examined for column in self.named(name))

    def named(self, name: str) -> tuple[str, ...]:
        """Return the columns that an option names; none if this workflow has no such option."""
        return names_in(getattr(self, name, None))

    def codes(self, name: str, column: str) -> tuple[Level, ...]:
        """Return the codes that `missing` or `valid` lists for a column."""
        return tuple(code for codes in self.said_about(name, column) for code in codes)

    def said_about(self, name: str, column: str) -> list[Any]:
        """Return what an option says about a column, after what it says about all the answers."""
        keys = [ALL_ITEMS] if column in self.named("items") else []
        if self.long and column in self.examined:
            keys.append(self.long["response"])
        said = getattr(self, name)
        return [said[key] for wanted in (*keys, column) if (key := spelled_in(said, wanted)) is not None]

    def options(self, everything: bool = False) -> dict[str, Any]:
        """Return the options as JSON values. Those at their default are left out unless `everything` is asked for."""
        defaults = {} if everything else self.defaults()
        given = {name: getattr(self, name) for name in self.option_names()}
        return {name: _jsonable(value) for name, value in given.items() if value != defaults.get(name, MISSING)}


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(part) for key, part in value.items()}
    return list(map(_jsonable, value)) if isinstance(value, tuple) else value
