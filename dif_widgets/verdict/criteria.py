"""Kept until its callers have dropped it."""

CRITERIA = None
