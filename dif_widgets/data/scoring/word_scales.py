"""The usual orders of scales in words. They are only ever proposed: the user confirms one."""

import re
from collections.abc import Sequence

from dif_widgets.names import fold

_MIDDLE = "neutral|undecided|uncertain|unsure|not sure"


def _balanced(low: str, high: str) -> str:
    degrees = ["strongly|completely|totally|extremely|definitely", "very", "mostly|moderately", "", "somewhat|tend to",
               "slightly|mildly|a little"]  # fmt: skip

    def side(word: str) -> list[str]:
        return [f"(?:{degree}) {word}|{word} (?:{degree})" if degree else word for degree in degrees]

    middle = f"neither(?: {high} n?or {low}| {low} n?or {high})?|{_MIDDLE}"
    return " < ".join([*side(low), middle, *reversed(side(high))])


# Steps are set apart by “<”, and the wordings of one step by “|”.
SCALES = (
    _balanced("disagree", "agree"),
    _balanced("(?:dis|un)satisfied", "satisfied"),
    _balanced("unlikely", "likely"),
    _balanced("unimportant", "important"),
    _balanced("inaccurate", "accurate"),
    _balanced("(?:false|untrue)", "true"),
    _balanced("(?:difficult|hard)", "easy"),
    "never < almost never|hardly ever|very rarely < rarely|seldom < occasionally < sometimes < about half the time < "
    "fairly often < often|frequently < usually|most of the time < very often|very frequently < almost always < always",
    "none of the time < a little of the time < some of the time < a good bit of the time < most of the time < "
    "all of the time",
    "not at all < several days < more than half the days|over half the days < nearly every day",
    "not at all < very little < a little|a little bit|slightly < somewhat < moderately < quite a bit|quite a lot < "
    "very|a lot|much < very much|a great deal < extremely|completely",
    "none|absent < very mild|minimal < mild < moderate < severe < very severe|extreme",
    "very poor|very bad|terrible < poor|bad < fair|average|acceptable < good < very good < excellent",
    "very low < low < medium|moderate|average < high < very high",
    "not true < somewhat true|sometimes true < certainly true|very true|often true",
    "incorrect|wrong|no credit < partly correct|partially correct|partial credit < correct|right|full credit",
    "no < maybe|perhaps|sometimes < yes",
)
MIN_STEPS = 3


def usual_order(answers: Sequence[object]) -> list[int] | None:
    """Return the answers' positions, lowest first, if each is a different step of one usual scale."""
    words = [" ".join(re.findall(r"\w+", fold(answer))) for answer in answers]
    for scale in SCALES if len(words) >= MIN_STEPS else ():
        steps = scale.split(" < ")
        order = [at for step in steps for at, word in enumerate(words) if re.fullmatch(step, word)]
        if len(order) == len(words) and all(
            sum(bool(re.fullmatch(step, word)) for word in words) < 2 for step in steps
        ):
            return order
    return None
