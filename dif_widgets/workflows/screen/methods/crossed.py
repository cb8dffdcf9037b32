"""Each item's gap by the crossed model: its random group effect, which is drawn towards the average item's."""

from collections.abc import Iterator

import numpy as np

from dif_widgets.stats.inference import Effect
from dif_widgets.verdict.rows import Row
from dif_widgets.verdict.scales import ETS_DELTA, EffectScale
from dif_widgets.verdict.vocabulary import Hypothesis
from dif_widgets.workflows.screen.classical.comparators import Context, ItemTest, answers_scale, uniform, untestable

NAME = "crossed"
NOT_CONVERGED = "The crossed model did not converge."
NO_VARIATION = "The crossed model finds no variation in DIF over the items, so it has no estimate for any one."


def run(context: Context) -> Iterator[ItemTest]:
    model, study = context.random_items, context.study
    assert model
    if isinstance(model, str):
        for contrast in study.responses.groups.contrasts:
            yield from (untestable(NAME, [Hypothesis.UNIFORM], item.name, contrast, model) for item in study.items)
        return
    effects = model.varying.crossed.units
    model_indices = {item_index: model_index for model_index, item_index in enumerate(model.item_indices.tolist())}
    for code, contrast in enumerate(study.responses.groups.contrasts, start=1):
        obstacles = study.obstacles(study.pair(code))
        problem = "" if effects.cov[code, code] else NO_VARIATION
        if not model.varying.summary.converged:
            problem = NOT_CONVERGED
        for item_index, item in enumerate(study.items):
            if reason := context.set_aside.get(item_index) or obstacles[item_index] or problem:
                yield untestable(NAME, [Hypothesis.UNIFORM], item.name, contrast, reason)
                continue
            scale = ETS_DELTA
            if model.varying.summary.linear:
                scale = EffectScale.of_spread(1.0) if model.standardised else answers_scale(item)
            at = model_indices[item_index]
            gap = Effect(float(effects.modes[at, code]), float(np.sqrt(effects.mode_covs[at, code, code])))
            row = Row(subject=item.name, contrast=contrast, method=NAME, effect=Hypothesis.UNIFORM)
            yield ItemTest(
                rows=[row.tested(gap).estimated(gap, context.alpha, scale)],
                reading=uniform(gap),
                scale=scale,
                sizes={Hypothesis.UNIFORM: (gap, scale)},
            )
