"""The two-stage workflow for a whole test: match the groups on their background, and then screen."""
