"""Tests to screen in which people are more than members of a group: they have a background, an age or a past."""
