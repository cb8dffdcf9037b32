"""DIF along an amount, such as age.

`shapes` has the line and the bend that a gap may follow. `comparison` fits the model and finds the anchors, and `gaps`
tests each item's answers.
"""
