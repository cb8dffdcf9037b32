"""A slider over the reliability of the one ability score. The verdict follows it with no refit."""

from html import escape
from typing import TYPE_CHECKING

import ipywidgets as w

from dif_widgets.widgets.controls.basics import (
    Field,
    LiveFigure,
    button,
    hint,
    replace_children,
    row,
    show,
    stack,
    styled,
    watch,
)
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.views.base import StepPart

if TYPE_CHECKING:
    from dif_widgets.present.series.wording import SeriesWording

STEP = 0.01
CAUTION = "Take the value from the score's manual or from a study of it, not from the verdict that it gives."


class ReliabilityPart(StepPart):
    def __init__(self, state: WizardState) -> None:
        super().__init__(state)
        self._fitted: object = None
        self._wordings: list[SeriesWording] = []
        label = f"Reliability of the {state.choices.get('trait', 'ability')} score"
        self.slider = w.FloatSlider(1, description=label, min=0, max=1, step=STEP)
        self.reading, self._charts = w.HTML(), stack()
        self._adopt, self._known = button("", self.adopt), w.HTML()
        self._explorer = stack(styled(Field(self.slider), "dial"), self.reading, self._charts)
        heading = w.HTML("<h3>How much does the score's reliability matter?</h3>")
        self.children = [heading, self._explorer, styled(row(self._adopt, self._known), "centred")]
        watch(self.slider, lambda _: self._draw())

    def adopt(self) -> None:
        """Use the slider's value as the reliability or, where no slider is shown, make it unknown again."""
        self.state.edit(reliability=round(self.slider.value, 3) if self._wordings else None)

    def update(self) -> None:
        state = self.state
        fitted = state.work.fitted if state.work and state.page else None
        if fitted is not self._fitted:
            self._fitted = fitted
            self._begin()
        given = state.draft.options.get("reliability")
        show(self, self._wordings or (fitted and isinstance(given, int | float)))
        show(self._explorer, self._wordings)
        if not self._wordings:
            self._adopt.description = "Treat it as unknown"
            self._known.value = hint(f"The verdict takes the reliability to be {given}.")

    def _begin(self) -> None:
        from dif_widgets.present.outlines import outline_of
        from dif_widgets.present.series.outline import SeriesOutline

        self._wordings = []
        replace_children(self._charts, [])
        if not (self._fitted and self.state.work):
            return
        outlines = map(outline_of, self.state.work.result().outcome.parts.values())
        wordings = [part for outline in outlines if isinstance(outline, SeriesOutline) for part in outline.wordings]
        found = [(part, one.by_reliability) for part in wordings for one in part.analysis.findings]
        if curves := [curve for _, curve in found if curve]:
            low = max(curve.low for curve in curves)
            high = min(curve.high for curve in curves)
            with self.slider.hold_trait_notifications():
                self.slider.min = low
                self.slider.max = high
                self.slider.value = round((low + high) / 2, 2)
            self._wordings = [part for part in wordings if any(one is part and curve for one, curve in found)]
            self._draw()

    def _draw(self) -> None:
        from dif_widgets.present.series.reliability import figure
        from dif_widgets.present.series.verdict_prose import if_reliability

        with self.state.lock:
            if not self._wordings:
                return
            value, lines = self.slider.value, []
            for part in self._wordings:
                opening = f"{part.analysis.item.title}: " if self._wordings[1:] else ""
                lines += [
                    opening + if_reliability(part, one, value, STEP)
                    for one in part.analysis.findings
                    if one.by_reliability
                ]
            self.reading.value = f'<div role="status">{"".join(f"<p>{escape(line)}</p>" for line in lines)}</div>'
            self._adopt.description = f"Use {value:.2f} as the reliability"
            self._known.value = hint(CAUTION)
            figures = [one for part in self._wordings for one in figure(part, value)]
            if self._charts.children:
                for view, one in zip(self._charts.children, figures, strict=True):
                    view.draw(one)
            else:
                self._charts.children = [LiveFigure(one) for one in figures]
