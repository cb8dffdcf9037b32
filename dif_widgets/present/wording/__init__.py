"""Names and phrases that several workflows share."""
