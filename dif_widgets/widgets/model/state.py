"""The wizard without its looks: the choices, the data, the current step, and the work that they call for."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from dif_widgets.api.remarks import Remarks, Subject
from dif_widgets.api.specs import PublicSpec
from dif_widgets.data.columns.codebook import Source
from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Block
from dif_widgets.stats.reuse import Fits

from . import origins, route
from .data_source import DataSource
from .draft import Draft
from .guide import Example, Guides, Situation, Step
from .inputs import Input, worded
from .jobs import Job, Runner, Task
from .power import Power, Target
from .remarks import subject_of
from .resumed import Resumed
from .snapshot import Snapshot
from .work import Work

WORDING = {"labels", "trait"}  # these options leave a power estimate as it is


class WizardState:
    latest: ClassVar[Snapshot | None] = None  # of the last one in this kernel in which anything was chosen

    def __init__(
        self,
        guides: Guides,
        data: DataSource | None = None,
        spec: PublicSpec | None = None,
        unread: Source | None = None,
    ) -> None:
        self.guides = guides
        self.lock = threading.RLock()
        self.on_change: Callable[[], None] = lambda: None
        self.on_progress: Callable[[], None] = lambda: None
        new_runner = partial(Runner, self.lock, lambda: self.on_change(), lambda: self.on_progress())
        self.runner, self.power = new_runner(), Power(new_runner())
        self.draft = Draft(workflow=type(spec), choices=spec.options()) if spec else Draft()
        self.own_draft: Draft | None = None  # put aside while an example is in use
        self.data = data
        self.unread = unread  # a file that it was started on, and that needs help to be read
        self.given = Snapshot(data=data, unread=unread)
        self.resumed: Resumed | None = None
        self.remarks = Remarks()
        self.revision = 0  # rises with every change of the choices, the data or the remarks
        self.step = self.step_called(("roles" if data else "data") if spec else "start")
        self.problem: DIFError | None = None
        self.page: list[Block] | None = None
        self.work: Work | None = None
        self._blockers: dict[Step, DIFError | None] = {}
        self._withdraw()

    @property
    def workflow(self) -> type[PublicSpec] | None:
        return self.draft.workflow

    @property
    def choices(self) -> Mapping[str, Any]:
        return self.draft.choices

    @property
    def columns_source(self) -> DataSource | None:
        """Return the data that roles are chosen from, with a row for each person if possible."""
        return self.draft.shaped_if_possible(self.data) if self.data else None

    @property
    def job(self) -> Job | None:
        return self.runner.job

    @property
    def steps(self) -> tuple[Step, ...]:
        steps = self.guides.of(self.workflow).steps if self.workflow else self.guides.first_steps
        return tuple(step for step in steps if step.needs is None or step.needs in self.draft.options)

    @property
    def examples(self) -> Sequence[Example]:
        return self.guides.of(self.workflow).examples if self.workflow else ()

    @property
    def inputs(self) -> dict[str, Input]:
        every = (entry for step in self.steps for entry in step.inputs)
        return {entry.option: replace(entry, label=worded(entry.label, self.choices)) for entry in every}

    @property
    def position(self) -> int:
        return self.steps.index(self.step)

    def step_called(self, key: str) -> Step:
        return next(step for step in self.steps if step.key == key)

    def blocker(self, step: Step) -> DIFError | None:
        if step not in self._blockers:
            now = Situation(draft=self.draft, data=self.data, work=self.work)
            self._blockers[step] = step.blocker(now) if step.blocker else None
        return self._blockers[step]

    @property
    def blocked(self) -> str | None:
        """Return why Next is not on offer, or None if it is."""
        if self.problem and self.step.page and self.page is None:
            return "Resolve the problem to go on."
        return str(blocker) if (blocker := self.blocker(self.step)) else None

    @property
    def complete(self) -> bool:
        return not any(map(self.blocker, self.steps))

    @property
    def spec(self) -> PublicSpec | None:
        """Return the spec once every needed choice is made, whether or not data are loaded."""
        chosen = not any(self.blocker(step) for step in self.steps if step.key != "data")
        return self.workflow(**self.draft.options) if self.workflow and chosen and not self.draft.needed else None

    # Choices and data

    def snapshot(self) -> Snapshot:
        return Snapshot(
            draft=self.draft,
            own_draft=self.own_draft,
            data=self.data,
            unread=self.unread,
            remarks=self.remarks,
            estimate=self.power.kept,
            step=self.step.key,
        )

    def begin(self, earlier: Snapshot, resumed: Resumed | None = None) -> None:
        """Carry on from a snapshot, in place of everything so far."""
        with self.lock:
            self.draft, self.own_draft = earlier.draft, earlier.own_draft
            self.data, self.unread, self.remarks = earlier.data, earlier.unread, earlier.remarks
            self.step = self.step_called("start" if earlier.step == "start" else "data")
            self._withdraw()
            self.power.kept = earlier.estimate
            self.go(next((step for step in self.steps if step.key == earlier.step), self.step), resumed)

    def edit(self, **changes: Any) -> None:
        """Change the choices, and work out the current step again. None puts an option back to its default."""
        with self.lock:
            kept = None if self.step.follows_edits else self.page
            self.draft = self.draft.edited(changes, self.inputs.values())
            estimate = self.power.kept if changes.keys() <= WORDING else None
            self._withdraw()
            self.power.kept = estimate
            if self.step.page and kept is None:
                self.go(self.step)
            else:
                self._arrive(self.step, kept)

    def use(self, data: DataSource | None) -> None:
        """Switch to these data. Going back restores every choice, so a wrong file or a wrong reading costs nothing."""
        with self.lock:
            if data and self.own_draft:
                self.draft, self.own_draft = self.own_draft, None
            self.data, self.unread = data, None if data else self.unread
            self._withdraw()
            self._changed()

    def _changed(self) -> None:
        if self.work and self.work.fitted:
            self.power.take_up(self.work)
        if self.data and self.choices:
            WizardState.latest = self.snapshot()
        self.on_change()

    def _withdraw(self) -> None:
        self.runner.abandon()
        self.power.withdraw()
        self.revision += 1
        self.problem, self.page, self.resumed, self._blockers = None, None, None, {}
        if self.data:
            self.draft = origins.moved_to(self.data, self.draft, self.guides)
        data = self.columns_source
        fits = Fits(self.work.fits if self.work and self.work.data is data else None)
        self.work = Work(self.draft, data, fits) if self.workflow and data else None

    # The report

    @property
    def subject(self) -> Subject:
        return subject_of(self.draft, self.data)

    @property
    def report_options(self) -> dict[str, Any]:
        return {**self.remarks.layout, **self.remarks.written(self.subject), "simulation": self.power.settled}

    def describe_report(self, **changes: Any) -> None:
        self._remark(self.remarks.edited(self.subject, changes))

    def decide(self, item: str, **said: str) -> None:
        """Record a `decision` or a `comment` on the item. An empty one is taken back."""
        self._remark(self.remarks.decided(self.subject, {item: said}))

    def adopt_remarks(self) -> None:
        self._remark(self.remarks.adopted(self.subject))

    def _remark(self, remarks: Remarks) -> None:
        with self.lock:
            self.remarks, self.resumed = remarks, None
            self.revision += 1
            self._changed()

    def estimate_power(self, target: Target) -> None:
        with self.lock:
            if self.work:
                self.resumed = None
                self.power.estimate(self.work, target)

    # Moving and working

    def go(self, step: Step, resumed: Resumed | None = None) -> None:
        """Move as far towards the step as the choices allow."""
        with self.lock:
            self.resumed = resumed
            self.runner.abandon()
            step = next((earlier for earlier in self.steps[: self.steps.index(step)] if self.blocker(earlier)), step)
            if self.draft.newly_picked and self.complete:  # no question about them is left
                self.draft = replace(self.draft, newly_picked=frozenset())
            page, work = step.page, self.work
            if page is None or work is None:
                self._arrive(step, None)
            else:
                self.problem = None
                self.runner.start(
                    partial(page, work), partial(self._arrive, step), partial(self._land_after_failure, step)
                )

    def _arrive(self, step: Step, page: list[Block] | None, problem: DIFError | None = None) -> None:
        self.step, self.page, self.problem, self._blockers = step, page, problem, {}
        self._changed()

    def _land_after_failure(self, target: Step, error: DIFError) -> None:
        self._show(error, route.landing(error, self.steps, self.step, target, self.draft), target)

    def _show(self, error: DIFError, step: Step, failed: Step) -> None:
        """Go to a step and show the error there. A step whose own page did not fail keeps that page."""
        if step is not failed and not step.follows_edits and self.work and self.work.loaded:
            self._arrive(step, [], error)
        else:
            self._arrive(step, self.page if step is self.step and step is not failed else None, error)

    @property
    def problem_home(self) -> Step | None:
        """Return the step on which the problem can be mended, unless that is the current one."""
        home = route.home_of(self.problem, self.steps, self.step) if self.problem else self.step
        return None if home is self.step else home

    def go_to_problem(self) -> None:
        with self.lock:
            if self.problem and (home := self.problem_home):
                self._show(self.problem, home, self.step)

    def fail(self, error: DIFError) -> None:
        with self.lock:
            self.problem = error
            self.on_change()

    def start(self, task: Task, done: Callable[[Any], None]) -> None:
        """Run the task in the background, in place of any other. Its error is shown on the current step."""
        with self.lock:
            self.problem = None
            self.runner.start(task, done, self.fail)

    def wait(self) -> None:
        self.runner.wait()
