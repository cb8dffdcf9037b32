"""Sections that several workflows' reports share."""
