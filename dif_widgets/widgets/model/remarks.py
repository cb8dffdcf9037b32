"""Which analysis the wizard's covers and decisions are about."""

from dif_widgets.api.remarks import Subject
from dif_widgets.api.saved_remarks import origin_of

from .data_source import DataSource
from .draft import Draft


def origin(data: DataSource | None) -> str:
    return origin_of(data.name, data.source) if data else ""


def subject_of(draft: Draft, data: DataSource | None) -> Subject:
    return Subject.of(draft.examined, draft.options, origin(data)) if draft.workflow and data else Subject()
