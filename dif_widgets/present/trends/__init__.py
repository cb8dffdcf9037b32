"""The report on a screen along an amount."""
