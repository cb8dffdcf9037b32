"""What a screen's report says of people's scores, and lordif's criteria."""
