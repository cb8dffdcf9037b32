"""The report's title, author, logo and comments."""

from functools import partial
from typing import Any

import ipywidgets as w

from dif_widgets.errors import DIFError, ExportError, listing, quoted
from dif_widgets.widgets.controls.basics import Field, Fold, button, grid, hint, row, show, stack, styled, watch, write
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.model.state import WizardState
from dif_widgets.widgets.persistence.uploads import InMemory
from dif_widgets.widgets.views.base import StepPart

TEXTS = {"title": "Title", "author": "Author", "organisation": "Organisation"}


class ReportField(Field):
    """A field that keeps a widget and one of the report's options in step."""

    def __init__(self, state: WizardState, option: str, control: w.Widget) -> None:
        super().__init__(control)
        styled(self, "prose")
        self.state, self.option, self._default = state, option, control.value
        self._followed: str | None = None
        self.update()
        watch(control, self._edit)

    @property
    def _value(self) -> Any:
        return self.state.report_options.get(self.option, self._default)

    def _edit(self, value: Any) -> None:
        with self.state.lock:
            if value != self._value:
                self.state.describe_report(**{self.option: value})

    def update(self) -> None:
        if (value := str(self._value)) != self._followed:  # or a refresh could take back an edit that awaits the lock
            self._followed = self.control.value = value


class RemarksInUse(StepPart):
    """A line that says which of the user's remarks the report will hold, or offers those of another analysis."""

    def __init__(self, state: WizardState, offer_only: bool = False) -> None:
        super().__init__(state)
        self._text, self._offer_only = w.HTML(), offer_only
        self._adopt = button("Use them here", state.adopt_remarks)
        self.children = [styled(row(self._text, self._adopt), "centred")]

    def update(self) -> None:
        state = self.state
        offer, written = state.remarks.on_offer(state.subject), state.remarks.written(state.subject)
        own = (f"{name} {quoted(value)}" if name in TEXTS else name for name, value in written.items())
        others = [f"the {listing(cover)} for {name}" for name, cover in offer.covers.items()]
        others += [f"the decisions on these items by {review.comparison}" for review in offer.reviews]
        sentences = [f"Added to the report: {listing(own)}."] if written and not self._offer_only else []
        if others:
            sentences.append(f"You gave {', and '.join(others)}. They are left out of this report.")
        self._text.value = hint(" ".join(sentences))
        show(self._adopt, others)
        show(self, sentences)


class Cover(StepPart):
    def __init__(self, state: WizardState) -> None:
        super().__init__(state)
        controls = {name: w.Text(description=label, continuous_update=False) for name, label in TEXTS.items()}
        controls["paper"] = w.Dropdown(description="Paper size", options={"A4": "a4", "US Letter": "letter"})
        controls["comments"] = w.Textarea(description="Your comments", rows=3, continuous_update=False)
        self._fields = [ReportField(state, name, control) for name, control in controls.items()]
        self._picture, self._remove = w.HTML(), button("Remove the logo", partial(self._set_logo, None))
        self._shown: bytes | None = None
        self.uploader = Uploader(
            _logo_upload, self._set_logo, self._refuse, label="Logo to upload", accept=".png,.jpg,.jpeg,.svg"
        )
        chooser = styled(
            row(w.HTML("<strong>Logo</strong>"), self.uploader, self._picture, self._remove), "centred", "logo"
        )
        self._logo = Field(chooser, "PNG, JPEG or SVG, up to 2 MB.")
        content = stack(grid(self._fields[:-1], "compact"), self._fields[-1], self._logo)
        self.children = [Fold("Title, author, logo and comments", content)]

    def _set_logo(self, logo: bytes | None) -> None:
        self._logo.complain(None)
        self.state.describe_report(logo=logo)

    def _refuse(self, error: DIFError) -> None:
        self._logo.complain(error)

    def update(self) -> None:
        for field in self._fields:
            field.update()
        logo = self.state.report_options.get("logo")
        show(self._remove, logo)
        if logo is not self._shown:
            self._shown = logo
            write(self._picture, _picture(logo) if logo else "")


def _logo_upload(name: str, size: int) -> InMemory:
    from dif_widgets.export.pdf import check_logo
    from dif_widgets.present.report import MAX_LOGO_BYTES, read_logo

    def checked(content: bytes) -> bytes:
        read_logo(content)
        check_logo(content)
        return content

    if size > MAX_LOGO_BYTES:
        raise ExportError(f"{name} is {size / 1e6:.1f} MB; the limit is {MAX_LOGO_BYTES / 1e6:g} MB.")
    return InMemory(size, checked)


def _picture(logo: bytes) -> str:
    from dif_widgets.present.report import read_logo

    image = read_logo(logo)
    return f'<img alt="Your logo" src="data:{image["type"]};base64,{image["base64"]}">'
