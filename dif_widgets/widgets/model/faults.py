"""What is said of a fault in the program itself, so that it can be reported without any of the respondents' data."""

import logging
import platform
from collections.abc import Iterator
from importlib.metadata import distributions
from traceback import walk_tb

from dif_widgets.errors import DIFError
from dif_widgets.version import __version__

# The libraries whose versions most often explain a fault.
LIBRARIES = (
    *("numpy", "scipy", "pandas", "pyarrow", "pyreadstat", "python-calamine"),
    *("altair", "vl-convert-python", "typst", "nbconvert", "jupyterlab", "ipykernel", "ipywidgets", "anywidget"),
)
_log = logging.getLogger(__name__)


class UnexpectedError(DIFError):
    """A fault that no bad input explains. Its message is for the user's eyes, and its `details` may be passed on."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(f"Something unexpected went wrong ({type(cause).__name__}: {cause}). Your choices are kept.")
        self.details = "\n".join([*_trace(cause), "", *_versions()])
        self.__cause__ = cause


def logged(cause: Exception) -> UnexpectedError:
    """Return the fault, after logging its details as an error and its whole traceback for debugging."""
    fault = UnexpectedError(cause)
    _log.error("Something unexpected went wrong.\n%s", fault.details)
    _log.debug("Its whole traceback, whose messages may quote the data:", exc_info=cause)
    return fault


def _trace(error: BaseException) -> Iterator[str]:
    """Yield a traceback without messages, which may quote the data, and without paths, which may name the user."""
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in seen:
        yield f"{'Raised while handling ' if seen else ''}{type(link).__name__}, innermost call last:"
        for frame, line in walk_tb(link.__traceback__):
            yield f"  {frame.f_globals.get('__name__')}, line {line}, in {frame.f_code.co_name}"
        seen.append(link)
        link = link.__cause__ or link.__context__


def _versions() -> Iterator[str]:
    yield f"dif-widgets {__version__}, Python {platform.python_version()}, {platform.platform(terse=True)}"
    yield ", ".join(f"{name} {found.version}" for name in LIBRARIES for found in distributions(name=name))
