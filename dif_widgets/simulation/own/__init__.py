"""Designs made from a user's own data and fitted model, for asking how much power they had."""
