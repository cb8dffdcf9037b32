"""Raters as items: each one's gap between the groups, set against the others'."""
