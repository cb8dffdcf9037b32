"""A static copy of the wizard's results in the notebook, for exporting it and for reading it with no kernel."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from IPython.display import display

from dif_widgets.errors import DIFError
from dif_widgets.present.document.blocks import Notice, Section, as_bundle
from dif_widgets.widgets.model.faults import logged

if TYPE_CHECKING:
    from dif_widgets.api.results import Result

_background = ThreadPoolExecutor(max_workers=1)
_NOTHING = {"text/html": "<div></div>"}
NO_COPY = "So an export of the notebook will not hold them. The wizard's choices are still kept."


class SavedResults:
    def __init__(self) -> None:
        self.id, self._shown = uuid.uuid4().hex, False
        self._wanted: tuple[Result | None, dict[str, Any]] = (None, {})

    def _publish(self, bundle: dict[str, Any], update: bool) -> None:
        display(bundle, raw=True, metadata={"dif_widgets_id": self.id}, display_id=self.id, update=update)

    def show(self) -> None:
        """Add the output that holds the copy to the running cell."""
        self._publish(_NOTHING, update=False)
        self._shown = True
        if self._wanted[0]:
            _background.submit(self._draw, self._wanted)

    def follow(self, result: "Result | None", options: dict[str, Any]) -> None:
        """Withdraw the old results at once, and draw the new ones in the background."""
        if (wanted := (result, dict(options))) == self._wanted:
            return
        withdrawn, self._wanted = self._wanted[0] not in (None, result), wanted
        if self._shown and withdrawn:
            self._publish(_NOTHING, update=True)
        if self._shown and result:
            _background.submit(self._draw, wanted)

    def _draw(self, wanted: tuple["Result | None", dict[str, Any]]) -> None:
        from dif_widgets.present.report import ReportOptions, report_content

        result, options = wanted
        if wanted is not self._wanted or result is None:
            return
        try:
            bundle = as_bundle(report_content(result.outcome, ReportOptions.of(options)), saved=True)
        except Exception as error:  # in this thread it would pass unseen
            # This is saved with the notebook, so it must not hold a library's message, which may quote the data.
            reason = str(error) if isinstance(error, DIFError) else logged(error).details
            notice = Notice("This notebook could not keep a copy of the results", [reason, NO_COPY])
            bundle = as_bundle({"sections": [Section("answer", "No results", [notice]).to_json()]})
        if wanted is self._wanted:
            self._publish(bundle, update=True)
