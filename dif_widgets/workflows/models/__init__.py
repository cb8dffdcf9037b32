"""The fitted models that several workflows show."""
