"""Moved. This stands in until the last tests import the new module."""

import sys

from .model import data_source

sys.modules[__name__] = data_source
