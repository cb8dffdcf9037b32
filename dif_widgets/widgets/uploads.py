"""Moved. This stands in until the last tests import the new module."""

import sys

from .persistence import uploads

sys.modules[__name__] = uploads
