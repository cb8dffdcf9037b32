"""Whether the user has a notebook, or is only a visitor to a page that someone else serves, as with Voilà."""

from collections.abc import Mapping
from typing import Any

from IPython.core.getipython import get_ipython

_seen_a_notebook = False


def running_request() -> Mapping[str, Any]:
    """Return the request that the kernel is answering if it is one to run code, and otherwise nothing."""
    kernel = getattr(get_ipython(), "kernel", None)
    request = kernel.get_parent() if kernel else {}
    return request if request.get("header", {}).get("msg_type") == "execute_request" else {}


def _serves_a_page() -> bool:
    from ipykernel.kernelbase import Kernel

    return Kernel.initialized()


def has_notebook() -> bool:
    """Return whether the user can run code here, and so may be offered this computer's files.

    A kernel has to show that. An editor names the cell that it runs or offers to answer `input()`, and a server that
    runs a notebook for its visitors does neither. With no kernel there is no page, only the caller's own program.
    """
    global _seen_a_notebook
    if request := running_request():
        _seen_a_notebook |= bool(request["metadata"].get("cellId") or request["content"].get("allow_stdin"))
    return _seen_a_notebook or not _serves_a_page()
