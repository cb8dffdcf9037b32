"""A screen along an amount, such as age, with no cut points."""
