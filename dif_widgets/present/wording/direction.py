"""Which way a gap runs, always in terms of the answers that people gave.

Findings here come from `Outcome.as_answered`. "Scores lower" would mislead for a reversed item, or where the answer of
interest is "Fail", so such a result names the answers instead.
"""

from dif_widgets.errors import quoted
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.vocabulary import Favours, Where
from dif_widgets.workflows.outcome import Outcome


def names_answers(result: Outcome) -> bool:
    return result.spec.target is not None or bool(result.reversed_items)


def takes_no_side(result: Outcome) -> bool:
    """Return whether a lower score may be no disadvantage, as when it means fewer symptoms."""
    return names_answers(result) or result.spec.measured.named


def direction_heading(result: Outcome) -> str:
    return "The difference" if takes_no_side(result) else "Who scores lower"


def answer_of_interest(result: Outcome, finding: Finding) -> str:
    """Return the answer that a positive gap means more of, in quotes. It is empty unless the item has two answers."""
    items = result.responses.items
    item = next((one for one in items if one.name == finding.subject), items[0])  # a rater's marks are the only item
    if len(item.categories) != 2 or item.keyed or not names_answers(result):
        return ""
    return quoted(item.categories[0 if item.turned else -1])


def who_scores_lower(result: Outcome, finding: Finding) -> str:
    """Say who differs from their equals in the other group, and where on the scale. Only a gap that matters counts."""
    bends = finding.contrast.is_a_trend and finding.favours == Favours.MIXED
    side, trait = finding.contrast.side_of_bend if bends else finding.contrast.side, result.spec.trait

    def who(where: Where) -> str:
        lower = finding.gaps[where].estimate < 0
        if answer := answer_of_interest(result, finding):
            return f"more {answer} for {side(not lower)}"
        if names_answers(result):
            return f"lower answers for {side(lower)}"
        if takes_no_side(result):  # so it speaks of the focal group, as the effect on the total does
            return f"{'lower' if lower else 'higher'} scores for {side(True)}"
        return side(lower)

    if finding.step:
        return f"{side(finding.steps[finding.step].estimate < 0)}, less often {finding.step}"
    if not finding.changes_with_ability:
        return who(Where.AVERAGE)
    most = finding.widest_at
    least = Where.LOW if most == Where.HIGH else Where.HIGH
    if abs(finding.size(least).estimate) < finding.scale.bounds[0]:
        return f"{who(most)}, at {most} {trait}"
    if finding.favours == Favours.MIXED:
        return f"{who(Where.LOW)} at low {trait}; {who(Where.HIGH)} at high {trait}"
    return f"{who(most)}, most at {most} {trait}"


def what_lower_means(result: Outcome) -> str:
    """Return a sentence for a table's note, with a space before it. It is empty unless the trait was named."""
    trait = result.spec.measured
    if not trait.named or names_answers(result):
        return ""
    return f" Higher scores make a person's {trait} look higher than it would in the other group, and lower ones lower."


def passing(result: Outcome) -> str:
    """Return the heading for the share who reach the cut score, which on a symptom scale is no pass."""
    return "Reaching the cut score" if result.spec.measured.named else "Passing"


def below_zero(result: Outcome) -> str:
    """Return what a group does if its gap is negative, to follow the group's name."""
    if result.spec.target is not None:
        return "gives the answer of interest less often"
    return "gives lower answers" if result.reversed_items else "scores lower"
