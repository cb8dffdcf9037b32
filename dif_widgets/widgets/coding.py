"""Moved. This stands in until the last tests import the new module."""

import sys

from .model.columns import marks

sys.modules[__name__] = marks
