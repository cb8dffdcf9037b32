"""What each step of the wizard looks like."""
