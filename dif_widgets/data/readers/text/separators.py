"""Finding the separator between a text file's fields."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from dif_widgets.data.readers.header import SAMPLE_ROWS
from dif_widgets.data.readers.numbers import all_numbers, columns_of, is_number

# In order of preference: a comma inside a tab- or semicolon-separated file is usually a decimal mark.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
HEAD_CHARACTERS = 8_000_000


@dataclass(frozen=True, kw_only=True)
class FirstRows:
    """The first rows under one separator, and where in the text each ends."""

    separator: str
    rows: list[list[str]]
    ends: list[int]

    @property
    def regular_rows(self) -> list[list[str]]:
        """Return the rows of the commonest width above one."""
        widths = Counter(len(row) for row in self.rows if len(row) > 1).most_common(1)
        return [row for row in self.rows if widths and len(row) == widths[0][0]]

    @property
    def fit(self) -> int:
        rows = self.regular_rows
        if self.separator == " " and rows:  # any text has spaces, so these must also look like names over numbers
            names_hold_separator = any(mark in name for name in rows[0] for mark in SEPARATORS if mark != " ")
            if names_hold_separator or not any(map(all_numbers, columns_of(rows[1:]))):
                return 0
        return len(rows)


def tidied(text: str, separator: str) -> str:
    """Return the text without spaces that only align columns. The parser honours a quote only at a field's start."""
    if separator == " ":
        return re.sub(r'("[^"]*")|(?:^|(?<= )) +| +$', r"\1", text.replace("\t", " "), flags=re.M)
    if re.search(f'{re.escape(separator)} +"', text[:HEAD_CHARACTERS]):
        return re.sub(rf'("[^"]*")|(?<={re.escape(separator)}) +(?=")', r"\1", text)
    return text


def best_sample(head: str) -> FirstRows:
    """Return the first rows under the separator that gives most of them the same width."""
    samples = []
    for separator in SEPARATORS:
        samples.append(sample := first_rows_under(head, separator))
        if sample.fit == len(sample.rows) > 1:  # none can do better
            break
    return max(samples, key=lambda sample: sample.fit)


def first_rows_under(head: str, separator: str) -> FirstRows:
    stream, rows, ends = io.StringIO(tidied(head, separator)), [], []
    try:
        for row in islice(csv.reader(iter(stream.readline, ""), delimiter=separator), SAMPLE_ROWS):
            rows.append(row)
            ends.append(stream.tell())
    except csv.Error:  # a quote that never closes, as a wrong separator can cause
        pass
    if len(head) == HEAD_CHARACTERS and 2 < len(rows) < SAMPLE_ROWS:  # the last row may be cut short
        del rows[-1], ends[-1]
    return FirstRows(separator=separator, rows=rows, ends=ends)


def is_prose(sample: FirstRows) -> bool:
    """Return whether the lines have several words and no columns, or columns of phrases that never come twice."""
    cells = [cell.strip() for row in sample.rows for cell in row if cell.strip()]
    mostly_phrases = 2 * sum(" " in cell for cell in cells) > len(cells)
    if sample.fit < 2:
        return mostly_phrases and sum(map(any, sample.rows)) > 1
    names_are_phrases = any(len(name.split()) > 2 for name in sample.regular_rows[0])
    return mostly_phrases and names_are_phrases and len(set(cells)) == len(cells) and not any(map(is_number, cells))
