"""The words that `result.verdicts` and `result.tests` are written in."""

from enum import IntEnum, StrEnum, auto

CALIBRATED = "calibrated"  # the method behind every verdict


class Dif(StrEnum):
    NONE = "none"
    UNIFORM = "uniform"
    NONUNIFORM = "nonuniform"
    INCONCLUSIVE = "inconclusive"
    UNTESTABLE = "untestable"


class Magnitude(StrEnum):
    """The size of a gap, in rising order of concern."""

    NEGLIGIBLE = "negligible"
    UNDETERMINED = "undetermined"
    MODERATE = "moderate"
    LARGE = "large"

    @property
    def rank(self) -> int:
        return list(Magnitude).index(self)


class Favours(StrEnum):
    FOCAL = "focal"
    REFERENCE = "reference"
    MIXED = "mixed"
    NEITHER = "neither"


class Standing(IntEnum):
    """Where a finding leaves its item, in rising order of concern."""

    CLEAR = auto()
    UNTESTED = auto()
    UNDECIDED = auto()
    INCONCLUSIVE = auto()
    FLAGGED = auto()


class Hypothesis(StrEnum):
    """What a row of `result.tests` is about; its `effect` column."""

    UNIFORM = "uniform"
    NONUNIFORM = "nonuniform"
    STEPS = "steps"  # a rating's steps have different gaps
    JOINT = "joint"


class Status(StrEnum):
    OK = "ok"
    NOT_CONVERGED = "not converged"
    SEPARATION = "separation"
    UNTESTABLE = "untestable"


class Where(StrEnum):
    """The ability at which a gap is read."""

    AVERAGE = "average"
    LOW = "low"
    HIGH = "high"


KINDS_OF_DIF = (Hypothesis.UNIFORM, Hypothesis.NONUNIFORM)
KINDS_AND_JOINT = (*KINDS_OF_DIF, Hypothesis.JOINT)
ENDS = (Where.LOW, Where.HIGH)
