"""One item's key as text: an answer, several that are each right, or points for each answer."""

import re
from collections.abc import Mapping

from dif_widgets.errors import ReadError, quoted
from dif_widgets.options.fields import as_tuple

from .multiple_marks import alternatives

_POINTS = re.compile(r"\s*([^=]+?)\s*=\s*(\d+(?:\.\d+)?)\s*(?:[,;]|$)")


def read_answer(written: str) -> str | list[str] | dict[str, float]:
    """Return what “B”, “A or C” or “20=2, 10 or 11=1” says, as `key` holds it."""
    written = written.strip().strip('"')
    if (found := _POINTS.findall(written)) and not _POINTS.sub("", written):
        parts = [(str(answer), float(worth)) for answers, worth in found for answer in alternatives(answers)]
        if len(points := dict(parts)) < len(set(parts)):
            raise ReadError(f"In the key, {quoted(written)} gives one answer two different points.", "key")
        return {answer: int(worth) if worth.is_integer() else worth for answer, worth in points.items()}
    first, *others = map(str, alternatives(written))
    return [first, *others] if others else first


def answer_as_text(said: object) -> str:
    """Return one item's key as `read_answer` reads it."""
    if isinstance(said, Mapping):
        return ", ".join(f"{answer}={points:g}" for answer, points in said.items())
    return " or ".join(map(str, as_tuple(said)))


def key_as_text(key: Mapping[str, object]) -> str:
    return "\n".join(f"{item}: {answer_as_text(said)}" for item, said in key.items())
