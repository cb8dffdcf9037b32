"""The calibrated test of every item. `comparison` runs it, from the anchors to the gaps."""
