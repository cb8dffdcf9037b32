"""The description of an analysis. Specs are the only home of the defaults."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..codebook import Level, fold
from ..errors import SpecError, did_you_mean, listing, quoted
from ..files import PathLike
from . import options as check

if TYPE_CHECKING:
    import pandas as pd

    from .matching import Matching
    from .result import Result

# Told what is starting, in words. It may raise to stop the analysis.
Progress = Callable[[str], None]


def quiet(stage: str) -> None:
    """Report no progress."""


def option(checker: check.Check, default: Any = MISSING, role: str | None = None) -> Any:
    """A spec field. `role` marks one that names columns, and says what those columns are."""
    metadata = {"check": checker, "role": role}
    return (
        field(default_factory=dict, metadata=metadata) if default == {} else field(default=default, metadata=metadata)
    )


def as_tuple(value: Any) -> tuple[Any, ...]:
    return () if value is None else tuple(value) if isinstance(value, tuple | list) else (value,)


@dataclass(frozen=True, kw_only=True, repr=False)
class Spec:
    item: str | Sequence[str] = option(check.one_or_several(check.name), role="the item")
    group: str = option(check.name, role="the group")
    focal: Level | Sequence[Level] = option(check.one_or_several(check.level))
    reference: Level | Sequence[Level] | None = option(check.optional(check.one_or_several(check.level)), None)
    ability: str | Sequence[str] = option(check.one_or_several(check.name), role="an ability score")
    reliability: float | None = option(
        check.optional(check.number(lambda value: 0 < value <= 1, "above 0 and at most 1")), None
    )
    covariates: Sequence[str] = option(check.several(check.name), (), role="a covariate")
    categorical: Sequence[str] = option(check.several(check.name), ())
    target: Level | Sequence[Level] | None = option(check.optional(check.one_or_several(check.level)), None)
    other: Sequence[Level] = option(check.several(check.level), ())
    kind: str | None = option(check.optional(check.one_of("binary", "ordinal", "continuous")), None)
    missing: Mapping[str, Sequence[Level]] = option(check.codes_by_column, {})
    valid: Mapping[str, Sequence[Level]] = option(check.codes_by_column, {})
    alpha: float = option(check.number(lambda value: 0 < value < 0.5, "between 0 and 0.5"), 0.05)

    def __new__(cls, *unnamed: object, **given: object) -> Self:
        known = cls.option_names()
        if unnamed:
            raise SpecError(f'{cls.__name__} takes its options by name, as in item="answer".')
        if unknown := [name for name in given if name not in known]:
            raise SpecError(f"{cls.__name__} has no option `{unknown[0]}`.{did_you_mean(unknown[0], known)}")
        # Copying and unpickling come through here with no options at all.
        if given and (absent := [name for name in known if name not in given and name not in cls.defaults()]):
            raise SpecError(f"{cls.__name__} needs {listing(f'`{name}`' for name in absent)}.", absent[0])
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for option in fields(self):
            object.__setattr__(self, option.name, option.metadata["check"](option.name, getattr(self, option.name)))
        self._check_roles()
        self._check_column_lists()
        if len(as_tuple(self.ability)) > 1:
            self._refuse(["reliability"], "with several ability scores, whose agreement shows how reliable they are")
        if self.kind in ("ordinal", "continuous"):
            self._refuse(["target", "other"], f"to an item whose `kind` is {self.kind}")
        if self.target is None:
            self._refuse(["other"], "without `target`, the answer of interest")

    @classmethod
    def option_names(cls) -> list[str]:
        return [option.name for option in fields(cls)]

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        optional = (option for option in fields(cls) if (option.default, option.default_factory) != (MISSING, MISSING))
        return {option.name: {} if option.default is MISSING else option.default for option in optional}

    @classmethod
    def roles(cls) -> dict[str, str]:
        return {option.name: option.metadata["role"] for option in fields(cls) if option.metadata["role"]}

    @property
    def columns(self) -> dict[str, str]:
        """Every column that the analysis uses, with the first option that names it."""
        return self.columns_in(vars(self))

    @classmethod
    def columns_in(cls, options: Mapping[str, Any]) -> dict[str, str]:
        used: dict[str, str] = {}
        for role in cls.roles():
            for column in as_tuple(options.get(role)):
                used.setdefault(column, role)
        return used

    def options(self, everything: bool = False) -> dict[str, Any]:
        """As JSON values. Those at their default are left out unless `everything` is asked for."""
        defaults = {} if everything else self.defaults()
        given = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: _jsonable(value) for name, value in given.items() if value != defaults.get(name, MISSING)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.options().items())})"

    def save(self, path: PathLike) -> Path:
        """Write the spec as JSON, for `load_spec` and `dif-widgets run`. It holds no data."""
        from .spec_file import SpecFile

        return SpecFile(type(self), self.options(everything=True)).save(path)

    def fit(self, data: "pd.DataFrame", progress: Progress = quiet) -> "Result":
        """Run the analysis. The data are left unchanged."""
        raise NotImplementedError

    def _refuse(self, names: list[str], situation: str) -> None:
        for name in names:
            if getattr(self, name) != self.defaults()[name]:
                raise SpecError(f"`{name}` does not apply {situation}.", name)

    def _may_share(self, first: str, second: str) -> bool:
        return False

    def _check_roles(self) -> None:
        seen: dict[str, list[str]] = {}
        for role, meaning in self.roles().items():
            for column in as_tuple(getattr(self, role)):
                for earlier in seen.setdefault(fold(column), []):
                    if earlier != role and not self._may_share(earlier, role):
                        both = f"{self.roles()[earlier]} and {meaning}"
                        raise SpecError(f"{quoted(column)} cannot be both {both}. Give it one role.", role)
                seen[fold(column)].append(role)

    def _check_column_lists(self) -> None:
        used = self.columns
        covariates = [column for role in self.roles() if "covariates" in role for column in getattr(self, role)]
        for name, allowed in (("missing", used), ("valid", used), ("categorical", covariates)):
            for column in getattr(self, name):
                if fold(column) not in map(fold, allowed):
                    what = "a covariate" if name == "categorical" else "used in this analysis"
                    hint = did_you_mean(column, allowed)
                    raise SpecError(f"`{name}` names {quoted(column)}, which is not {what}.{hint}", name)


def _jsonable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _jsonable(part) for key, part in value.items()}
    return list(value) if isinstance(value, tuple) else value


@dataclass(frozen=True, kw_only=True, repr=False)
class PropensityDIF(Spec):
    """Match the groups on their background, then compare their task scores at equal ability."""

    method: str = option(check.one_of("full", "pair"), "full")
    max_ratio: int | str = option(check.optional(check.whole(1), "auto"), "auto")
    ratio: int = option(check.whole(1), 1)
    min_share: float = option(check.number(lambda value: 0 <= value < 0.5, "at least 0 and below 0.5"), 0.05)
    exact: Sequence[str] = option(check.several(check.name), (), role="a column to match exactly")
    caliper: float | None = option(
        check.optional(check.number(lambda value: 0 < value < float("inf"), "a positive number")), None
    )
    distance: str = option(check.one_of("propensity", "mahalanobis"), "propensity")
    sets: str | None = option(check.optional(check.name), None, role="the matched sets")
    alternative: str = option(check.one_of("two-sided", "less", "greater"), "two-sided")
    seed: int = option(check.whole(0), 0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.sets is not None:
            self._refuse(
                ["method", "max_ratio", "ratio", "exact", "caliper", "distance", "seed"], "to ready-made `sets`"
            )
        elif not self.covariates:
            raise SpecError("Choose at least one background column to match on (`covariates`).", "covariates")
        self._refuse(["max_ratio" if self.method == "pair" else "ratio"], f"to {self.method} matching")
        if len(as_tuple(self.focal)) > 1:
            raise SpecError("Matching compares one focal group with the reference. Run one analysis for each.", "focal")
        if self.kind == "ordinal":
            raise SpecError("This workflow treats an ordinal score as continuous. Leave `kind` out.", "kind")

    def _may_share(self, first: str, second: str) -> bool:
        # Among several tasks, each may help to measure ability for the others.
        tasks = len(as_tuple(self.item)) > 1 and len(as_tuple(self.ability)) > 1
        return (first, second) == ("covariates", "exact") or ((first, second) == ("item", "ability") and tasks)

    def match(self, data: "pd.DataFrame") -> "Matching":
        """Stage 1 alone: the matching that `fit` would use."""
        from .matching import Matching
        from .propensity_study import prepare

        return Matching.of(prepare(self, data))

    def fit(self, data: "pd.DataFrame", progress: Progress = quiet) -> "Result":
        from .propensity import run

        return run(self, data, progress)


@dataclass(frozen=True, kw_only=True, repr=False)
class MultilevelDIF(Spec):
    """Compare the groups' answers at equal ability, among people nested in clusters."""

    item: str = option(check.name, role="the item")
    cluster: str = option(check.name, role="the cluster")
    order: Sequence[Level] = option(check.several(check.level), ())
    random_slopes: Sequence[str] = option(check.several(check.one_of("ability", "group")), ())
    cluster_covariates: Sequence[str] = option(check.several(check.name), (), role="a cluster covariate")
    weights: str | None = option(check.optional(check.name), None, role="the survey weight")
    strata: str | None = option(check.optional(check.name), None, role="the survey stratum")
    psu: str | None = option(check.optional(check.name), None, role="the sampling unit")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.target is not None or self.kind in ("binary", "continuous"):
            self._refuse(["order"], "unless the item is ordinal")

    def _may_share(self, first: str, second: str) -> bool:
        return first != "item" and second in ("strata", "psu")

    def fit(self, data: "pd.DataFrame", progress: Progress = quiet) -> "Result":
        from .multilevel import run

        return run(self, data, progress)
