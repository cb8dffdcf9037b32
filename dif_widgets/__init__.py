"""Differential item functioning (DIF): does an item treat equally able people from two groups differently?"""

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


def __getattr__(name: str) -> Any:
    """Import a name that needs heavy libraries only when it is first used."""
    match name:
        case "datasets":
            import dif_widgets.datasets as datasets  # `from . import datasets` would call this function again

            return datasets
        case "lesson":
            from .widgets.lessons import lesson

            return lesson
        case "read_data":
            from .data.readers import read_data

            return read_data
        case "read_key":
            from .data.scoring.key_files import read_key

            return read_key
        case "simulate":
            from .api.simulation import simulate

            return simulate
        case "wizard":
            from .widgets.shell import wizard

            return wizard
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
