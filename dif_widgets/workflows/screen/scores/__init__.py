"""People's scores, with and without allowing for the DIF that a screen found. Nothing is fitted until it is wanted."""
