"""Specs, data preparation, workflows and verdicts. Every decision about an item is made here, once."""
