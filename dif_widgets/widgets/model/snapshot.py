"""A wizard's state at one moment."""

from dataclasses import dataclass, field

from dif_widgets.api.remarks import Remarks
from dif_widgets.data.columns.codebook import Source

from .data_source import DataSource
from .draft import Draft
from .power import Estimate


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """All that a wizard needs to carry on."""

    draft: Draft = field(default_factory=Draft)
    own_draft: Draft | None = None
    data: DataSource | None = None
    unread: Source | None = None
    remarks: Remarks = field(default_factory=Remarks)
    estimate: Estimate | None = None
    step: str = "start"
