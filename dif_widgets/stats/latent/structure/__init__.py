"""Finding, from the items' correlations within groups, which of them go together.

`scales` separates sets of items that hardly correlate, and `parts` finds the strands and passages within one scale.
"""
