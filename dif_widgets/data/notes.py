"""What a reader must be told about an analysis."""

from dataclasses import dataclass
from enum import StrEnum


class Topic(StrEnum):
    """The part of the report that a note belongs to."""

    DATA = "data"
    SCORING = "scoring"
    ABILITY = "ability"
    COVARIATES = "covariates"
    MATCHING = "matching"
    BACKGROUND = "background"
    CLUSTERS = "clusters"
    VARIATION = "variation"
    MEASUREMENT = "measurement"
    MODELS = "models"
    COMPARATORS = "comparators"
    PURIFICATION = "purification"


@dataclass(frozen=True)
class Note:
    """Something that the reader must be told. A serious note also stands beside the verdict."""

    text: str
    topic: Topic
    serious: bool = False
