"""What the classical methods in `methods` share."""
