"""The wizard. Its state works with no browser; `views` and `shell` only show it."""
