"""Item response models by marginal maximum likelihood, and the tests of DIF that rest on them.

`answers` holds the data in `blocks`, `form` lays out the parameters, `likelihood` integrates over the trait and `model`
maximises. `comparison` compares two groups for the verdict; `likelihood_ratio` and `linking` are the classical tests.
"""
