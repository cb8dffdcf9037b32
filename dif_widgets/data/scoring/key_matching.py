"""Matching a spec's answer key to the data, and refusing a key that does not fit them."""

import re
from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd

from dif_widgets.data.columns.column import Column
from dif_widgets.data.notes import Note, Topic
from dif_widgets.errors import DataError, listing, quoted
from dif_widgets.names import Level, fold
from dif_widgets.options.base import Spec
from dif_widgets.options.scoring import points_in
from dif_widgets.progress import still_working
from dif_widgets.stats.arrays import Bools, Ints

from .key_rows import answers_in_row, key_row, says_key
from .keys import Key
from .multiple_marks import Options, alternatives, is_a_set, ticked


def read_keys(spec: Spec, data: pd.DataFrame, columns: Mapping[str, Column]) -> dict[str, Key]:
    """Return the key of each item that has one. What `key` says overrides the key's row."""
    items = [columns[name] for name in spec.named("items")]
    row = key_row(spec, len(data))
    answers: dict[str, object] = {} if row is None else dict(answers_in_row(data, row, items))
    if row is not None and not answers:
        raise DataError(f"Row {row + 1:,} is blank for every item, so it holds no key.", "key_row")
    stated = {fold(name): said for name, said in getattr(spec, "key", {}).items()}
    answers |= {item.name: stated[fold(item.name)] for item in items if fold(item.name) in stated}
    keys = {item.name: _key(item, points_in(answers[item.name])) for item in items if item.name in answers}
    on_offer = {response for key in keys.values() if key.options.marked for response in key.options.responses}
    for key in keys.values():
        _refuse_unchosen(key, on_offer)
        _refuse_marks_as_a_list(key)
    if keys:
        _refuse_key_among_people(data, keys)
    return keys


def _key(column: Column, stated: Mapping[Level, float]) -> Key:
    still_working()
    options = Options(column)
    answers = {
        _as_the_file_was_read(options, part): worth
        for answer, worth in stated.items()
        for part in ([answer] if options.level_indices(answer) else alternatives(answer))
    }
    if not all(map(is_a_set, answers)):
        options = Options(column, as_sets=False)
    points = np.full(len(column.levels.values), np.nan)
    for answer, worth in answers.items():
        indices = options.level_indices(answer)
        # A wrong answer's code that is marked as missing would hide those who failed.
        if indices and not options.counts[indices].any():
            both = f"{quoted(answer)} is both {'the' if worth else 'in the'} key of {quoted(column.name)}"
            raise DataError(f"{both} and marked as missing. Change one of them.", "key")
        if (np.nan_to_num(points[indices], nan=worth) != worth).any():
            raise DataError(f"The key of {quoted(column.name)} gives {quoted(answer)} two different points.", "key")
        points[indices] = worth
    return Key(options=options, answers=answers, points=np.nan_to_num(points), named=~np.isnan(points))


def _as_the_file_was_read(options: Options, answer: Level) -> Level:
    """Return a key such as “1,3” as the decimal that the file's answers were read as.

    “1,3” in a file is read as a decimal. As a key it may be that, or two marks; it matters if anyone wrote 3,1.
    """
    if not (found := re.fullmatch(r"(\d+),(\d+)", fold(answer))) or not options.column.stored_as_numbers:
        return answer
    number, swapped = f"{found[1]}.{found[2]}", f"{found[2]}.{found[1]}"
    if len(ticked(answer)) == 2 and options.level_indices(swapped):
        raise DataError(
            f"The answers to {quoted(options.column.name)} were read as decimals, and its key is {quoted(answer)}. If "
            f"that is a number, write {number}. If it is two marks in either order, write “{number} or {swapped}”.",
            "key",
        )
    return number if options.level_indices(number) else answer


def _refuse_unchosen(key: Key, on_offer: set[str]) -> None:
    """Refuse a key that nobody chose, unless it is plainly an option: other items have it, in the same style."""
    options, column = key.options, key.options.column
    if key.right.any() or not options.counts.any():
        return
    answers = [answer for answer, points in key.answers.items() if points]
    marks = list(map(ticked, answers))
    single = all(len(own) == 1 and own[0] in on_offer and own[0].isalpha() == options.lettered for own in marks)
    if options.marked and single:
        return
    found = (
        f"Nobody gave {listing(map(quoted, answers), 4, 'or')}, the key of {quoted(column.name)}. Its answers are "
        f"{column.found(~column.absent)}."
    )
    if len(marks[0]) > 1 and options.marked and not options.as_sets:
        fix = f"If it is several marks in any order, write {quoted(','.join(sorted(marks[0])))}."
        raise DataError(f"{found} {fix}", "key")
    if len(marks[0]) > 1 and options.marked:
        either = " or ".join(marks[0])
        raise DataError(f"{found} That key means all its marks together. To accept any one, write “{either}”.", "key")
    raise DataError(f"{found} Write the key as the answers are written.", "key")


def _refuse_marks_as_a_list(key: Key) -> None:
    """Refuse a key such as ["B", "C"], which accepts either alone, if more people ticked both together."""
    options, marks = key.options, [ticked(answer) for answer, points in key.answers.items() if points]
    if len(marks) < 2 or any(len(own) != 1 for own in marks):
        return
    together = options.response(",".join(own[0] for own in marks))
    unnamed = [index for index in options.level_indices(together) if not key.named[index]]
    if (count := options.counts[unnamed].sum()) > options.counts[key.right].sum():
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
        for answer, points in key.answers.items()
        if points and key.right.any() and not key.options.level_indices(answer)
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
