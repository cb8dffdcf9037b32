"""The calibrated test of a screen: its model, its evidence and its effect on scores."""
