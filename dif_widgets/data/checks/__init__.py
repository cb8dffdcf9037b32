"""The checks that stop an analysis where the user's file may not be what it seems."""
