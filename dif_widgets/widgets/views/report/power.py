"""Asking for a power estimate, and showing it as it grows."""

from typing import TYPE_CHECKING

import ipywidgets as w

from dif_widgets.errors import quoted
from dif_widgets.present.document.blocks import Figure
from dif_widgets.widgets.controls.basics import (
    Field,
    Fold,
    LiveFigure,
    as_html,
    button,
    hint,
    replace_children,
    row,
    sentence,
    show,
    stack,
    styled,
    working,
    write,
)
from dif_widgets.widgets.model.power import Target
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.views.base import StepPart

if TYPE_CHECKING:
    from dif_widgets.simulation.study import Study


def _about(state: WizardState) -> str:
    tasks = state.draft.named("item")
    if tasks:
        which = "the task that you choose" if len(tasks) > 1 else quoted(tasks[0])
    else:
        which = "some of the raters" if state.draft.named("rater") else "some of the items"
    return (
        f"Simulates people like yours, with DIF of several sizes on {which}. A rough curve comes first, and is refined "
        "until it is done or you stop it. The reports then take it as it stands."
    )


def _offer(menu: Field, options: tuple[str, ...], chosen: str) -> None:
    """Fill a menu with these options, and hide it if there is nothing to choose between."""
    if menu.control.options != options:
        menu.control.options = options
        menu.control.value = chosen if chosen in options else options[0]
    show(menu, len(options) > 1)


class PowerPart(StepPart):
    def __init__(self, state: WizardState) -> None:
        super().__init__(state)
        self._task, self._grouping = (Field(w.Dropdown(description=label)) for label in ("Task", "Grouping"))
        self._start = button("Estimate the power", self._estimate)
        self._stop = button("Stop", state.power.stop)
        self._status = w.HTML()
        self._notice = w.HTML()
        self._curve = stack()
        self._reading = w.HTML()
        self._found = stack(self._notice, self._curve, self._reading)
        self._shown: Study | None = None
        controls = row(self._grouping, self._task, self._start, self._stop)
        content = stack(w.HTML(hint(_about(state))), styled(stack(controls, self._status, self._found), "asked"))
        self.children = [Fold("Is my sample big enough?", content, opened=state.power.target is not None)]

    def _estimate(self) -> None:
        self.state.estimate_power(Target(task=self._task.control.value, grouping=self._grouping.control.value))

    def update(self) -> None:
        state, power = self.state, self.state.power
        fitted = state.work.fitted if state.work and state.page else None
        show(self, fitted)
        if not fitted:
            return
        target, job = power.target or Target(), power.runner.job
        _offer(self._task, tuple(state.draft.named("item")) or ("",), target.task)
        _offer(self._grouping, tuple(fitted.outcome.parts), target.grouping)
        show(self._stop, job)
        subject = "".join(f"{quoted(name)}: " for name in (target.grouping, target.task) if name)
        write(self._status, working(subject + job.stage) if job else sentence(power.problem))
        show(self._found, power.simulation)
        if power.simulation is not self._shown:
            self._shown = power.simulation
            self._draw(power.simulation)

    def _draw(self, study: "Study | None") -> None:
        from dif_widgets.present.sections.simulation import section

        if study is None:
            replace_children(self._curve, [])
            return
        *notice, reading, curve, table = section(study).blocks
        assert isinstance(curve, Figure)
        write(self._notice, as_html(notice) if notice else "")
        self._reading.value = as_html([reading, table])
        if self._curve.children:
            self._curve.children[0].draw(curve)
        else:
            self._curve.children = [LiveFigure(curve)]
