"""Mixed models in which people are crossed with raters or items."""
