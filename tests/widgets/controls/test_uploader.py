"""What the kernel tells the browser during an upload."""

import pytest

from dif_widgets.errors import DataError
from dif_widgets.widgets.controls.browser import Uploader
from dif_widgets.widgets.persistence.uploads import InMemory


def read(content):
    if content == b"bad":
        raise DataError("Damaged.")
    return content.decode()


@pytest.mark.parametrize(("content", "outcome"), [(b"fine", "fine"), (b"bad", "Damaged.")])
def test_the_browser_is_ready_for_another_file_before_the_outcome_shows(content, outcome):
    events = []
    uploader = Uploader(
        lambda _, size: InMemory(size, read),
        events.append,
        lambda error: events.append(str(error)),
        label="File",
        accept=".txt",
    )
    uploader.send = events.append
    uploader._receive(None, {"kind": "start", "name": "a.txt", "size": len(content)}, [])
    uploader._receive(None, {"kind": "piece"}, [content])
    assert events == [{"more": True}, {"more": False}, outcome]
