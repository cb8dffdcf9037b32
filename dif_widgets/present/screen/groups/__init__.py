"""What a screen says about its groups: their means, their relative strengths, and many of them at a glance."""
