"""Altair charts. Their data are aggregates under fixed field names; users' text appears only as labels.

Altair is slow to import, and a text summary does not need it. So a figure calls, say, `charts.effects.forest` only when
it is drawn, and that module is loaded then.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from . import changes, curves, effects, groups, matching, raters, rates, residuals, trends

__all__ = ["changes", "curves", "effects", "groups", "matching", "raters", "rates", "residuals", "trends"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f".{name}", __name__)
