"""Measuring people with an item response model, and checking how well each item follows it."""
