"""Differential item functioning (DIF): does an item treat equally able people from two groups differently?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .api.specs import ItemScreen, MultilevelDIF, PropensityDIF, RaterDIF, load_spec
from .errors import DataError, DIFError, ExportError, MatchError, ReadError, SpecError
from .version import __version__

if TYPE_CHECKING:
    from . import datasets
    from .api.simulation import simulate
    from .data.readers import read_data
    from .data.scoring.key_files import read_key
    from .widgets.lessons import lesson
    from .widgets.shell import wizard

__all__ = [
    "DIFError",
    "DataError",
    "ExportError",
    "ItemScreen",
    "MatchError",
    "MultilevelDIF",
    "PropensityDIF",
    "RaterDIF",
    "ReadError",
    "SpecError",
    "__version__",
    "datasets",
    "lesson",
    "load_spec",
    "read_data",
    "read_key",
    "simulate",
    "wizard",
]
_HOMES = {
    "read_data": ".data.readers",
    "read_key": ".data.key_files",
    "simulate": ".api.simulation",
    "wizard": ".widgets.shell",
    "lesson": ".widgets.lessons",
}


def __getattr__(name: str) -> Any:
    """Names that need heavy libraries load on first use."""
    if name == "datasets":
        return import_module(".datasets", __name__)
    if module := _HOMES.get(name):
        return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
