"""Where the user left off, and whether the data have changed since."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import pandas as pd

from dif_widgets.data.readers import locate
from dif_widgets.export.inputs import files_of

from .data_source import DataSource
from .work import Work

RETURNED = "This is where you left off. Start has a way to begin afresh."
CHANGED = "The data have changed since you left off. Check your choices, and do not rely on an earlier result."
_digests: WeakKeyDictionary[DataSource, str] = WeakKeyDictionary()


def _hashed(column: pd.Series) -> bytes:
    try:
        hashes = pd.util.hash_pandas_object(column, index=False)
    except TypeError:  # cells such as lists
        hashes = pd.util.hash_pandas_object(column.map(str), index=False)
    return str(column.name).encode() + hashes.to_numpy().tobytes()


def digest_of(data: DataSource) -> str:
    """Return a checksum of all the data, which needs no choices. A file that is not in memory counts by its bytes."""
    if data not in _digests:
        digest = hashlib.sha256()
        for _, column in data.head.items():
            digest.update(_hashed(column))
        for path in () if data.whole else files_of(data.source):
            with suppress(OSError), locate(path).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        _digests[data] = digest.hexdigest()[:12]
    return _digests[data]


@dataclass(frozen=True, kw_only=True, eq=False)
class Resumed:
    """What is known of an earlier sitting. The wizard holds it until the user does anything."""

    greeting: str = ""
    digest: str | None = None  # of all the data
    fingerprint: str | None = None  # of the columns in use, if there was a result

    def differs(self, data: DataSource | None, work: Work | None) -> bool:
        """Return whether the data have changed. Once there is a result, only the columns in use count."""
        if self.fingerprint and work and work.fitted:
            return not work.fitted.outcome.responses.has_fingerprint(self.fingerprint)
        return bool(self.digest and data and self.digest != digest_of(data))
