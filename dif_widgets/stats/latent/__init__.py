"""Item response models by marginal maximum likelihood, and the tests of DIF that rest on them.

`irt` fits the models. `dif` compares two groups on every item for the verdict, `raters` does so with raters as the
items, and `classical` holds Lord's, Raju's and the likelihood-ratio test.
"""
