"""What a classical method is given and gives back, and how its tests go to the one rule."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dif_widgets.data.notes import Note
from dif_widgets.data.people.contrasts import Contrast
from dif_widgets.data.scoring.items import Item
from dif_widgets.options.kinds import Kind
from dif_widgets.options.trait import TraitWord
from dif_widgets.progress import Progress
from dif_widgets.stats.arrays import Bools, Ints
from dif_widgets.stats.inference import Effect
from dif_widgets.thresholds import CANCELLING
from dif_widgets.verdict.adjustment import Adjustment
from dif_widgets.verdict.evidence import Evidence, Reading
from dif_widgets.verdict.finding import Finding
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.rule import Rule
from dif_widgets.verdict.scales import CHANCE, EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis, Magnitude, Status, Where
from dif_widgets.workflows.screen.prepare import ScreenStudy

from .irt_models import IrtModels
from .matching_score import Matched, MatchingScore
from .random_items import RandomItems

NO_OVERLAP = "No matching score has members of both groups whose answers differ."


@dataclass(frozen=True, kw_only=True)
class Context:
    study: ScreenStudy
    score: MatchingScore
    anchors: Bools  # for the IRT methods
    set_aside: Mapping[int, str]  # by item index: why a column is no item
    models: IrtModels
    random_items: RandomItems | str | None  # if a method needs them; or why they cannot be had
    progress: Progress

    @property
    def alpha(self) -> float:
        return self.study.spec.alpha


@dataclass(frozen=True, kw_only=True)
class ItemTest:
    """One method's result for an item and a focal group, or for all groups if it has no reading and no obstacle."""

    rows: Sequence[Row]
    reading: Reading | None = None  # its p-values are filled in from the rows
    scale: EffectScale = CHANCE  # of the reading
    # By the effect of a row: the quantity in its `effect_size`, to be graded once the p-values are adjusted.
    sizes: Mapping[Hypothesis, tuple[Effect, EffectScale]] = field(default_factory=dict)
    obstacle: str = ""
    notes: Sequence[Note] = ()


def untestable(method: str, effects: Sequence[Hypothesis], item: str, contrast: Contrast, obstacle: str) -> ItemTest:
    rows = [
        Row(subject=item, contrast=contrast, method=method, effect=effect, status=Status.UNTESTABLE)
        for effect in effects
    ]
    return ItemTest(rows=rows, obstacle=obstacle)


def answers_scale(item: Item, binary: EffectScale = CHANCE, counts: Ints | None = None) -> EffectScale:
    """Return the scale of a gap in mean answers: `binary` for a binary item, and otherwise SDs of its points.

    `counts` says how many people each row stands for, if not one.
    """
    if item.kind == Kind.BINARY:
        return binary
    people = item.answered * (1 if counts is None else counts)
    return EffectScale.of_spread(float(np.sqrt(np.cov(item.points, fweights=people))))


def uniform(gap: Effect) -> Reading:
    return Reading(gaps={Where.AVERAGE: gap})


def crossing(signed: Effect, unsigned: float, rising: bool) -> Reading:
    """Return the reading of a method that sizes the area between two curves. They cross if most of it cancels."""
    if abs(signed.estimate) >= (1 - CANCELLING) * unsigned:
        return uniform(signed)
    high = Effect(unsigned if rising else -unsigned, np.nan)
    return Reading(gaps={Where.AVERAGE: signed, Where.LOW: high.times(-1), Where.HIGH: high}, change=high)


def each_item(
    context: Context,
    method: str,
    effects: Sequence[Hypothesis],
    test: Callable[[Context, Matched], ItemTest | str],
    omnibus: Callable[[Context, Matched, list[Matched]], list[Row]] | None = None,
    by_person: bool = False,
) -> Iterator[ItemTest]:
    """Run a method that matches on the observed score, with an entry for each person if it needs one.

    `test` takes two groups, and may say why it cannot test them.
    """
    groups = context.study.responses.groups
    for index, item in enumerate(context.study.items):
        context.progress(f"Testing {item.name}")
        if reason := context.set_aside.get(index) or context.score.problem:
            yield from (untestable(method, effects, item.name, contrast, reason) for contrast in groups.contrasts)
            continue
        matched = context.score.matched(index, by_person)
        pairs = [matched.against(code) for code in groups.focal_codes]
        results = [pair.obstacle or test(context, pair) for pair in pairs]
        for contrast, result in zip(groups.contrasts, results, strict=True):
            yield untestable(method, effects, item.name, contrast, result) if isinstance(result, str) else result
        if omnibus and len(pairs) > 1 and all(isinstance(result, ItemTest) and result.reading for result in results):
            yield ItemTest(rows=omnibus(context, matched, pairs))


def adjusted(results: Sequence[ItemTest], adjustment: Adjustment, alpha: float) -> list[ItemTest]:
    """Adjust each kind of test over the items and focal groups, and then grade its size."""
    families: dict[tuple[str, Hypothesis, bool], list[Row]] = defaultdict(list)
    for row in (row for tested in results for row in tested.rows if np.isfinite(row.p_value)):
        families[row.method, row.effect, row.contrast.omnibus].append(row)
    p_values: dict[int, float] = {}
    for rows in families.values():
        p_values |= zip(map(id, rows), adjustment.adjust([row.p_value for row in rows]), strict=True)

    def finished(row: Row, tested: ItemTest) -> Row:
        p_adjusted = p_values.get(id(row), np.nan)
        if not (row.ok and row.effect in tested.sizes):
            return replace(row, p_adjusted=p_adjusted)
        size, scale = tested.sizes[row.effect]
        magnitude = scale.grade(size, p_adjusted < alpha, [size.interval(alpha)])
        sized = replace(row, effect_size=size.estimate * scale.factor, effect_measure=scale.measure)
        return replace(sized, p_adjusted=p_adjusted, magnitude=magnitude)

    return [replace(tested, rows=[finished(row, tested) for row in tested.rows]) for tested in results]


def judged(
    method: str, results: Sequence[ItemTest], alpha: float, use_adjusted: bool, trait: TraitWord
) -> list[Finding]:
    """Apply the rule to one method's evidence alone. A hypothesis with no row of its own takes the joint test."""
    family = []
    for tested in (tested for tested in results if tested.reading or tested.obstacle):
        first, readings = tested.rows[0], []
        if tested.reading:
            p_values = {row.effect: row.p_adjusted if use_adjusted else row.p_value for row in reversed(tested.rows)}
            own = {kind: p_values[kind if kind in p_values else Hypothesis.JOINT] for kind in tested.reading.tests}
            readings.append(replace(tested.reading, p_values=own))
        family.append(
            Evidence(
                subject=first.subject,
                contrast=first.contrast,
                scale=tested.scale,
                method=method,
                readings=tuple(readings),
                obstacle=tested.obstacle,
            )
        )
    rule = Rule(
        alpha=alpha, adjustment=Adjustment.NONE, already_adjusted=use_adjusted, least=Magnitude.MODERATE, trait=trait
    )
    return rule.judge(family)
