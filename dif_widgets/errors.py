"""Errors for bad input, and the phrases that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class DIFError(ValueError):
    """An error that says what was found and what to do. `field` is the option to change, where there is one."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class SpecError(DIFError):
    """The options are invalid or contradict each other."""


class DataError(DIFError):
    """The data do not fit the options, or cannot support the analysis."""


class MatchError(DataError):
    """The groups cannot be matched as asked."""


class ReadError(DIFError):
    """A file cannot be read without guessing."""


class ExportError(DIFError):
    """A file cannot be written."""


def quoted(value: object) -> str:
    text = str(value)
    return f"“{text if len(text) <= 90 else text[:89] + '…'}”"


def listing(parts: Iterable[str], most: int = 12, last: str = "and", total: int | None = None) -> str:
    """Join parts as in “a, b and 3 more”. Where the `total` is given, only the parts that are shown are taken."""
    shown = list(parts if total is None else islice(parts, most))
    if (count := len(shown) if total is None else total) > most:
        shown[most:] = [f"{count - most:,} more"]
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def did_you_mean(wanted: object, known: Iterable[object]) -> str:
    """Return a question that names the nearest known name, with a leading space; empty if nothing is near."""
    names = {str(name).casefold(): name for name in known}
    nearest = get_close_matches(str(wanted).casefold(), names, n=1, cutoff=0.5)
    return f" Did you mean {quoted(names[nearest[0]])}?" if nearest else ""
