"""The evidence record, the one rule that judges it, and the finding that results."""
