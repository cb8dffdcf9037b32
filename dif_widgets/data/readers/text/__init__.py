"""Text files: with separators between their fields, or with fields of fixed width."""
