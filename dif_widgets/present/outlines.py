"""The outline of any result."""

from typing import Any

from dif_widgets.workflows.audit.outcome import AuditOutcome
from dif_widgets.workflows.outcome import Outcome

from .outline import Outline
from .workflow_outlines import outline_of_part


def outline_of(result: Outcome) -> Outline[Any]:
    if not isinstance(result, AuditOutcome):
        return outline_of_part(result)
    from .audit.outline import AuditOutline

    return AuditOutline(result)
