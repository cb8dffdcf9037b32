"""The wizard's choices, data, current step and background work. Nothing here draws anything or needs a browser."""
