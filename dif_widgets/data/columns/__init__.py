"""One column of the user's table: its values, labels and codes."""
