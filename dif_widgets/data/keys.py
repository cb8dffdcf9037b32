"""The answer key: where it comes from, whether it fits the data, and the scores that it gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.fields import as_tuple
from dif_widgets.options.kinds import Kind
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

from .columns import Column
from .items import Item
from .key_rows import answers_in_row, key_row, says_key
from .levels import BLANK
from .marks import Options, alternatives, ticked
from .notes import Note, Topic


@dataclass(frozen=True, kw_only=True)
class Key:
    """Of one item."""

    options: Options
    answers: tuple[Level, ...]  # each of which is right
    right: Bools  # for each of the column's levels

    @property
    def name(self) -> str:
        names = [self.options.name(place) for place in np.flatnonzero(self.right).tolist()]
        return listing(dict.fromkeys(names or map(str, self.answers)), 4, "or")

    @property
    def correct(self) -> Bools:
        """For every row of the data."""
        return np.append(self.right, False).take(self.options.column.codes)

    def score(self, rows: Ints) -> Item:
        still_working()
        column = self.options.column
        answered, correct = ~column.absent[rows], self.correct[rows]
        given = [right for right in (False, True) if (answered & (correct == right)).any()] or [False]
        return Item(
            name=column.name,
            title=column.title,
            kind=Kind.BINARY,
            values=(correct if len(given) > 1 else np.zeros_like(correct)).astype(np.int8),
            answered=answered,
            categories=tuple(self.name if right else "another answer" for right in given),
            worth=np.array(given, dtype=float),
            keyed=True,
        )


def read_keys(spec: Spec, data: pd.DataFrame, columns: Mapping[str, Column]) -> dict[str, Key]:
    """For the items that have one. What `key` says overrides the key's row."""
    items = [columns[name] for name in spec.named("items")]
    row = key_row(spec, len(data))
    answers = {} if row is None else answers_in_row(data, row, items)
    if row is not None and not answers:
        raise DataError(f"Row {row + 1:,} is blank for every item, so it holds no key.", "key_row")
    stated = {fold(name): as_tuple(said) for name, said in getattr(spec, "key", {}).items()}
    answers |= {item.name: stated[fold(item.name)] for item in items if fold(item.name) in stated}
    keys = {item.name: _key(Options(item), answers[item.name]) for item in items if item.name in answers}
    on_offer = {response for key in keys.values() if key.options.marked for response in key.options.responses}
    for key in keys.values():
        _refuse_unchosen(key, on_offer)
        _refuse_marks_as_a_list(key)
    if keys:
        _refuse_key_among_people(data, keys)
    return keys


def _key(options: Options, answers: tuple[Level, ...]) -> Key:
    still_working()
    column = options.column
    written = [part for answer in answers for part in ([answer] if options.places(answer) else alternatives(answer))]
    written = [_as_the_file_was_read(options, answer) for answer in written]
    right = np.zeros(len(column.levels.values), dtype=bool)
    for answer in written:
        places = options.places(answer)
        if places and not options.counts[places].any():
            both = f"{quoted(answer)} is both the key of {quoted(column.name)} and marked as missing."
            raise DataError(f"{both} Change one of them.", "key")
        right[places] = True
    return Key(options=options, answers=tuple(written), right=right)


def _as_the_file_was_read(options: Options, answer: Level) -> Level:
    """“1,3” in a file is read as a decimal. As a key it may be that, or two marks; it matters if anyone wrote 3,1."""
    if not (found := re.fullmatch(r"(\d+),(\d+)", fold(answer))) or not options.column.stored_as_numbers:
        return answer
    number, swapped = f"{found[1]}.{found[2]}", f"{found[2]}.{found[1]}"
    if len(ticked(answer)) == 2 and options.places(swapped):
        raise DataError(
            f"The answers to {quoted(options.column.name)} were read as decimals, and its key is {quoted(answer)}. If "
            f"that is a number, write {number}. If it is two marks in either order, write “{number} or {swapped}”.",
            "key",
        )
    return number if options.places(number) else answer


def _refuse_unchosen(key: Key, on_offer: set[str]) -> None:
    """A key that nobody chose is a slip, unless it is plainly an option: other items have it, in the same style."""
    options, column = key.options, key.options.column
    if key.right.any() or not options.counts.any():
        return
    marks = [ticked(answer) for answer in key.answers]
    single = all(len(own) == 1 and own[0] in on_offer and own[0].isalpha() == options.lettered for own in marks)
    if options.marked and single:
        return
    found = (
        f"Nobody gave {listing(map(quoted, key.answers), 4, 'or')}, the key of {quoted(column.name)}. Its answers are "
        f"{column.found(~column.absent)}."
    )
    if len(marks[0]) > 1 and options.marked:
        either = " or ".join(marks[0])
        raise DataError(f"{found} That key means all its marks together. To accept any one, write “{either}”.", "key")
    raise DataError(f"{found} Write the key as the answers are written.", "key")


def _refuse_marks_as_a_list(key: Key) -> None:
    """["B", "C"] accepts B or C alone. If more people ticked both, that may be what was meant."""
    options, marks = key.options, [ticked(answer) for answer in key.answers]
    if len(marks) < 2 or any(len(own) != 1 for own in marks):
        return
    together = options.response(",".join(own[0] for own in marks))
    if (count := options.counts[options.places(together)].sum()) > options.counts[key.right].sum():
        raise DataError(
            f"The key of {quoted(options.column.name)} accepts {key.name} alone, but more people ({count:,}) ticked "
            f"them together. If all the marks are needed, write {quoted(together)}; if that is right as well, add it.",
            "key",
        )


def _perfect(keys: Mapping[str, Key]) -> Bools:
    return reduce(np.logical_and, (key.correct for key in keys.values()))


def _refuse_key_among_people(data: pd.DataFrame, keys: Mapping[str, Key]) -> None:
    if found := says_key(data, np.flatnonzero(_perfect(keys))):
        raise DataError(
            f"Row {found.row + 1:,} is the key and no person: it has every answer right, and {quoted(found.column)} "
            f"is {quoted(found.text)} there. Name it as the key's row (`key_row`), or remove it.",
            "key_row",
        )


def key_notes(keys: Mapping[str, Key], rows: Ints) -> list[Note]:
    notes = []
    unseen = [
        f"{quoted(answer)} for {quoted(name)}"
        for name, key in keys.items()
        for answer in key.answers
        if key.right.any() and not key.options.places(answer)
    ]
    if unseen:
        notes.append(Note(f"The key also accepts answers that nobody gave: {listing(unseen)}.", Topic.SCORING))
    if keys:
        perfect = _perfect(keys)
        row = int(perfect.argmax())
        if perfect.sum() == 1 and row in (0, perfect.size - 1) and row in rows:
            text = (
                f"The {'last' if row else 'first'} row matches the key, and was counted as a person. If it is the key "
                "itself, name it as the key's row (`key_row`)."
            )
            notes.append(Note(text, Topic.SCORING))
    return notes


def chosen(key: Key, rows: Ints) -> tuple[Ints, list[str]]:
    """Each row's place among the item's responses, or BLANK, and their names. The right ones come first, as one."""
    options = key.options
    wrong = {
        options.responses[at]: options.name(at) for at in np.flatnonzero(~key.right & (options.counts > 0)).tolist()
    }
    places = {response: place for place, response in enumerate(wrong, start=1)}
    by_level = np.array([*(places.get(response, 0) for response in options.responses), BLANK])
    return by_level[options.column.codes[rows]], [key.name, *wrong.values()]
