"""Who is in the reference group, and who in each focal group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dif_widgets.data.columns.column import Column
from dif_widgets.data.columns.identifiers import refuse_identifier_as_group, refuse_unshared_codes
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.groupings import has_no_reference, holds_amounts, must_name_groups, said_of
from dif_widgets.stats.arrays import Bools, Floats, Ints, dummies

from .contrasts import THE_OTHERS, Contrast

EXCLUDED = -1
FIRST_IDEOGRAPH = 0x2E80  # from here on, one character can be a word


@dataclass(frozen=True, kw_only=True)
class Groups:
    column: str
    codes: Ints  # 0 is the reference group, and 1 the first focal group. With no reference, every group is focal.
    names: tuple[str, ...]
    focal_levels: tuple[Level, ...]

    @property
    def has_reference(self) -> bool:
        return len(self.focal_levels) < len(self.names)

    @property
    def reference_name(self) -> str:
        return self.names[0] if self.has_reference else THE_OTHERS

    @cached_property
    def contrasts(self) -> tuple[Contrast, ...]:
        """Return each focal group's contrast with the reference, in the order of their codes."""
        return tuple(
            Contrast(grouping=self.column, level=level, name=self.names[code], reference=self.reference_name)
            for level, code in zip(self.focal_levels, self.focal_codes, strict=True)
        )

    @property
    def overall(self) -> Contrast:
        """Return the contrast that a test of all the groups is about."""
        return self.contrasts[0] if len(self.focal_levels) == 1 else Contrast.of_all(self.column, self.names[0])

    def code_of(self, contrast: Contrast) -> int:
        return self.focal_codes[self.contrasts.index(contrast)]

    def references_of(self, code: int) -> list[int]:
        """Return the codes of the groups that a focal group is set against."""
        return [0] if self.has_reference else [other for other in self.focal_codes if other != code]

    def compared_in(self, contrast: Contrast) -> Bools:
        """Return who is on either side of a contrast."""
        return (self.codes == 0) | (self.codes == self.code_of(contrast)) | (not self.has_reference)

    @property
    def indicators(self) -> Floats:
        return dummies(self.codes, len(self.focal_levels))

    @property
    def focal(self) -> Bools:
        return self.codes > 0

    @property
    def focal_codes(self) -> range:
        return range(self.has_reference, len(self.names))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.names))

    def name_of(self, level: Level) -> str:
        return self.names[self.focal_codes[self.focal_levels.index(level)]]

    def take(self, rows: Ints | slice) -> "Groups":
        return replace(self, codes=self.codes[rows])

    def only(self, codes: Sequence[int]) -> "Groups":
        """Return the groups with only these as focal. Members of any other focal group are EXCLUDED."""
        renumbered = np.full(len(self.names), EXCLUDED)
        renumbered[[0, *codes]] = np.arange(len(codes) + 1)
        return replace(
            self,
            codes=renumbered[self.codes],
            names=tuple(self.names[code] for code in (0, *codes)),
            focal_levels=tuple(self.focal_levels[code - 1] for code in codes),
        )

    def against_others(self, code: int) -> "Groups":
        """Return one of several groups that have no reference as the focal group, with everyone else as reference."""
        codes, names = (self.codes == code).view(np.int8), (THE_OTHERS, self.names[code])
        return replace(self, codes=codes, names=names, focal_levels=(self.focal_levels[code],))


def code_groups(spec: Spec, columns: dict[str, Column]) -> Groups:
    """Code every row's group, with EXCLUDED for none. Until an audit has found its groups, everyone is in one."""
    for name in spec.named("group"):
        if not holds_amounts(vars(spec), name) and said_of(spec.reference, (name,)) is None:
            refuse_identifier_as_group(columns[name])
            refuse_unshared_codes(columns[name], takes_trends="trends" in spec.option_names())
    column = columns[spec.named("group")[0]]
    if not must_name_groups(vars(spec)):
        return Groups(
            column="", codes=np.zeros(len(column.series), dtype=np.int64), names=("everyone",), focal_levels=()
        )
    answered, focal = ~column.absent, as_tuple(spec.focal)
    if not answered.any():
        raise DataError(f"{quoted(column.name)} is blank or missing in every row.", "group")
    if (all_focal := has_no_reference(vars(spec))) and len(focal) < 2:
        fix = "Name at least two, or leave `focal` out to compare them all."
        raise DataError(f'With `compare="all"`, `focal` lists the groups that take part. {fix}', "focal")
    if len(focal) > spec.max_focal_groups + all_focal:
        raise DataError(f"At most {spec.max_focal_groups} focal groups can be compared at once.", "focal")
    members = [column.require(level, answered, "focal") for level in focal]
    chosen = [index for indices in members for index in indices]
    reference = [index for level in as_tuple(spec.reference) for index in column.require(level, answered, "reference")]
    if len({*chosen, *reference}) < len(chosen) + len(reference):
        raise DataError(f"A value of {quoted(column.name)} can belong to only one group.", "reference")
    if not all_focal:
        members.insert(0, reference or _only_other_level(column, chosen))
    code = np.full(len(column.levels.values) + 1, EXCLUDED)
    for number, indices in enumerate(members):
        code[indices] = number
    names = [group_name(column, indices, use_labels=True) for indices in members]
    if len(set(names)) < len(names):
        names = [group_name(column, indices, use_labels=False) for indices in members]
    return Groups(column=column.name, codes=code[column.levels.codes], names=tuple(names), focal_levels=focal)


def _only_other_level(column: Column, chosen: list[int]) -> list[int]:
    others = [int(index) for index in column.present(~column.absent) if index not in chosen]
    if len(others) != 1:
        fix = "Say which is the reference group (`reference`)." if others else "None is left to compare with."
        raise DataError(f"{quoted(column.name)} has the values {column.found(~column.absent)}. {fix}", "reference")
    return others


def group_name(column: Column, indices: list[int], use_labels: bool = True) -> str:
    """Return a group's name. A value that says little by itself, such as 1 or “yes”, is shown with its column."""
    values = [column.levels.values[index] for index in indices]
    names = [(column.label(value) if use_labels else None) or str(value) for value in values]
    name = listing(names, 3, "or")
    return name if all(map(_is_a_word, names)) else f"{column.name} = {name}"


def _is_a_word(name: str) -> bool:
    letters = [character for character in name if character.isalpha()]
    long_enough = len(letters) > 1 or any(ord(letter) > FIRST_IDEOGRAPH for letter in letters)
    return long_enough and fold(name) not in ("yes", "no", "true", "false")
