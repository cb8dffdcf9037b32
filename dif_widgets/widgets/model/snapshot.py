"""A wizard's state at one moment."""

from dataclasses import dataclass, field

from .data_source import DataSource
from .draft import Draft
from .remarks import Remarks


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """All that a wizard needs to carry on."""

    draft: Draft = field(default_factory=Draft)
    own_draft: Draft | None = None
    data: DataSource | None = None
    remarks: Remarks = field(default_factory=Remarks)
    step: str = "start"
