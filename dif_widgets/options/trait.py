"""What the items measure, and how a sentence names it."""

from dataclasses import dataclass
from typing import Any

from dif_widgets.errors import SpecError

ABILITY = "ability"
QUALITY = "quality"  # of the work that raters mark
MAX_LETTERS = 40  # with more, it would not fit a chart's axis


def check_trait(option: str, value: Any) -> str:
    words = " ".join(value.split()) if isinstance(value, str) else ""
    if not 0 < len(words) <= MAX_LETTERS:
        wanted = f"a word or phrase of at most {MAX_LETTERS} letters, such as “anxiety”"
        raise SpecError(f"`{option}` must be {wanted}.", option)
    return words.lower() if words.lower() in (ABILITY, QUALITY) else words


@dataclass(frozen=True)
class TraitWord:
    """The name of what is measured. In an f-string it reads as in “at equal anxiety” or “the anxiety score”."""

    name: str = ABILITY

    def __str__(self) -> str:
        return self.name

    @property
    def named(self) -> bool:
        """Return whether the user named the trait. More of it may then be worse, so wording must take no side."""
        return self.name not in (ABILITY, QUALITY)

    @property
    def title(self) -> str:
        """Return the name to open a sentence or a label."""
        return _opening(self.name)

    @property
    def peers(self) -> str:
        """Return the phrase for people who are equal in the trait, such as “equally able people”."""
        return "equally able people" if self.name == ABILITY else f"people with the same level of {self}"

    @property
    def peers_opening(self) -> str:
        """Return `peers` to open a sentence."""
        return _opening(self.peers)

    @property
    def alike(self) -> str:
        """Return the phrase for equality in the trait that follows “people who are”."""
        return "equally able" if self.name == ABILITY else f"equal in {self}"


def _opening(text: str) -> str:
    return text[0].upper() + text[1:]  # str.capitalize would spoil “PTSD”
