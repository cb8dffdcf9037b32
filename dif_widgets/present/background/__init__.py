"""The report on a screen of matched groups."""
