"""What a reader must know about the classical methods of a screen."""

import statistics
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

from dif_widgets.data.notes import Note, Topic
from dif_widgets.errors import listing, quoted
from dif_widgets.options.occasions import compares_occasions
from dif_widgets.thresholds import UNFAIR_SCORE
from dif_widgets.verdict.finding import Finding
from dif_widgets.workflows.screen.options import deciding_method
from dif_widgets.workflows.screen.registry import Method

from .comparators import Context, ItemTest
from .purification import Purification

UNFAIR_TOTAL = (
    "Over a quarter of the items in the matching score are flagged, so the score itself may be unfair and make good "
    "items look bad. Repeat the screen with purification, or compare it with the calibrated test."
)


def method_notes(
    context: Context, results: dict[str, list[ItemTest]], verdicts: list[Finding], purified: Purification | None
) -> list[Note]:
    """Return the notes on the classical methods. One about the method that decides is serious."""
    spec = context.study.spec
    decider, methods = deciding_method(spec.rule), spec.comparators

    def about(concerned: list[Method], notes: Iterable[Note]) -> list[Note]:
        return [replace(note, serious=decider in concerned) for note in notes] if concerned else []

    def ignoring(concerned: list[Method], what: str) -> list[Note]:
        text = f"{what} ignored by {listing(method.title for method in concerned)}, whose p-values may be too small."
        return about(concerned, [Note(text, Topic.COMPARATORS)])

    on_totals = [method for method in methods if method.on_totals]
    notes = about(on_totals, context.score.notes([method.title for method in on_totals]))
    notes += [note for own in results.values() for tested in own for note in tested.notes][:1]
    if decider in on_totals and context.score.external is None:
        parts = set(compress(spec.items, context.score.parts))
        if len({one.subject for one in verdicts if one.flagged} & parts) > UNFAIR_SCORE * len(parts):
            notes.append(Note(UNFAIR_TOTAL, Topic.COMPARATORS, serious=True))
    ran = [method for method in methods if any(tested.reading for tested in results[method.name])]
    for method in methods:
        reasons = [tested.obstacle for tested in results[method.name] if tested.obstacle]
        if method not in ran and reasons and not (method.on_totals and context.score.problem):
            text = f"No item could be tested by {quoted(method.title)}. {statistics.mode(reasons)}"
            notes += about([method], [Note(text, Topic.COMPARATORS)])
    if spec.is_a_survey:
        notes += ignoring(ran, "The survey design is")
    if spec.matches and ran:
        text = f"The matching is ignored by {listing(method.title for method in ran)}, so background can show as DIF."
        notes.append(Note(text, Topic.COMPARATORS))
    if spec.occasion and not compares_occasions(spec, context.study.responses.groups.column):
        notes += ignoring(ran, "That the same people answered more than once is")
    if spec.cluster:
        notes += ignoring([one for one in ran if not one.uses_clusters], f"The clusters of {quoted(spec.cluster)} are")
    return notes + about(methods, purified.notes if purified else [])
